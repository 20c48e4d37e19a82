#include "stats/levels/stays.h"

#include "stats/robust.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>

namespace regress::stats {
namespace {

// Before any are seen, about one result in twenty is an outlier, and series differ widely in that.
constexpr double prior_beyond = 0.3;
constexpr double prior_within = 6;

/// The nearest that the first results of a stay come to a value; 0 if they lie on both sides of it.
double gap_at(std::span<const double> values, std::size_t first, double from) {
    const auto [low, high] = std::ranges::minmax(values.subspan(first, std::min(least_level, values.size() - first)));
    return std::max(0.0, low - from) + std::min(0.0, high - from);
}

/// Where a jump at `first` sets out from: the result before it, unless that was a spike the other way.
double origin_of(std::span<const double> values, std::size_t first) {
    const double last = values[first - 1];
    const auto before = values.first(first).last(std::min(first, least_level));
    const double level = median({before.begin(), before.end()});
    // Such a spike is large, and yet leaves a large step.
    const double way = std::copysign(1, gap_at(values, first, last));
    return (level - last) * way > large_size && gap_at(values, first, level) * way > large_size ? level : last;
}

/// The standard deviation from one result to the next, on the same side of the boundary.
double scatter_around(std::span<const double> values, const Stay& stay) {
    const auto first = stay.first - std::min(stay.first, long_stay);
    const auto end = std::min(stay.end, stay.first + long_stay);
    std::vector<double> moves;
    for (auto i = first + 1; i < end; ++i) {
        if (stay.side.holds(values[i]) == stay.side.holds(values[i - 1])) {
            moves.push_back(values[i] - values[i - 1]);
        }
    }
    return mad(moves, 0) / std::numbers::sqrt2;
}

/// Whether the results that the stay left were themselves a level, or one of two modes, and no mere dip.
bool leaves_a_level(const Visits& visits, std::size_t first) {
    const auto within = visits.among - visits.results;
    return within == first || (within >= least_level && 3 * within >= visits.among);
}

/// How often a mere visit may pass for a level. A detector finds the smaller steps better, while a reader would see one
/// of a half from its first result.
double tolerated_chance(double gap) {
    constexpr double half_again = 0.4;
    return std::min(1.0, std::pow(std::abs(gap) / half_again, 5));
}

bool is_level(std::span<const double> values, const Stay& stay, const Visits& visits, const Resolution& resolution) {
    // Normal noise leaves so wide a gap less than once in a thousand results.
    constexpr double plain_z = 4;
    // A large move is worth more risk.
    constexpr double large_z = 3;
    // No noise is this far out, so in a count it is plain from its first result.
    constexpr double far_z = 10;

    const auto length = stay.end - stay.first;
    const double gap = std::abs(stay.size);
    const auto z = [&] { return gap / std::max(resolution.floor, scatter_around(values, stay)); };
    // Each visit has had the same chance.
    const double by_chance = real(visits.count + 1) * chance_of_lasting(visits, length);
    if (resolution.countable) {
        return z() >= plain_z && by_chance <= std::max(tolerated_chance(gap), std::min(1.0, square(z() / far_z)));
    }
    if (gap < large_size) {
        return by_chance <= tolerated_chance(gap) && (!visits.is_habit() || length >= settled_stay) && z() >= plain_z;
    }
    if (length >= settled_stay) {
        return z() >= (by_chance <= tolerated_chance(gap) ? plain_z / 2 : plain_z);
    }
    if (visits.is_habit() && visits.is_mode() && gap < std::numbers::ln2) {
        return false;
    }
    const bool is_rare = !visits.is_habit() || gap >= std::numbers::ln2;
    return (is_rare && by_chance <= tolerated_chance(gap) && z() >= large_z) ||
           (length >= std::max(least_level, visits.longest + 1) && z() >= 2 * plain_z);
}

double probability_of(const Visits& visits, double lasting) {
    const double visit_rate = (real(visits.count) + prior_beyond) / (real(visits.among) + prior_beyond + prior_within);
    return chance_of_change(visit_rate * lasting);
}

} // namespace

Visits visits_in(std::span<const double> past, Beyond side) {
    Visits visits;
    auto end = past.size();
    while (end > 0 && visits.among < visit_memory) {
        std::size_t length = 0;
        while (length < std::min(end, long_stay) && side.holds(past[end - 1 - length])) {
            ++length;
        }
        if (length == long_stay) {
            visits.follows_long_stay = true;
            break;
        }
        if (length > 0) {
            ++visits.count;
            visits.results += length;
            visits.longest = std::max(visits.longest, length);
        }
        visits.among += std::max<std::size_t>(1, length);
        end -= std::max<std::size_t>(1, length);
    }
    return visits;
}

double chance_of_lasting(const Visits& visits, std::size_t results) {
    double chance = 1;
    for (std::size_t seen = 1; seen < std::min(results, visit_memory); ++seen) {
        chance *=
            (prior_beyond + real(visits.results + seen)) / (prior_beyond + prior_within + real(visits.among + seen));
    }
    return chance;
}

std::optional<Stay> stay_at(std::span<const double> values, std::size_t first, const Resolution& resolution) {
    assert(first > 0 && first < values.size());
    const double least = resolution.countable ? resolution.least : std::max(resolution.least, visible_size);
    if (std::abs(values[first] - values[first - 1]) < least) {
        return std::nullopt;
    }
    if (gap_at(values, first, values[first - 1]) == 0) {
        return std::nullopt;
    }
    const double origin = origin_of(values, first);
    const double gap = gap_at(values, first, origin);
    if (std::abs(gap) < least) {
        return std::nullopt;
    }
    Stay stay{.first = first, .end = first, .side = {origin + gap / 2, gap > 0}, .size = gap};
    const auto visits = visits_in(values.first(first), stay.side);
    if (!leaves_a_level(visits, first)) {
        return std::nullopt;
    }
    while (stay.end < values.size() && stay.side.holds(values[stay.end])) {
        ++stay.end;
    }
    if (!is_level(values, stay, visits, resolution)) {
        return std::nullopt;
    }
    stay.probability = probability_of(visits, chance_of_lasting(visits, stay.end - first));
    return stay;
}

} // namespace regress::stats
