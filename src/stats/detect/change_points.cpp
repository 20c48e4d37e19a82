#include "stats/detect/change_points.h"

#include "stats/detect/level_path.h"
#include "stats/detect/variance_change.h"

#include <numbers>
#include <optional>

namespace regress::stats {
namespace {

// A step's probability is gathered from this far on either side of its likeliest place.
constexpr std::size_t gather = 8;

// A step is reported when it is at least three times as likely as not.
constexpr double least_probability = 0.75;

// A line must beat the steps that it replaces by this many nats: "very strong" evidence (Kass and Raftery 1995).
constexpr double drift_evidence = 5;

// What placing one more step costs in fit, in nats: about the logarithm of the places and sizes to choose from.
constexpr double step_cost = 6;

double difference_scale(std::span<const double> values, std::span<const double> inflations, std::size_t lag) {
    std::vector<double> differences(values.size() - lag);
    for (std::size_t t = 0; t < differences.size(); ++t) {
        differences[t] = (values[t + lag] - values[t]) / std::max(inflations[t], inflations[t + lag]);
    }
    // A short series has too few differences for clipping to hide a step among them.
    return (differences.size() < few_points ? mad(differences, 0) : clipped_rms(differences)) / std::numbers::sqrt2;
}

/// In a few results of a count, as many as half of the differences may be steps, and their median is no noise. If the
/// smaller third or more lie far below the rest, those are the noise, and the rest are likely steps.
std::optional<double> quiet_scale(std::span<const double> values, std::span<double> hazards) {
    // Among six normal differences, such a gap comes by chance about once in twenty.
    constexpr double gap = 5;
    std::vector<double> moves(values.size() - 1);
    std::ranges::transform(values.subspan(1), values, moves.begin(),
                           [](double next, double last) { return std::abs(next - last); });
    std::ranges::sort(moves);
    for (auto quiet = std::max<std::size_t>(2, (moves.size() + 2) / 3); quiet < moves.size(); ++quiet) {
        if (moves[quiet] > gap * moves[quiet - 1]) {
            for (std::size_t t = 1; t < values.size(); ++t) {
                hazards[t] = std::abs(values[t] - values[t - 1]) >= moves[quiet] ? 0.5 : hazards[t];
            }
            return clipped_rms(std::span(moves).first(quiet)) / std::numbers::sqrt2;
        }
    }
    return std::nullopt;
}

/// Turns jump probabilities into steps, strongest first.
std::vector<ChangePoint> pick_steps(std::vector<double> jumps) {
    std::vector<std::size_t> peaks;
    for (std::size_t t = 1; t < jumps.size(); ++t) {
        if (jumps[t] * (2 * gather + 1) >= least_probability) {
            peaks.push_back(t);
        }
    }
    std::ranges::stable_sort(peaks, std::greater{}, [&](std::size_t t) { return jumps[t]; });
    std::vector<ChangePoint> steps;
    for (const std::size_t peak : peaks) {
        if (jumps[peak] == 0) {
            continue;
        }
        // Grows outward until it holds one whole step, so that a close neighbour is left for its own turn.
        std::size_t first = peak;
        std::size_t last = peak;
        double mass = jumps[peak];
        while (mass < 0.99) {
            const double left = first > 1 && peak - first < gather ? jumps[first - 1] : -1;
            const double right = last + 1 < jumps.size() && last - peak < gather ? jumps[last + 1] : -1;
            if (std::max(left, right) < 0 || (mass >= least_probability && mass + std::max(left, right) > 1.25)) {
                break;
            }
            mass += left > right ? jumps[--first] : jumps[++last];
        }
        const auto held = std::span(jumps).subspan(first, last - first + 1);
        if (mass >= least_probability) {
            // The posterior median has the least expected distance from the true place.
            std::size_t middle = first;
            for (double below = jumps[first]; below < mass / 2; below += jumps[middle]) {
                ++middle;
            }
            const auto range = shortest_stretch(held, 0.95);
            steps.push_back({.index = middle,
                             .range = {first + range.first, first + range.last},
                             .probability = std::min(1.0, mass)});
            std::ranges::fill(held, 0);
        }
    }
    std::ranges::sort(steps, {}, &ChangePoint::index);
    const auto same = [](const ChangePoint& a, const ChangePoint& b) { return a.index == b.index; };
    steps.erase(std::unique(steps.begin(), steps.end(), same), steps.end());
    return steps;
}

std::size_t start_of(const std::vector<ChangePoint>& steps, std::size_t segment) {
    return segment == 0 ? 0 : steps[segment - 1].index;
}
std::size_t end_of(const std::vector<ChangePoint>& steps, std::size_t segment, std::size_t count) {
    return segment < steps.size() ? steps[segment].index : count;
}

void fit_levels(std::span<const double> values, LevelFit& fit) {
    auto& steps = fit.changes;
    fit.levels.resize(values.size());
    for (std::size_t segment = 0; segment <= steps.size(); ++segment) {
        const auto first = start_of(steps, segment);
        const auto size = end_of(steps, segment, values.size()) - first;
        const double level = huber_mean(values.subspan(first, size), fit.scale);
        std::ranges::fill(std::span(fit.levels).subspan(first, size), level);
        if (segment > 0) {
            steps[segment - 1].after = level;
        }
        if (segment < steps.size()) {
            steps[segment].before = level;
        }
    }
}

/// Replaces steps `first` to `last`, which all go one way, by a drift if a ramp fits better. The ramp may start
/// and end anywhere in the segments on either side.
std::optional<ChangePoint> as_drift(std::span<const double> values, double rho, LevelFit& fit, std::size_t first,
                                    std::size_t last) {
    const auto& steps = fit.changes;
    const auto low = start_of(steps, first);
    const auto high = end_of(steps, last + 1, values.size());
    const auto inner = steps[last].index - steps[first].index;
    const auto tread = last == first ? 2 * values.size() : inner / (last - first);
    const auto from = steps[first].index - std::min(steps[first].index - low, tread);
    const auto to = std::min(high, steps[last].index + tread);
    const auto part = values.subspan(from, to - from);
    const auto levels = std::span(fit.levels).subspan(from, to - from);
    const double advantage = line_advantage(part, levels, fit.scale) * (1 - rho) / (1 + rho);
    if (part.size() < 12 || advantage + step_cost * real(last - first) < drift_evidence) {
        return std::nullopt;
    }
    const Line line = fit_line(part);
    for (std::size_t i = 0; i < levels.size(); ++i) {
        levels[i] = line.at(i);
    }
    // The ramp begins half a tread before its first step, if the series reaches back so far.
    return ChangePoint{.index = steps[first].index - std::min(tread / 2, steps[first].index - from - 1),
                       .range = {from + 1, to - 1},
                       .kind = ChangeKind::drift,
                       .before = from == low ? levels.front() : steps[first].before,
                       .after = to == high ? levels.back() : steps[last].after,
                       .probability = steps[first].probability};
}

void merge_drifts(std::span<const double> values, double rho, LevelFit& fit) {
    const auto rises = [&](std::size_t i) { return fit.changes[i].after > fit.changes[i].before; };
    std::vector<ChangePoint> merged;
    for (std::size_t first = 0, last = 0; first < fit.changes.size(); first = ++last) {
        while (last + 1 < fit.changes.size() && rises(last + 1) == rises(first)) {
            ++last;
        }
        if (const auto drift = as_drift(values, rho, fit, first, last)) {
            merged.push_back(*drift);
        } else {
            for (auto i = first; i <= last; ++i) {
                merged.push_back(fit.changes[i]);
            }
        }
    }
    fit.changes = std::move(merged);
}

} // namespace

double line_advantage(std::span<const double> values, std::span<const double> levels, double scale) {
    const auto loss = [&](double miss) { return 0.5 * std::min(square(miss / scale), 9.0); };
    const Line line = fit_line(values);
    double advantage = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        advantage += loss(values[i] - levels[i]) - loss(values[i] - line.at(i));
    }
    return advantage;
}

LevelFit find_change_points(const SeriesPoints& series, const NoisePrior& prior) {
    const std::span<const double> values = series.values;
    const std::size_t count = values.size();
    LevelFit fit{.scale = series.scale_floor};
    if (count < 3) {
        fit.levels.assign(count, mean(values));
        return fit;
    }
    auto inflations = series.inflations;
    const auto noise_changes = find_variance_changes(values, series.scale_floor, inflations);

    // Differences at lag k have variance 2 s^2 (1 - rho^k), and few of them straddle a step.
    constexpr std::size_t far_lag = 3;
    auto hazards = series.hazards;
    const auto quiet = series.countable && count <= few_points ? quiet_scale(values, hazards) : std::nullopt;
    const double near = std::max(series.scale_floor, quiet.value_or(difference_scale(values, inflations, 1)));
    const double far = count < 40 ? near : std::max(near, difference_scale(values, inflations, far_lag));
    Noise noise{.rho = prior.correlation.expected(1 - square(near / far), count / 2), .degrees = count - 1};
    noise.scale = near / std::sqrt(1 - noise.rho);

    NoiseDensity shape = prior.shape;
    std::vector<double> scales(count);
    for (int pass = 0; pass < 2; ++pass) {
        if (pass > 0) {
            std::vector<double> residuals(count);
            for (std::size_t t = 0; t < count; ++t) {
                residuals[t] = (values[t] - fit.levels[t]) / inflations[t];
            }
            // With a whole series at hand, its own differences are the best first guess of its scale.
            noise = fit_noise(residuals, fit.changes.size() + 1, series.scale_floor,
                              {near, prior.correlation, prior.shape});
            shape = shape_of(std::move(residuals), noise.scale, prior);
        }
        shape.temper(noise.rho);
        fit.scale = noise.scale;
        std::ranges::transform(inflations, scales.begin(),
                               [cautious = noise.cautious_scale()](double inflation) { return inflation * cautious; });
        fit.changes = pick_steps(jump_probabilities(values, scales, hazards, shape));
        fit_levels(values, fit);
    }
    merge_drifts(values, noise.rho, fit);
    fit.changes.insert(fit.changes.end(), noise_changes.begin(), noise_changes.end());
    std::ranges::stable_sort(fit.changes, {}, &ChangePoint::index);
    return fit;
}

} // namespace regress::stats
