#include "bisect/range.h"

#include "bisect/progress.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// Two runs at each end are the least that say anything about the noise.
constexpr std::size_t first_runs = 2;

// With no threshold, the change being chased is taken to be at least this share of what the ends first show.
constexpr double seen_share = 0.25;

void set_sizes(TestRuns& test, const SeriesKey& key, const analysis::Scale& scale, const Range& range,
               const config::Bisection& config, const SearchOptions& options) {
    std::array<std::vector<double>, 2> ends;
    for (const auto& run : test.runs) {
        if (run.position % range.last == 0 && ends[run.position / range.last].size() < first_runs) {
            ends[run.position / range.last].push_back(run.value);
        }
    }
    // The closest pair of runs, so that one spike cannot set the scale.
    const double seen = std::max(std::ranges::min(ends[1]) - std::ranges::max(ends[0]),
                                 std::ranges::min(ends[0]) - std::ranges::max(ends[1]));
    test.threshold = std::max(1e-4, config.threshold ? std::log1p(*config.threshold)
                                                     : std::max(std::log1p(options.min_effect), seen_share * seen));
    if (const auto detail = config.details.find(key.benchmark);
        range.is_whole && detail != config.details.end() && detail->second > -1 && scale.is_logarithmic()) {
        test.expected = std::log1p(detail->second);
    }
    if (config.direction != config::Direction::both && range.is_whole) {
        test.direction = config.direction == config::Direction::increase ? 1 : -1;
    }
}

RangeState gather(const Lab& lab, const Range& range, const SearchOptions& options) {
    RangeState state{{range.last}};
    std::map<Key, std::vector<stats::RunValue>, decltype(&key_less)> by_key(key_less);
    std::map<std::string, std::size_t> nodes;
    std::size_t time = 0;
    const auto note_failure = [&](const auto& record) {
        const auto position = range.position_of(record.revision);
        if (position && !record.failure.empty() && lab.failure_of(record.revision)) {
            state.evidence.broken.insert(*position);
        }
        return position;
    };
    std::ranges::for_each(lab.journal().builds(), note_failure);
    for (const auto& run : lab.journal().runs()) {
        if (const auto position = note_failure(run); position && !run.results.empty()) {
            const auto node = nodes.try_emplace(run.node, nodes.size()).first->second;
            for (const auto& [key, value] : run.results) {
                by_key[key].push_back({value, *position, time, node});
            }
            ++time;
        }
    }
    for (auto& [key, runs] : by_key) {
        if (std::ranges::count(runs, 0, &stats::RunValue::position) == 0 ||
            std::ranges::count(runs, range.last, &stats::RunValue::position) == 0) {
            continue;
        }
        std::vector<double> values(runs.size());
        std::ranges::transform(runs, values.begin(), &stats::RunValue::value);
        const analysis::Scale scale(values, Better::lower);
        for (auto& run : runs) {
            run.value = scale.to(run.value);
        }
        TestRuns test{std::move(runs)};
        set_sizes(test, *key, scale, range, lab.config(), options);
        state.evidence.tests.push_back(std::move(test));
        state.keys.push_back(key);
        state.scales.push_back(scale);
    }
    return state;
}

std::size_t good_runs(const Lab& lab, const Revision& revision) {
    return static_cast<std::size_t>(std::ranges::count_if(
        lab.journal().runs(), [&](const RunRecord& run) { return run.revision == revision && run.failure.empty(); }));
}

/// Gives the end that cannot be measured, if there is one.
std::optional<Revision> measure_ends(Lab& lab, const Range& range) {
    const auto& recipe = lab.config().recipe;
    const std::array ends{range.at(0), range.at(range.last)};
    // An end that failed before gets another try, since its cause may have been mended since.
    for (bool tried = false; good_runs(lab, ends[0]) < first_runs || good_runs(lab, ends[1]) < first_runs;
         tried = true) {
        for (const auto& end : ends) {
            if (lab.failure_of(end) && (tried || !range.is_whole)) {
                return end;
            }
        }
        // In mirrored order, a steady drift favours neither end.
        if (recipe.keep_builds) {
            lab.measure({{ends[0], ends[1], ends[1], ends[0]}});
            continue;
        }
        for (const auto& end : ends) {
            if (good_runs(lab, end) < first_runs) {
                lab.measure({{end, end}});
            }
            if (lab.failure_of(end)) {
                return end;
            }
        }
    }
    return std::nullopt;
}

Round plan_round(const Lab& lab, const Range& range, const std::vector<std::size_t>& positions) {
    Round round;
    for (const auto position : positions) {
        round.push_back({range.at(position)});
        // The cluster picks the node, so each job also runs one of the ends there to compare with.
        if (lab.config().recipe.use_slurm) {
            const bool with_start =
                position == range.last || (position != 0 && (lab.journal().rounds().size() + round.size()) % 2 == 0);
            round.back().insert(with_start ? round.back().begin() : round.back().end(),
                                range.at(with_start ? 0 : range.last));
        }
    }
    return round;
}

} // namespace

RangeState search_range(Lab& lab, const Range& range, const SearchOptions& options) {
    if (const auto end = measure_ends(lab, range)) {
        if (range.is_whole) {
            lab.require(*end, *end == range.at(0) ? "the start" : "the end");
        }
        return {.why_stopped = "An end of " + range.title + " cannot be measured."};
    }
    for (;;) {
        auto state = gather(lab, range, options);
        if (state.keys.empty()) {
            throw outside_error("the start and the end have no listed test in common",
                                "A test may have been renamed within the range.");
        }
        const auto& posterior = state.posterior.emplace(infer(state.evidence));
        // A commit whose runs keep lacking the tests that matter is of no more use than one that does not build.
        for (const auto& run : lab.journal().runs()) {
            const auto position = range.position_of(run.revision).value_or(0);
            if (position > 0 && !std::ranges::binary_search(posterior.gaps, position, {}, &Gap::last) &&
                good_runs(lab, run.revision) >= first_runs) {
                state.evidence.broken.insert(position);
            }
        }
        const auto times = lab.times();
        if (const auto outcome = conclusion(state.evidence, posterior, options.confidence)) {
            state.outcome = *outcome;
            return state;
        }
        if (lab.journal().runs().size() >= options.max_runs ||
            (lab.config().timeout > 0 && times.total > lab.config().timeout)) {
            state.why_stopped = lab.journal().runs().size() >= options.max_runs
                                    ? "The budget of runs (--max-runs) is spent."
                                    : "The config's timeout has passed.";
            return state;
        }
        const Costs costs{options.build_cost.value_or(times.build / std::max(1e-3, times.run)),
                          [&](std::size_t position) { return lab.is_built(range.at(position)); }};
        const auto next = choose_next(state.evidence, posterior, costs,
                                      std::min(options.jobs, options.max_runs - lab.journal().runs().size()));
        if (next.empty()) {
            state.why_stopped = "No commit that is left can be measured.";
            return state;
        }
        show_step(lab, range, posterior, next, options);
        lab.measure(plan_round(lab, range, next));
    }
}

} // namespace regress::bisect
