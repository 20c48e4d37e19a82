#include "model/key.h"

#include "model/guess.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace regress {
namespace {

constexpr std::array machine_dimensions{"machine", "device", "os"};

auto fields(const SeriesKey& key) {
    const auto& meaning = key.meaning;
    return std::tie(key.benchmark, key.metric, key.dimensions, key.unit, key.better, key.better_guessed, meaning.sort,
                    meaning.better, meaning.range, meaning.standing, meaning.resolution);
}

/// Remembered, since every result of a history asks.
Meaning suggested_meaning(const SeriesKey& key) {
    thread_local std::map<std::tuple<std::string, std::string, Better, bool>, Meaning, std::less<>> known;
    const auto question = std::tie(key.metric, key.unit, key.better, key.better_guessed);
    auto found = known.find(question);
    if (found == known.end()) {
        found = known.emplace(question, guess_meaning(key.metric, {key.unit, 1, key.better, key.better_guessed})).first;
    }
    return found->second;
}

/// A bare number or truth value means nothing without its name.
std::string entry_text(std::string_view name, const std::string& value) {
    const bool needs_name =
        value.find_first_not_of("0123456789.-") == std::string::npos || value == "true" || value == "false";
    return needs_name ? std::string(name) + "=" + value : value;
}

template <typename Test>
std::string label_showing(const SeriesKey& key, Test shows) {
    std::string text = key.benchmark;
    if (key.metric != "time" && key.metric != "value" && key.metric != key.benchmark) {
        text.append(" ").append(key.metric);
    }
    std::vector<std::string> shown;
    for (const auto& [name, value] : key.dimensions) {
        if (!name.starts_with(scope_prefix)) {
            shown.push_back(entry_text(name, value));
        } else if (shows(name)) {
            shown.push_back(scope_entry_text(std::string_view(name).substr(scope_prefix.size()), value));
        }
    }
    return shown.empty() ? text : text + " (" + text::join(shown, ", ") + ")";
}

struct KeyHash {
    std::size_t operator()(const SeriesKey& key) const {
        const std::hash<std::string> hash;
        std::size_t mixed = hash(key.benchmark) * 31 + hash(key.metric);
        for (const auto& dimension : key.dimensions) {
            mixed = mixed * 31 + hash(dimension.second);
        }
        return mixed;
    }
};

struct KeyEqual {
    bool operator()(const SeriesKey& left, const SeriesKey& right) const { return fields(left) == fields(right); }
};

/// Threads that read different files seldom want the same bucket at once.
struct Bucket {
    std::mutex mutex;
    std::unordered_set<SeriesKey, KeyHash, KeyEqual> keys;
};

/// For each name, the entries in which the scopes that were met differ.
class Namesakes {
public:
    void add(const SeriesKey& key) {
        // A scope with more new entries than this is not another benchmark's, but from a harness that now says more.
        constexpr std::ptrdiff_t most_absent = 2;
        const auto scope = scope_of(key);
        const std::scoped_lock lock(mutex_);
        auto& [seen, differing] = by_name_.try_emplace(identity(without_scope(key)), Entry{scope}).first->second;
        std::vector<std::pair<std::string, std::string>> odd;
        std::ranges::set_symmetric_difference(seen, scope, std::back_inserter(odd));
        const auto is_absent = [&, &seen = seen](const auto& entry) {
            return seen.contains(entry.first) != scope.contains(entry.first);
        };
        const bool says_more = std::ranges::count_if(odd, is_absent) > most_absent;
        for (const auto& entry : odd) {
            if (!says_more || !is_absent(entry)) {
                differing.insert(std::string(scope_prefix) + entry.first);
            }
        }
        seen.insert(scope.begin(), scope.end());
    }

    bool differ_in(const SeriesKey& key, const std::string& dimension) {
        const std::scoped_lock lock(mutex_);
        return by_name_[identity(without_scope(key))].differing.contains(dimension);
    }

private:
    struct Entry {
        Labels seen; ///< the first value of each entry
        std::set<std::string> differing;
    };
    std::mutex mutex_;
    std::unordered_map<std::string, Entry> by_name_;
};

Namesakes& namesakes() {
    static auto& all = *new Namesakes; // lives as long as the keys
    return all;
}

} // namespace

Key intern(SeriesKey key) {
    static auto& buckets = *new std::array<Bucket, 61>; // never freed: the keys outlive everything that points at them
    static std::atomic<std::size_t> serials{0};
    if (key.meaning.sort == Sort::unstated) {
        key.meaning = suggested_meaning(key);
    }
    auto& bucket = buckets[KeyHash{}(key) % buckets.size()];
    const std::scoped_lock lock(bucket.mutex);
    if (const auto known = bucket.keys.find(key); known != bucket.keys.end()) {
        return &*known;
    }
    key.serial = serials++;
    if (has_scope(key)) {
        namesakes().add(key);
    }
    return &*bucket.keys.insert(std::move(key)).first;
}

std::string declared_meaning(const SeriesKey& key) {
    return key.meaning == suggested_meaning(key) ? "" : text_of(key.meaning);
}

bool has_plain_metric(const SeriesKey& key) {
    return text::is_one_of(key.metric, {"time", "throughput", "size", "value", "share"});
}

std::string identity(const SeriesKey& key) {
    std::string text;
    const auto add = [&](const std::string& part) {
        text.append(std::to_string(part.size())).append(":").append(part);
    };
    add(key.benchmark);
    add(key.metric);
    add(key.unit);
    for (const auto& [name, value] : key.dimensions) {
        add(name);
        add(value);
    }
    return text;
}

Labels scope_of(const SeriesKey& key) {
    Labels scope;
    for (const auto& [name, value] : key.dimensions) {
        if (name.starts_with(scope_prefix)) {
            scope[name.substr(scope_prefix.size())] = value;
        }
    }
    return scope;
}

bool has_scope(const SeriesKey& key) {
    return std::ranges::any_of(key.dimensions, [](const auto& entry) { return entry.first.starts_with(scope_prefix); });
}

SeriesKey without_scope(SeriesKey key) {
    std::erase_if(key.dimensions, [](const auto& entry) { return entry.first.starts_with(scope_prefix); });
    return key;
}

std::string label(const SeriesKey& key) {
    return label_without(key, {});
}

std::string label_without(const SeriesKey& key, const Labels& dimensions) {
    const auto tells_apart = [&](const std::string& name) {
        return name == "scope:occurrence" || namesakes().differ_in(key, name);
    };
    if (dimensions.empty()) {
        return label_showing(key, tells_apart);
    }
    auto rest = key;
    std::erase_if(rest.dimensions, [&](const auto& entry) { return dimensions.contains(entry.first); });
    return label_showing(rest, tells_apart);
}

std::string label_with(const SeriesKey& key, const Labels& scope) {
    return label_showing(key,
                         [&](const std::string& name) { return scope.contains(name.substr(scope_prefix.size())); });
}

std::string scope_entry_text(std::string_view name, const std::string& value) {
    return entry_text(name.substr(name.starts_with(detail_prefix) ? detail_prefix.size() : 0), value);
}

std::string machine_of(const SeriesKey& key) {
    std::string machine;
    for (const char* name : machine_dimensions) {
        if (const auto found = key.dimensions.find(name); found != key.dimensions.end()) {
            machine.append(machine.empty() ? "" : " ").append(found->second);
        }
    }
    return machine;
}

SeriesKey without_machine(SeriesKey key) {
    std::ranges::for_each(machine_dimensions, [&](const char* name) { key.dimensions.erase(name); });
    return key;
}

std::string workload_of(const SeriesKey& key) {
    auto text = label(without_machine(key));
    if (const auto ending = "/" + machine_of(key); ending.size() > 1 && key.benchmark.ends_with(ending)) {
        text.erase(key.benchmark.size() - ending.size(), ending.size());
    }
    return text;
}

std::string hardware_of(const SeriesKey& key) {
    auto machine = machine_of(key);
    if (const auto os = key.dimensions.find("os"); os != key.dimensions.end()) {
        const auto version = std::min(os->second.find_first_of("0123456789"), os->second.size());
        machine.resize(machine.size() - (os->second.size() - version));
    }
    return machine;
}

bool Shard::holds(const SeriesKey& key) const {
    return count == 1 || std::stoull(text::digest(hardware_of(key)).substr(0, 8), nullptr, 16) % count == index;
}

bool key_less(Key left, Key right) {
    return fields(*left) < fields(*right);
}

} // namespace regress
