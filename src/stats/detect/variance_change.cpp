#include "stats/detect/variance_change.h"

#include "stats/sign_split.h"

#include <numbers>
#include <optional>

namespace regress::stats {
namespace {

constexpr std::size_t shortest_side = 12;
constexpr double least_ratio = 2.5;

// Neighbouring differences share a point, which raises the variance of the sign count by about a quarter.
constexpr double overlap = 1.25;

// Over a few hundred splits of an unchanged series, the largest z passes this about once in a thousand.
constexpr double least_z = 4.2;

double scale_of(std::span<const double> distances, double floor) {
    return std::max(floor, clipped_rms(distances) / std::numbers::sqrt2);
}

/// The split with the highest normal likelihood, once each side's spikes are clipped.
std::size_t refine(std::span<const double> distances, double before, double after) {
    const auto loss = [](double distance, double scale) {
        return std::log(scale) + 3 * std::log1p(square(distance / scale) / 8); // Student's t, five degrees
    };
    double sum = 0;
    double best = std::numeric_limits<double>::infinity();
    std::size_t place = shortest_side;
    for (std::size_t i = 0; i + shortest_side <= distances.size(); ++i) {
        if (i >= shortest_side && sum < best) {
            best = sum;
            place = i;
        }
        sum += loss(distances[i], before) - loss(distances[i], after);
    }
    return place;
}

std::optional<std::size_t> best_split(std::span<const double> distances, double floor) {
    const std::size_t count = distances.size();
    if (count < 2 * shortest_side) {
        return std::nullopt;
    }
    const auto place = sign_split(distances, median({distances.begin(), distances.end()}), shortest_side,
                                  least_z * std::sqrt(overlap));
    if (!place) {
        return std::nullopt;
    }
    const double before = scale_of(distances.first(*place), floor);
    const double after = scale_of(distances.subspan(*place), floor);
    if (std::max(before, after) < least_ratio * std::min(before, after)) {
        return std::nullopt;
    }
    return refine(distances, before, after);
}

} // namespace

std::vector<ChangePoint> find_variance_changes(std::span<const double> values, double scale_floor,
                                               std::span<double> inflations) {
    std::vector<double> all(values.size() - 1);
    for (std::size_t t = 0; t < all.size(); ++t) {
        all[t] = std::abs(values[t + 1] - values[t]) / std::max(inflations[t], inflations[t + 1]);
    }
    const std::span<const double> distances = all;
    std::vector<std::size_t> bounds{0, distances.size()};
    for (std::size_t i = 0; i + 1 < bounds.size();) {
        if (const auto split = best_split(distances.subspan(bounds[i], bounds[i + 1] - bounds[i]), scale_floor)) {
            bounds.insert(bounds.begin() + static_cast<std::ptrdiff_t>(i) + 1, bounds[i] + *split);
        } else {
            ++i;
        }
    }
    if (bounds.size() == 2) {
        return {};
    }
    std::vector<double> scales;
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
        scales.push_back(scale_of(distances.subspan(bounds[i], bounds[i + 1] - bounds[i]), scale_floor));
    }
    const double quietest = std::ranges::min(scales);
    std::vector<ChangePoint> changes;
    for (std::size_t i = 0; i < scales.size(); ++i) {
        const std::size_t first = i == 0 ? 0 : bounds[i] + 1;
        for (std::size_t t = first; t <= bounds[i + 1]; ++t) {
            inflations[t] *= scales[i] / quietest;
        }
        if (i > 0) {
            changes.push_back({.index = first,
                               .range = {first, first},
                               .kind = ChangeKind::variance,
                               .before = scales[i - 1],
                               .after = scales[i],
                               .probability = 1});
        }
    }
    return changes;
}

} // namespace regress::stats
