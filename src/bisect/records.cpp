#include "bisect/records.h"

#include <algorithm>

namespace regress::bisect {
namespace {

/// The last of the records that count, if so many in a row have failed. What has worked before gets more chances.
template <typename Record, typename Counts>
const Record* lasting_failure(const std::vector<Record>& records, std::size_t to_give_up, Counts counts) {
    std::size_t in_a_row = 0;
    std::size_t allowed = to_give_up;
    const Record* last = nullptr;
    for (const auto& record : records) {
        if (counts(record)) {
            in_a_row = record.failure.empty() ? 0 : in_a_row + 1;
            allowed = record.failure.empty() ? 3 * to_give_up : allowed;
            last = &record;
        }
    }
    return in_a_row >= allowed ? last : nullptr;
}

} // namespace

std::optional<double> RunRecord::figure(Key key) const {
    for (const auto* figures : {&results, &means}) {
        if (const auto found = std::ranges::find(*figures, key, &std::pair<Key, double>::first);
            found != figures->end()) {
            return found->second;
        }
    }
    return std::nullopt;
}

std::optional<Records::Failure> Records::failure_of(const Revision& revision) const {
    constexpr std::size_t failed_runs_to_give_up = 2;
    const auto* build = lasting_failure(builds, 1, [&](const BuildRecord& one) { return one.revision == revision; });
    if (build != nullptr) {
        return Failure{build->failure, build->log, true};
    }
    const auto* run = lasting_failure(runs, failed_runs_to_give_up, [&](const RunRecord& one) {
        // It may have failed on the list of benchmarks, which is no fault of the commit's.
        return one.revision == revision && (one.failure.empty() || is_whole(one) || selecting() == Selecting::works);
    });
    return run == nullptr ? std::nullopt : std::optional(Failure{run->failure, run->log});
}

Records::Failure Records::last_failure(const Revision& revision) const {
    const auto last = std::find_if(runs.rbegin(), runs.rend(), [&](const RunRecord& run) {
        return run.revision == revision && !run.failure.empty();
    });
    return failure_of(revision).value_or(last == runs.rend() ? Failure{"its runs gave no results"}
                                                             : Failure{last->failure, last->log});
}

Selecting Records::selecting() const {
    auto found = Selecting::untried;
    std::size_t whole = 0;
    for (const auto& run : runs) {
        const auto results = static_cast<std::size_t>(std::ranges::count_if(
            run.results, [](const auto& result) { return result.first->benchmark != whole_command; }));
        if (is_whole(run)) {
            whole = std::max(whole, results);
            continue;
        }
        // More may come than was asked for, since a harness's own filter often takes a name for a pattern.
        if (results < whole && std::ranges::all_of(rounds[run.round].tests, [&](const std::string& test) {
                return std::ranges::any_of(run.results,
                                           [&](const auto& result) { return result.first->benchmark == test; });
            })) {
            return Selecting::works;
        }
        found = Selecting::fails;
    }
    return found;
}

std::function<bool(std::size_t round)> Records::rounds_of(const Selection& tests) const {
    return [this, tests, works = selecting() == Selecting::works](std::size_t round) {
        return works ? rounds[round].tests == tests : tests.empty();
    };
}

std::string Records::artifacts_of(const Revision& revision) const {
    const auto found = std::find_if(builds.rbegin(), builds.rend(),
                                    [&](const BuildRecord& build) { return build.revision == revision; });
    return found == builds.rend() ? "" : found->artifacts;
}

std::size_t Records::build_of(const RunRecord& run) const {
    const auto found = std::find_if(builds.rbegin(), builds.rend(), [&](const BuildRecord& build) {
        return build.round <= run.round && build.revision == run.revision;
    });
    return static_cast<std::size_t>(builds.rend() - found);
}

std::size_t Records::good_runs(const Revision& revision) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        runs, [&](const RunRecord& run) { return run.revision == revision && run.failure.empty(); }));
}

std::vector<const RunRecord*> Records::in_order() const {
    std::vector<const RunRecord*> good;
    for (const auto& run : runs) {
        if (!run.results.empty() && run.round < rounds.size()) {
            good.push_back(&run);
        }
    }
    std::ranges::stable_sort(good, {}, [](const RunRecord* run) { return std::pair(run->round, run->task); });
    return good;
}

double Records::seconds() const {
    double sum = 0;
    std::ranges::for_each(builds, [&](const BuildRecord& build) { sum += build.seconds; });
    std::ranges::for_each(runs, [&](const RunRecord& run) { sum += run.seconds; });
    return sum;
}

Records::Times Records::times(const Revision& like, const Selection& tests) const {
    const auto mean = [](const auto& records, auto counts) {
        double sum = 0;
        double count = 0;
        for (const auto& record : records) {
            if (counts(record)) {
                sum += record.seconds;
                ++count;
            }
        }
        return sum / std::max(1.0, count);
    };
    const auto is_selected = rounds_of(tests);
    return {mean(builds,
                 [&](const BuildRecord& build) {
                     return build.revision.prebuilt.has_value() == like.prebuilt.has_value();
                 }),
            mean(runs, [&](const RunRecord& run) { return run.round < rounds.size() && is_selected(run.round); })};
}

} // namespace regress::bisect
