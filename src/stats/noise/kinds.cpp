#include "stats/noise/kinds.h"

#include "stats/robust.h"

#include <cmath>
#include <numbers>

namespace regress::stats {
namespace {

// Each half must have come this many separate times. A commit that is reverted and lands again comes twice, and three
// bad nights may look alike.
constexpr std::size_t least_visits = 4;

// A kind is plain, by this many nats, in at least this share of the benchmarks, and in no fewer than three. Another
// CPU moves most benchmarks, while a mode that comes and goes on one GPU moves a family of them.
constexpr double plain_gain = 2;
constexpr double least_share = 0.4;
constexpr double least_plain = 3;

using Division = std::vector<bool>;

std::vector<double> centre_of(const Deviations& runs, const Division& division, bool side) {
    std::vector<double> centre(runs[0].size());
    for (std::size_t b = 0; b < centre.size(); ++b) {
        std::vector<double> values;
        values.reserve(runs.size());
        for (std::size_t run = 0; run < runs.size(); ++run) {
            if (division[run] == side && !std::isnan(runs[run][b])) {
                values.push_back(runs[run][b]);
            }
        }
        centre[b] = median(std::move(values));
    }
    return centre;
}

/// Grows as a logarithm, so that one benchmark's spike does not decide.
double distance(std::span<const double> run, std::span<const double> centre) {
    double sum = 0;
    for (std::size_t b = 0; b < run.size(); ++b) {
        sum += std::isnan(run[b] - centre[b]) ? 0 : std::log1p(square(run[b] - centre[b]));
    }
    return sum;
}

Division nearer_to(const Deviations& runs, std::span<const double> one, std::span<const double> other) {
    Division division(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        division[run] = distance(runs[run], one) < distance(runs[run], other);
    }
    return division;
}

bool takes_turns(const Division& division) {
    std::size_t switches = 0;
    for (std::size_t run = 1; run < division.size(); ++run) {
        switches += division[run] != division[run - 1] ? 1U : 0U;
    }
    // A pool hands its machines out at random, while a commit stays until it is reverted.
    const double inside = static_cast<double>(std::count(division.begin(), division.end(), true));
    const double at_random = 2 * inside * (1 - inside / real(division.size()));
    return switches + 1 >= 2 * least_visits && real(switches) >= at_random / 2;
}

/// What a division gains over none, in nats, for Laplace noise and less the cost of its parameters. It is judged on
/// the differences between neighbouring runs, so that levels which moved meanwhile count for little.
double gain_of(const Deviations& runs, const Division& division, std::span<const double> scales) {
    const std::array centres{centre_of(runs, division, false), centre_of(runs, division, true)};
    const double count = real(runs.size());
    const double inside = static_cast<double>(std::count(division.begin(), division.end(), true));
    // A centre lies closer to the few runs that it is made of than to the next.
    const double optimism = 1 + 1 / (std::min(inside, count - inside) - 1);
    double plain = 0;
    double gain = inside * std::log(inside / count) + (count - inside) * std::log(1 - inside / count);
    for (std::size_t b = 0; b < scales.size(); ++b) {
        const double offset = centres[1][b] - centres[0][b];
        // This much noise is always there, so that exact repeats prove nothing.
        double before = count / 20;
        double after = count / 20;
        for (std::size_t run = 1; run < runs.size(); ++run) {
            if (const double move = runs[run][b] - runs[run - 1][b]; !std::isnan(move)) {
                before += std::abs(move);
                after += division[run] == division[run - 1]
                             ? std::abs(move)
                             : optimism * std::abs(move - (division[run] ? offset : -offset));
            }
        }
        const double own = count * std::log(before / after) - 1;
        plain += own > plain_gain && std::abs(offset) * scales[b] >= least_kind_offset ? 1 : 0;
        gain += own;
    }
    return plain >= std::max(least_plain, least_share * real(scales.size())) ? gain : 0;
}

std::vector<double> inflations_of(const Deviations& runs, const Division& division) {
    const std::array centres{centre_of(runs, division, false), centre_of(runs, division, true)};
    std::vector<double> spreads;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        std::vector<double> misses(runs[run].size());
        std::ranges::transform(runs[run], centres[division[run] ? 1 : 0], misses.begin(), std::minus{});
        std::erase_if(misses, [](double miss) { return std::isnan(miss); });
        spreads.push_back(mad(misses, 0));
    }
    // A run must be half as noisy again as most before that is believed.
    const double usual = 1.5 * std::max(median(spreads), 0.01);
    std::ranges::for_each(spreads, [&](double& spread) { spread = std::max(1.0, spread / usual); });
    return spreads;
}

} // namespace

double kind_likelihood(std::span<const MachineReading> readings, const MachineEffect& effect) {
    // Student's t with three degrees, or for one benchmark in thirty a move of any size, typically a fifth.
    constexpr double t_peak = 0.3676;
    constexpr double moved_share = 0.03;
    constexpr double move = 0.2;
    double sum = 0;
    for (const auto& reading : readings) {
        const double miss = reading.residual - effect.effect(reading.share);
        const double scale = reading.scale * effect.inflation;
        sum += std::log((1 - moved_share) * t_peak / scale / square(1 + square(miss / scale) / 3) +
                        moved_share / (std::numbers::pi * move * (1 + square(miss / move))));
    }
    return sum;
}

std::optional<Split> split_kind(const Deviations& runs, std::span<const double> scales,
                                std::span<const std::vector<bool>> hints, std::size_t seeds) {
    // "Very strong" evidence (Kass and Raftery 1995), since it is looked for again and again.
    constexpr double least_gain = 5;
    if (runs.size() < 2 * least_visits) {
        return std::nullopt;
    }
    const auto whole = centre_of(runs, Division(runs.size()), false);
    std::vector<Division> tries(hints.begin(), hints.end());
    for (const auto& seed : std::span(runs).last(std::min(seeds, runs.size()))) {
        auto division = nearer_to(runs, seed, whole);
        for (int round = 0; round < 2 && takes_turns(division); ++round) {
            division = nearer_to(runs, centre_of(runs, division, true), centre_of(runs, division, false));
        }
        tries.push_back(std::move(division));
    }
    std::optional<Division> best;
    double most = least_gain;
    for (auto& division : tries) {
        if (const double gain = takes_turns(division) ? gain_of(runs, division, scales) : 0; gain > most) {
            most = gain;
            if (2 * static_cast<std::size_t>(std::count(division.begin(), division.end(), true)) > runs.size()) {
                division.flip();
            }
            best = std::move(division);
        }
    }
    return best ? std::optional(Split{*best, inflations_of(runs, *best)}) : std::nullopt;
}

bool takes_turns_plainly(const Deviations& runs, std::span<const double> scales) {
    const std::vector<double> centre(scales.size());
    std::vector<std::pair<double, std::size_t>> oddest;
    for (const auto& run : runs) {
        oddest.emplace_back(-distance(run, centre), oddest.size());
    }
    std::ranges::sort(oddest);
    // The very oddest may be a bad night. A kind that is common enough to matter has one of these.
    std::vector<Division> hints;
    for (const auto rank : {runs.size() / 16, runs.size() / 5}) {
        hints.push_back(nearer_to(runs, runs[oddest[rank].second], centre));
    }
    return split_kind(runs, scales, hints, 0).has_value();
}

} // namespace regress::stats
