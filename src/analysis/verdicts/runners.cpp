#include "analysis/verdicts/runners.h"

#include "analysis/history/machine.h"
#include "analysis/levels/segment.h"
#include "analysis/verdicts/verdict.h"
#include "model/condense.h"

#include <cmath>
#include <unordered_map>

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

} // namespace

bool has_unlike_runners(const History& history, const config::Settings& settings) {
    return std::ranges::any_of(split_by_machine(history, settings),
                               [](const Machine& machine) { return Runners(machine).are_unlike(); });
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
