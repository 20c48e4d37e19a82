#include "analysis/verdicts/runners.h"

#include "analysis/history/machine.h"
#include "analysis/levels/segment.h"
#include "analysis/verdicts/verdict.h"
#include "model/condense.h"
#include "stats/luck.h"
#include "stats/robust.h"

#include <cmath>

namespace regress::analysis {
namespace {

// The median of fewer is moved by a change in one or two of them.
constexpr std::size_t least_timings = 6;

// A commit and its revert make two jumps, and so does one bad night.
constexpr std::size_t least_jumps = 5;

struct Timing {
    std::size_t series = 0;
    double sign = 1; ///< makes slower larger
    double usual = 0;

    [[nodiscard]] double slowness(double value) const { return sign * std::log(value) - usual; }
};

bool has_figure(const Point& point) {
    return point.status == Status::ok && point.value > 0;
}

struct Runners {
    std::vector<Timing> timings;
    std::map<RunIndex, double> slowness;
    std::vector<double> recent; ///< in order of run

    explicit Runners(const Machine& machine) {
        std::map<RunIndex, std::vector<double>> moves;
        for (std::size_t b = 0; b < machine.size(); ++b) {
            const auto& [key, points] = machine.series(b);
            if (key->meaning.sort != Sort::speed && key->meaning.sort != Sort::tail) {
                continue;
            }
            auto& timing = timings.emplace_back(
                Timing{machine.series_index(b), machine.policy(b).better == Better::lower ? 1.0 : -1.0});
            std::vector<double> logs;
            for (const auto& point : std::span(points).last(std::min(points.size(), recent_results))) {
                if (has_figure(point)) {
                    logs.push_back(timing.slowness(point.value));
                }
            }
            timing.usual = median(std::move(logs));
            for (const auto& point : points) {
                if (has_figure(point)) {
                    moves[point.run].push_back(timing.slowness(point.value));
                }
            }
        }
        for (auto& [run, own] : moves) {
            if (own.size() >= least_timings) {
                recent.push_back(slowness[run] = median(std::move(own)));
            }
        }
        recent.erase(recent.begin(),
                     recent.end() - static_cast<std::ptrdiff_t>(std::min(recent.size(), recent_results)));
    }

    [[nodiscard]] bool are_unlike() const {
        std::size_t jumps = 0;
        for (std::size_t i = 1; i < recent.size(); ++i) {
            jumps += std::abs(recent[i] - recent[i - 1]) > small_move ? 1U : 0U;
        }
        return jumps >= least_jumps;
    }
};

/// A run's slowness in each timing; NaN where it has none.
using Pattern = std::vector<double>;

std::vector<Pattern> recent_patterns(const Runners& runners, const History& history) {
    std::map<RunIndex, Pattern> by_run;
    for (auto run = runners.slowness.rbegin(); run != runners.slowness.rend() && by_run.size() < recent_results;
         ++run) {
        by_run[run->first].assign(runners.timings.size(), NAN);
    }
    for (std::size_t b = 0; b < runners.timings.size(); ++b) {
        for (const auto& point : history.series[runners.timings[b].series].points) {
            if (has_figure(point) && by_run.contains(point.run)) {
                by_run[point.run][b] = runners.timings[b].slowness(point.value);
            }
        }
    }
    std::vector<Pattern> patterns;
    std::ranges::transform(by_run, std::back_inserter(patterns), [](auto& entry) { return std::move(entry.second); });
    return patterns;
}

double gap_between(const Pattern& one, const Pattern& other) {
    std::vector<double> gaps(one.size());
    std::ranges::transform(one, other, gaps.begin(), [](double left, double right) { return std::abs(left - right); });
    std::erase_if(gaps, [](double gap) { return std::isnan(gap); });
    return gaps.empty() ? INFINITY : median(std::move(gaps));
}

/// Each run with its likest other, less the tenth that are least alike: those may have had a runner to themselves.
std::vector<std::array<const Pattern*, 2>> likest_pairs(std::span<const Pattern> patterns) {
    std::multimap<double, std::array<const Pattern*, 2>> by_gap;
    for (const auto& one : patterns) {
        const auto gap = [&](const Pattern& other) { return &other == &one ? INFINITY : gap_between(one, other); };
        const auto& likest = *std::ranges::min_element(patterns, {}, gap);
        by_gap.emplace(gap(likest), std::array{&one, &likest});
    }
    std::vector<std::array<const Pattern*, 2>> pairs;
    std::ranges::transform(by_gap, std::back_inserter(pairs), [](const auto& entry) { return entry.second; });
    pairs.resize(pairs.size() - pairs.size() / 10);
    return pairs;
}

} // namespace

std::unordered_map<Key, double> noise_on_one_runner(const History& history, const config::Settings& settings) {
    std::unordered_map<Key, double> noises;
    for (const auto& machine : split_by_machine(history, settings)) {
        const Runners runners(machine);
        if (!runners.are_unlike()) {
            continue;
        }
        const auto patterns = recent_patterns(runners, history);
        const auto pairs = likest_pairs(patterns);
        for (std::size_t b = 0; b < runners.timings.size(); ++b) {
            std::vector<double> squares;
            for (const auto& [one, other] : pairs) {
                if (const double gap = (*one)[b] - (*other)[b]; !std::isnan(gap)) {
                    squares.push_back(gap * gap / 2);
                }
            }
            // Runs that were chosen for being alike hide some of their builds' luck.
            noises[history.series[runners.timings[b].series].key] =
                std::sqrt(std::max(stats::mean(squares), stats::usual_luck.variance));
        }
    }
    return noises;
}

std::optional<double> put_on_runner_of(const Run& next, History& history, const config::Settings& settings) {
    std::unordered_map<Key, Point> results;
    for (const auto& measurement : next.measurements) {
        results[measurement.key] = condense(measurement, {});
    }
    std::optional<double> beyond_fastest;
    for (const auto& machine : split_by_machine(history, settings)) {
        const Runners runners(machine);
        std::vector<double> moves;
        for (const auto& timing : runners.timings) {
            if (const auto own = results.find(history.series[timing.series].key);
                own != results.end() && has_figure(own->second)) {
                moves.push_back(timing.slowness(own->second.value));
            }
        }
        if (!runners.are_unlike() || moves.size() < least_timings) {
            continue;
        }
        const auto [fastest, slowest] = std::ranges::minmax(runners.recent);
        const double today = std::clamp(median(std::move(moves)), fastest, slowest);
        beyond_fastest = std::max(beyond_fastest.value_or(0), std::expm1(today - fastest));
        for (const auto& timing : runners.timings) {
            for (auto& point : history.series[timing.series].points) {
                if (const auto own = runners.slowness.find(point.run); own != runners.slowness.end()) {
                    point.value *= std::exp(timing.sign * (today - own->second));
                }
            }
        }
    }
    return beyond_fastest;
}

} // namespace regress::analysis
