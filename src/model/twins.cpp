#include "model/twins.h"

#include "support/numbers.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace regress {
namespace {

// Matching weighs every pair. A larger family is first divided by the fields that its keys have kept.
constexpr std::size_t most_pairs = 4096;

// A harness that says more than this many new things has been upgraded, and none of them stands out.
constexpr std::size_t most_new_fields = 2;

enum class Trait { setting, version, place, detail };

struct Entry {
    std::string written;
    std::string plain; ///< equal for all spellings of one value
    Trait trait = Trait::setting;
    bool is_scope = false;
};

struct Twin {
    const Lifetime* life = nullptr;
    std::map<std::string, Entry> fields;
};
using Twins = std::vector<const Twin*>;

/// `TRUE`, `true` and `1` are one value, and so are `200`, `200.0` and `2e2`.
std::string plain_value(const std::string& written) {
    const auto word = text::lower(text::trim(written));
    if (word == "true" || word == "false") {
        return word == "true" ? "1" : "0";
    }
    const auto number = parse_plain_number(word);
    // Past this, two ids may round to one number.
    constexpr double largest_exact = 1e15;
    return number && std::abs(*number) < largest_exact ? fmt::format("{}", *number) : word;
}

Trait trait_of(std::string_view name, bool is_scope) {
    if (name == "gpu") {
        return Trait::version;
    }
    if (!is_scope) {
        return name == "os" || name == "version" ? Trait::version : Trait::setting;
    }
    if (name.starts_with(detail_prefix)) {
        return Trait::detail;
    }
    const bool is_place =
        text::is_one_of(name, {"module", "target", "test_case", "section", "executable", "suite", "cpus"});
    return is_place ? Trait::place : Trait::setting;
}

Twin twin_of(const Lifetime* life) {
    Twin twin{life};
    for (const auto& [whole, value] : life->key->dimensions) {
        const bool is_scope = whole.starts_with(scope_prefix);
        const auto name = whole.substr(is_scope ? scope_prefix.size() : 0);
        const auto trait = trait_of(name, is_scope);
        twin.fields[name] = {value, trait == Trait::setting ? plain_value(value) : value, trait, is_scope};
    }
    return twin;
}

/// How many last parts two paths share: 1 for `a.py` and `unit/a.py`.
std::ptrdiff_t shared_ending(std::string_view one, std::string_view other) {
    const auto left = text::split(one, '/');
    const auto right = text::split(other, '/');
    return std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first - left.rbegin();
}

/// A key that has stopped, and one that may continue it.
struct Match {
    const Twin* from = nullptr;
    const Twin* to = nullptr;
    Why why = Why::respelled;
    std::set<std::string> settings; ///< that have two values
    std::set<std::string> changed;  ///< every field that has
    std::ptrdiff_t path_kept = 0;
    std::size_t one_sided = 0; ///< the dimensions that only one has

    /// Less is nearer. Of two that are otherwise as near, the one that stopped last goes on.
    [[nodiscard]] auto rank() const {
        return std::tuple(settings.size(), changed.size(), -path_kept, one_sided,
                          -static_cast<std::ptrdiff_t>(from->life->last.value()));
    }

    [[nodiscard]] double distance_in_value() const {
        const auto& before = from->life->newest;
        const auto& after = to->life->oldest;
        if (!before || !after || before->value <= 0 || after->value <= 0) {
            return std::numeric_limits<double>::infinity();
        }
        return std::abs(std::log(after->value / before->value));
    }
};

Match match_of(const Twin& from, const Twin& to) {
    Match match{&from, &to};
    for (const auto& [name, before] : from.fields) {
        const auto found = to.fields.find(name);
        if (found == to.fields.end()) {
            match.one_sided += before.is_scope ? 0U : 1U;
            continue;
        }
        const auto& after = found->second;
        if (before.plain == after.plain) {
            continue;
        }
        match.changed.insert(name);
        if (after.trait == Trait::setting) {
            match.settings.insert(name);
            match.why = std::max(match.why, Why::setting);
        } else if (after.trait == Trait::version) {
            match.why = Why::version;
        } else if (after.trait == Trait::place) {
            match.path_kept += shared_ending(before.written, after.written);
            match.why = std::max(match.why, Why::moved);
        }
    }
    for (const auto& [name, after] : to.fields) {
        match.one_sided += after.is_scope || from.fields.contains(name) ? 0U : 1U;
    }
    return match;
}

std::vector<Difference> differences_of(const Match& match) {
    std::map<std::string, Difference> all;
    for (const auto& [twin, side] : {std::pair{match.from, &Difference::before}, {match.to, &Difference::after}}) {
        for (const auto& [name, entry] : twin->fields) {
            // A place that only one side knows is no move.
            if (entry.trait != Trait::detail && (entry.trait != Trait::place || match.changed.contains(name))) {
                all.try_emplace(name, Difference{name}).first->second.*side = entry.written;
            }
        }
    }
    std::vector<Difference> changed;
    std::vector<Difference> one_sided;
    for (const auto& [name, difference] : all) {
        if (match.changed.contains(name)) {
            changed.push_back(difference);
        } else if (!match.from->fields.contains(name) || !match.to->fields.contains(name)) {
            one_sided.push_back(difference);
        }
    }
    if (one_sided.size() <= most_new_fields) {
        changed.insert(changed.end(), one_sided.begin(), one_sided.end());
    }
    return changed;
}

std::string value_in(const Twin* twin, const std::string& field) {
    const auto found = twin->fields.find(field);
    return found == twin->fields.end() ? "" : found->second.plain;
}

/// The field that has the most values which both sides have; none unless that is more than one.
std::optional<std::string> dividing_field(const Twins& stopped, const Twins& begun) {
    std::map<std::string, std::array<std::set<std::string_view>, 2>> values;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const auto* twin : side == 0 ? stopped : begun) {
            for (const auto& [name, entry] : twin->fields) {
                values[name][side].insert(entry.plain);
            }
        }
    }
    std::optional<std::string> best;
    std::size_t most = 1;
    for (const auto& [name, both] : values) {
        std::vector<std::string_view> shared;
        std::ranges::set_intersection(both[0], both[1], std::back_inserter(shared));
        if (shared.size() > most) {
            most = shared.size();
            best = name;
        }
    }
    return best;
}

void add_matches(std::vector<Match>& matches, const Twins& stopped, const Twins& begun) {
    if (stopped.size() * begun.size() <= most_pairs) {
        for (const auto* to : begun) {
            for (const auto* from : stopped) {
                matches.push_back(match_of(*from, *to));
            }
        }
        return;
    }
    const auto field = dividing_field(stopped, begun);
    if (!field) {
        return; // to choose among so many would be a blind guess
    }
    std::map<std::string, std::array<Twins, 2>> parts;
    std::ranges::for_each(stopped, [&](const Twin* twin) { parts[value_in(twin, *field)][0].push_back(twin); });
    std::ranges::for_each(begun, [&](const Twin* twin) { parts[value_in(twin, *field)][1].push_back(twin); });
    for (const auto& [value, both] : parts) {
        add_matches(matches, both[0], both[1]);
    }
}

/// The keys that go on, as they are or under a successor. A setting that tells one of them from a key that has stopped
/// is the axis of a sweep, and its other values are other cases.
class Survivors {
public:
    void add(const Twin* twin) {
        twins_.push_back(twin);
        indexes_.clear();
    }

    [[nodiscard]] bool show_a_sweep(const Match& match) {
        if (match.settings.empty()) {
            return false;
        }
        const auto [index, is_new] = indexes_.try_emplace(match.changed);
        if (is_new) {
            for (const auto* twin : twins_) {
                index->second.emplace(unchanged_part(*twin, match.changed), twin);
            }
        }
        const auto [first, end] = index->second.equal_range(unchanged_part(*match.from, match.changed));
        return std::any_of(first, end, [&](const auto& sibling) {
            return std::ranges::any_of(match.settings, [&](const std::string& setting) {
                return value_in(sibling.second, setting) != value_in(match.from, setting);
            });
        });
    }

private:
    static std::string unchanged_part(const Twin& twin, const std::set<std::string>& changed) {
        std::string part;
        for (const auto& [name, entry] : twin.fields) {
            if (!changed.contains(name)) {
                part.append(name).append(1, '\0').append(entry.plain).append(1, '\0');
            }
        }
        return part;
    }

    Twins twins_;
    std::map<std::set<std::string>, std::unordered_multimap<std::string, const Twin*>> indexes_;
};

/// A series in which namesakes were pooled is none of them.
bool was_pooled(const Lifetime& life) {
    return life.newest && life.newest->trial_spread > life.newest->value / 2;
}

/// Settles matches that are all as near as each other.
std::vector<Succession> choose(std::vector<Match> equals, std::set<const Twin*>& settled, Survivors& survivors) {
    std::erase_if(equals, [&](const Match& match) {
        return settled.contains(match.from) || settled.contains(match.to) || survivors.show_a_sweep(match);
    });
    std::map<const Twin*, std::size_t> counts;
    for (const auto& match : equals) {
        ++counts[match.from];
        ++counts[match.to];
    }
    std::ranges::stable_sort(equals, {}, &Match::distance_in_value);
    std::vector<Succession> chosen;
    for (const auto& match : equals) {
        const bool has_rival = counts[match.from] + counts[match.to] > 2;
        if (has_rival && (match.why == Why::moved || was_pooled(*match.from->life))) {
            // To choose by value would hide the very change that is looked for.
            settled.insert({match.from, match.to});
        } else if (!settled.contains(match.from) && !settled.contains(match.to)) {
            settled.insert({match.from, match.to});
            survivors.add(match.from);
            const auto& to = *match.to->life;
            chosen.push_back({match.from->life->key, to.key, to.first, match.why, differences_of(match), has_rival});
        }
    }
    return chosen;
}

std::vector<Twin> twins_of(std::span<const Lifetime* const> lives) {
    std::vector<Twin> twins(lives.size());
    std::ranges::transform(lives, twins.begin(), twin_of);
    return twins;
}

Twins addresses_of(std::span<const Twin> twins) {
    Twins addresses(twins.size());
    std::ranges::transform(twins, addresses.begin(), [](const Twin& twin) { return &twin; });
    return addresses;
}

} // namespace

void Lifetime::add(const Point& point) {
    first = std::min(first, point.run);
    last = std::max(last, point.run);
    runs.push_back(point.run);
    if (point.status != Status::ok) {
        return;
    }
    if (!oldest || point.run < oldest->run) {
        oldest = point;
    }
    if (!newest || point.run >= newest->run) {
        newest = point;
    }
}

void Lifetime::add(const Lifetime& other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
    runs.insert(runs.end(), other.runs.begin(), other.runs.end());
    for (const auto& point : {other.oldest, other.newest}) {
        if (point) {
            add(*point);
        }
    }
}

Lifetime lifetime_of(Key key, const Point& point) {
    Lifetime life{key, point.run, point.run};
    life.add(point);
    return life;
}

std::string family_of(const SeriesKey& key) {
    return identity({key.benchmark, key.metric, {}, key.unit}) + text::lower(hardware_of(key));
}

std::vector<Succession> match_twins(const Turnover& turnover) {
    if (turnover.stopped.empty() || turnover.begun.empty()) {
        return {};
    }
    const auto stopped = twins_of(turnover.stopped);
    const auto begun = twins_of(turnover.begun);
    const auto going_on = twins_of(turnover.going_on);
    Survivors survivors;
    std::ranges::for_each(going_on, [&](const Twin& twin) { survivors.add(&twin); });

    std::vector<Match> matches;
    add_matches(matches, addresses_of(stopped), addresses_of(begun));
    std::ranges::stable_sort(matches, {}, &Match::rank);
    std::set<const Twin*> settled;
    std::vector<Succession> successions;
    for (auto first = matches.begin(); first != matches.end();) {
        const auto end = std::ranges::upper_bound(first, matches.end(), first->rank(), {}, &Match::rank);
        std::ranges::move(choose({first, end}, settled, survivors), std::back_inserter(successions));
        first = end;
    }
    return successions;
}

} // namespace regress
