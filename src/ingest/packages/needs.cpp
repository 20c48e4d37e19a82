#include "ingest/packages/needs.h"

#include "ingest/packages/lists.h"
#include "support/text.h"

#include <algorithm>
#include <deque>

namespace regress::ingest::packages {
namespace {

// A package that so many ways lead to is common to most systems. The bound also ends every cycle soon.
constexpr std::size_t most_ways = 8;

/// The markers along one chain of dependencies, all of which must hold.
using Way = std::set<std::string>;

/// Says whether the way is news, which it is not if a known one holds wherever it does.
bool add_way(std::vector<Way>& known, Way& way) {
    if (std::ranges::any_of(known, [&](const Way& other) { return std::ranges::includes(way, other); })) {
        return false;
    }
    if (known.size() == most_ways || way.size() > most_ways) {
        way.clear();
    }
    std::erase_if(known, [&](const Way& other) { return std::ranges::includes(other, way); });
    known.push_back(way);
    return true;
}

std::string marker_along(const Way& way) {
    std::vector<std::string> conditions;
    for (const auto& marker : way) {
        conditions.push_back(way.size() > 1 && text::contains(marker, " or ") ? "(" + marker + ")" : marker);
    }
    return text::join(conditions, " and ");
}

} // namespace

std::map<std::string, std::string> markers_from(const std::set<std::string>& roots,
                                                const std::map<std::string, std::vector<Need>>& needs) {
    std::map<std::string, std::vector<Way>> ways;
    std::deque<std::pair<std::string, Way>> waiting;
    for (const auto& root : roots) {
        ways[root] = {Way{}};
        waiting.emplace_back(root, Way{});
    }
    for (; !waiting.empty(); waiting.pop_front()) {
        const auto found = needs.find(waiting.front().first);
        if (found == needs.end()) {
            continue;
        }
        for (const auto& need : found->second) {
            auto way = waiting.front().second;
            if (!need.marker.empty()) {
                way.insert(need.marker);
            }
            if (add_way(ways[need.name], way)) {
                waiting.emplace_back(need.name, std::move(way));
            }
        }
    }
    std::map<std::string, std::string> markers;
    for (const auto& [name, known] : ways) {
        std::vector<std::string> choices;
        std::ranges::transform(known, std::back_inserter(choices), marker_along);
        markers[name] = any_marker(choices);
    }
    return markers;
}

} // namespace regress::ingest::packages
