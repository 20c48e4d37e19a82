#include "analysis/episodes.h"

#include "stats/robust.h"

#include <cmath>

namespace regress::analysis {
namespace {

// The chance a night, over the whole suite, of taking a passing lapse for a lasting one. Benchmarks are retired
// on purpose far more often than they break in silence, so a gap is held to the stricter figure.
constexpr double failure_budget = 2e-3;
constexpr double gap_budget = 1e-5;

// The suite's rate of lapses counts as this many of a benchmark's own nights.
constexpr double suite_weight = 30;

/// For each night, the share of results before it that ended a lapse.
std::vector<double> lapse_rates(const Machine& machine) {
    std::vector<double> lapses(machine.runs().size());
    std::vector<double> results(lapses.size());
    for (std::size_t b = 0; b < machine.size(); ++b) {
        std::optional<std::size_t> last;
        for (const auto& point : machine.series(b).points) {
            if (const auto night = machine.night_of(point.run); point.status == Status::ok) {
                lapses[night] += last && *last + 1 < night ? 1 : 0;
                results[night] += 1;
                last = night;
            }
        }
    }
    double lapsed = 0;
    double total = 1;
    for (std::size_t night = 0; night < lapses.size(); ++night) {
        lapsed += std::exchange(lapses[night], lapsed / total);
        total += results[night];
    }
    return lapses;
}

std::size_t nights_needed(double rate, std::size_t suite_size, double budget, std::size_t least) {
    const double nights = rate <= 0 ? 0 : std::log(budget / stats::real(suite_size)) / std::log(std::min(rate, 0.9));
    return std::max(least, static_cast<std::size_t>(std::ceil(nights)));
}

void find_lapses(const Machine& machine, std::size_t b, std::span<const double> rates, std::vector<Episode>& episodes) {
    const auto& points = machine.series(b).points;
    double lapses = 0;
    double results = 0;
    for (auto well = std::ranges::find(points, Status::ok, &Point::status); well != points.end(); results += 1) {
        const auto next =
            std::find_if(well + 1, points.end(), [](const Point& point) { return point.status == Status::ok; });
        const auto night = machine.night_of(well->run);
        const auto end = next == points.end() ? rates.size() : machine.night_of(next->run);
        if (end > night + 1) {
            // The first night of the lapse says what kind it is.
            const bool reported = well + 1 != next && machine.night_of((well + 1)->run) == night + 1 &&
                                  (well + 1)->status != Status::skipped;
            Episode episode{b,
                            reported ? Kind::failure : Kind::missing,
                            reported ? (well + 1)->status : Status::skipped,
                            night,
                            night + 1,
                            {},
                            {},
                            well->value};
            const double rate = (lapses + suite_weight * rates[night + 1]) / (results + suite_weight);
            // A wrong answer is no accident of the night, as a crash or a timeout may be.
            const bool wrong_answer = machine.series(b).key->metric == "accuracy" && lapses == 0;
            const auto needed =
                reported ? nights_needed(wrong_answer ? 0 : rate, machine.size(), failure_budget, wrong_answer ? 1 : 2)
                         : nights_needed(rate, machine.size(), gap_budget, rate > 0 ? 4 : 3);
            episode.fired = night + needed < end ? std::optional(night + needed) : std::nullopt;
            episode.recovered = next == points.end() ? std::nullopt : std::optional(end);
            if (episode.fired || (reported && !episode.recovered)) {
                episodes.push_back(episode);
            }
            lapses += 1;
        }
        well = next;
    }
}

/// Two results in a row open an episode, and two close it, so that one spike does neither.
void find_overruns(const Machine& machine, std::size_t b, const config::Policy& policy,
                   std::vector<Episode>& episodes) {
    std::optional<Episode> open;
    std::optional<std::size_t> last_within;
    std::size_t within = 0;
    for (const auto& point : machine.series(b).points) {
        const auto night = machine.night_of(point.run);
        if (point.status != Status::ok) {
            continue;
        }
        if (policy.better == Better::lower ? point.value <= *policy.budget : point.value >= *policy.budget) {
            last_within = night;
            if (open && open->fired && ++within == 2) {
                open->recovered = night;
                episodes.push_back(*open);
            }
            if (open && (!open->fired || open->recovered)) {
                open.reset();
            }
            continue;
        }
        within = 0;
        if (!open) {
            open = Episode{b, Kind::budget, Status::ok, last_within.value_or(night), night, {}, {}, *policy.budget};
        }
        open->after = point.value;
        if (!open->fired && night > open->onset) {
            open->fired = night;
        }
    }
    if (open) {
        episodes.push_back(*open);
    }
}

} // namespace

std::vector<Episode> find_episodes(const Machine& machine) {
    const auto rates = lapse_rates(machine);
    std::vector<Episode> episodes;
    for (std::size_t b = 0; b < machine.size(); ++b) {
        find_lapses(machine, b, rates, episodes);
        if (const auto policy = machine.policy(b); policy.budget) {
            find_overruns(machine, b, policy, episodes);
        }
    }
    return episodes;
}

} // namespace regress::analysis
