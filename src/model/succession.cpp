#include "model/succession.h"

#include "model/means.h"
#include "support/text.h"

#include <algorithm>

namespace regress {
namespace {

Difference as_fact(Difference difference, const SeriesKey& key) {
    if (difference.name == "version") {
        difference.name = "version of " + key.benchmark;
    } else if (difference.name != "os" && difference.name != "gpu") {
        difference.name.insert(0, setting_prefix);
    }
    for (auto* side : {&difference.before, &difference.after}) {
        if (side->empty()) {
            *side = "none";
        }
    }
    return difference;
}

} // namespace

Key Successions::newest(Key key) const {
    if (newer.empty()) {
        return key;
    }
    if (const auto found = newer.find(key); found != newer.end()) {
        return found->second;
    }
    return is_mean_key(key) ? mean_key(newest(median_key(key))) : key;
}

KeyChanges Successions::between(Key key, RunIndex start, RunIndex end) const {
    KeyChanges changes;
    const auto own = of_series.find(median_key(key));
    if (own == of_series.end()) {
        return changes;
    }
    for (const auto& succession : own->second) {
        if (succession.run <= start || succession.run > end) {
            continue;
        }
        changes.has_new_version |= succession.why == Why::version;
        for (const auto& difference : succession.differences) {
            auto fact = as_fact(difference, *key);
            const auto earlier = std::ranges::find(changes.differences, fact.name, &Difference::name);
            if (earlier == changes.differences.end()) {
                changes.differences.push_back(std::move(fact));
            } else {
                earlier->after = fact.after;
            }
        }
    }
    std::erase_if(changes.differences, [](const Difference& fact) { return fact.before == fact.after; });
    return changes;
}

std::string Successions::digest() const {
    std::vector<std::string> links;
    links.reserve(newer.size());
    for (const auto& [from, to] : newer) {
        links.push_back(text::digest(identity(*from) + identity(*to) + text_of(to->meaning)));
    }
    std::ranges::sort(links);
    return text::join(links, "");
}

} // namespace regress
