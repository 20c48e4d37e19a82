#include "signals/cause.h"

#include "model/environment.h"
#include "support/quantile.h"

namespace regress::signals {
namespace {

// A fact that changed twice in this many runs before is one that a pool hands out at random.
constexpr std::size_t steady_runs = 12;

std::size_t switches_of(const std::string& name, std::span<const RunInfo> runs, std::span<const RunIndex> own) {
    std::size_t switches = 0;
    for (std::size_t i = 1; i < own.size(); ++i) {
        switches += static_cast<std::size_t>(
            std::ranges::count(environment_changes(runs[own[i - 1]], runs[own[i]]), name, &Difference::name));
    }
    return switches;
}

/// New hardware or tools move much of a suite. Beside new commits, they must not excuse a change in a few benchmarks.
bool may_hide_a_commit(const Signal& signal) {
    constexpr std::size_t least_share = 4;    // one in this many
    std::map<std::string, std::size_t> moved; // by machine
    for (const auto& episode : signal.episodes) {
        if (episode.grounds.has_new_version || clock_explains(episode) ||
            least_share * ++moved[hardware_of(*episode.key)] >= episode.grounds.suite_size) {
            return false;
        }
    }
    return signal.start.commit != signal.end.commit;
}

/// No run records a clogged fan. Only a second machine rules one out, or a move that no fan would make: one benchmark
/// three times as far, as a ratio, as the middle one.
bool may_be_a_fault_of_the_machine(const Signal& signal) {
    if (!signal.suite_wide) {
        return false;
    }
    std::vector<double> sizes;
    const auto machine = machine_of(*signal.episodes[0].key);
    for (const auto& episode : signal.episodes) {
        if (machine_of(*episode.key) != machine) {
            return false;
        }
        sizes.push_back(episode.move_size());
    }
    return std::ranges::max(sizes) - median(sizes) <= std::log(3);
}

/// A pool may have a kind of machine that is not yet told apart. One visit to the new level may be a spike.
bool may_be_another_kind(const Signal& signal) {
    return std::ranges::all_of(signal.episodes, [](const Episode& episode) {
        const auto& grounds = episode.grounds;
        return episode.kind == Kind::step && grounds.is_pool && std::max(grounds.visits, grounds.longest_visit) > 1;
    });
}

} // namespace

Cause cause_between(std::span<const RunInfo> runs, std::span<const RunIndex> own, RunIndex start, RunIndex end) {
    const std::span before(own.begin(), std::ranges::upper_bound(own, start));
    const std::span after(std::ranges::lower_bound(own, end), own.end());
    for (const auto& change : environment_changes(runs[start], runs[end])) {
        if (is_hardware_or_toolchain(change.name) &&
            switches_of(change.name, runs, before.last(std::min(before.size(), steady_runs + 1))) < 2 &&
            switches_of(change.name, runs, after.first(std::min(after.size(), steady_runs + 1))) == 0) {
            return Cause::environment;
        }
    }
    if (!repository_changes(runs[start], runs[end]).empty()) {
        return Cause::code;
    }
    if (start == end || runs[start].commit.empty() || runs[end].commit.empty()) {
        return Cause::unknown;
    }
    return runs[start].commit == runs[end].commit ? Cause::environment : Cause::code;
}

bool clock_explains(const Episode& episode) {
    const auto& clock = episode.grounds.clock;
    const auto sort = episode.key->meaning.sort;
    if (!clock || !episode.is_of_level() || (sort != Sort::speed && sort != Sort::tail)) {
        return false;
    }
    const double slowing = distance((*clock)[1], (*clock)[0]);
    return slowing * (episode.move.worse ? 1 : -1) >= episode.move_size() / 2;
}

void record_cause(Finding& finding, Cause between, KeyChanges changes) {
    auto& episode = finding.episode;
    if (episode.is_of_level()) {
        finding.key_changes = std::move(changes.differences);
    }
    episode.grounds.has_new_version = episode.is_of_level() && changes.has_new_version;
    if (episode.grounds.has_new_version || episode.grounds.follows_host || clock_explains(episode)) {
        finding.recorded_cause = Cause::environment;
    } else if (between == Cause::code && !finding.key_changes.empty()) {
        finding.recorded_cause = Cause::unknown;
    } else {
        finding.recorded_cause = between;
    }
}

Cause cause_of(const Signal& signal) {
    if (signal.recorded_cause == Cause::environment && may_hide_a_commit(signal)) {
        return Cause::unknown;
    }
    if (signal.recorded_cause == Cause::code &&
        (may_be_a_fault_of_the_machine(signal) || may_be_another_kind(signal))) {
        return Cause::unknown;
    }
    return signal.recorded_cause;
}

} // namespace regress::signals
