// Changes that the window misses: drifts, steps too faint for it, stays in one mode, and noise that grew.
#include "stats/detect/change_points.h"
#include "stats/detect/stages.h"
#include "stats/levels/stays.h"

#include <numbers>

namespace regress::stats {
namespace {

// A ramp must fit this many nats better than a step: "strong" evidence (Kass and Raftery 1995).
constexpr double ramp_evidence = 4;

/// A tracker's points from `first` on, without the wild runs, which would bend a line.
struct CalmPoints {
    std::vector<double> values;
    std::vector<Turn> turns;

    CalmPoints(const Tracker& tracker, std::size_t first) {
        values.reserve(tracker.points().size() - first);
        turns.reserve(values.capacity());
        for (auto i = first; i < tracker.points().size(); ++i) {
            if (const auto& point = tracker.points()[i]; point.inflation() < 2) {
                values.push_back(point.value);
                turns.push_back(tracker.turn_of(i));
            }
        }
    }
    [[nodiscard]] std::size_t index_of(Turn turn) const {
        return static_cast<std::size_t>(std::ranges::lower_bound(turns, turn) - turns.begin());
    }
};

/// How much better, in nats, a line fits than a step before point `split`.
double ramp_advantage(std::span<const double> values, std::size_t split, double scale) {
    std::vector<double> levels(split, huber_mean(values.first(split), scale));
    levels.resize(values.size(), huber_mean(values.subspan(split), scale));
    return line_advantage(values, levels, scale);
}

/// The first and last thirds of the points from `first` on differ by far more than their noise about a line.
std::optional<Shift> drift_since(const Tracker& tracker, std::size_t first) {
    // Looked at every few runs in thousands of series, chance must pass this less than once in a hundred million.
    constexpr double least_z = 6;
    // Real levels wander by a few times their noise over weeks, and come back.
    constexpr double least_move = 4;

    const auto points = std::span(tracker.points()).subspan(first);
    double rough_move = 0;
    for (std::size_t i = 0; i < points.size() / 3; ++i) {
        rough_move += (points[points.size() - 1 - i].value - points[i].value) / real(points.size() / 3);
    }
    if (std::abs(rough_move) < std::max(tracker.min_effect() / 2, tracker.noise().scale)) {
        return std::nullopt;
    }
    const CalmPoints calm(tracker, first);
    const std::span<const double> values = calm.values;
    if (values.size() < step_window) {
        return std::nullopt;
    }
    // The tracker's own noise has the move in it, so noise is measured about the line.
    const Line line = fit_line(values);
    std::vector<double> residuals(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        residuals[i] = values[i] - line.at(i);
    }
    const auto third = values.size() / 3;
    const double scale = std::max(clipped_rms(residuals), tracker.noise().scale / 2);
    const double rho = std::clamp(lag_one_correlation(residuals, scale) + 1 / std::sqrt(real(values.size())), 0.0, 0.8);
    const double error = scale * std::sqrt(2 * (1 + rho) / (1 - rho) / real(third));
    const double before = huber_mean(values.first(third), scale);
    const double move = huber_mean(values.last(third), scale) - before;
    if (std::abs(move) < std::max(least_z * error, least_move * scale)) {
        return std::nullopt;
    }
    Shift shift{.kind = ChangeKind::drift,
                .place = {calm.turns[2], calm.turns[3], calm.turns.back()},
                .before = static_cast<float>(before),
                .size = static_cast<float>(huber_mean(values.last(settling_results), scale) - before),
                // At `least_z`, it is ten to one.
                .log_odds = static_cast<float>(std::log(10) + (square(move / error) - square(least_z)) / 2),
                .age = settling_results};
    std::vector<double> fits; // the likelihood of a step before each point, against the line
    for (std::size_t split = 1; split < values.size(); ++split) {
        fits.push_back(-ramp_advantage(values, split, scale));
    }
    if (const double best = std::ranges::max(fits); best >= ramp_evidence) {
        const auto place = static_cast<std::size_t>(std::ranges::max_element(fits) - fits.begin());
        std::ranges::for_each(fits, [&](double& fit) { fit = std::exp(fit - best); });
        const auto range = shortest_stretch(fits, 0.95);
        shift.kind = ChangeKind::step;
        shift.place = {calm.turns[std::min(range.first, place)], calm.turns[place + 1],
                       calm.turns[std::max(range.last, place) + 1]};
    }
    return shift.size * move > 0 ? std::optional(shift) : std::nullopt;
}

/// If `needed` of the newest `window` differences between successive points are large.
std::optional<Place> noise_jump_in(const Tracker& tracker, std::size_t window, std::ptrdiff_t needed) {
    constexpr std::size_t shortest_past = 15;
    constexpr double large = 2.5;

    const auto& points = tracker.points();
    if (points.size() <= tracker.noise_start() + shortest_past + window) {
        return std::nullopt;
    }
    const auto distances = [&](std::size_t first, std::size_t end) {
        std::vector<double> all;
        all.reserve(end - first);
        for (auto i = first; i < end; ++i) {
            all.push_back(std::abs(points[i].value - points[i - 1].value) /
                          (std::numbers::sqrt2 * std::max(points[i].inflation(), points[i - 1].inflation())));
        }
        return all;
    };
    const auto start = points.size() - window;
    const auto recent = distances(start, points.size());
    // The tracker's own noise soon has a part of the jump in it.
    const double own = tracker.noise().scale * large * square(real(step_window) / real(window));
    double limit = std::max(own, tracker.min_effect()) / 2;
    const auto is_large = [&](double distance) { return distance > limit; };
    if (std::ranges::count_if(recent, is_large) < needed) {
        return std::nullopt;
    }
    // Where the past is long, its end is left out, since the jump may be older than the recent results.
    const auto past =
        distances(tracker.noise_start() + 1, std::max(tracker.noise_start() + shortest_past, start - step_window));
    // A benchmark given to spikes must also outdo its own spikes.
    limit = std::max({limit, large * clipped_rms(past) * std::sqrt(1 + 15 / real(past.size())), quantile(past, 0.95)});
    if (std::ranges::count_if(recent, is_large) < needed) {
        return std::nullopt;
    }
    const auto onset = start + static_cast<std::size_t>(std::ranges::find_if(recent, is_large) - recent.begin());
    return Place{tracker.turn_of(onset - 3), tracker.turn_of(onset), tracker.turn_of(onset)};
}

} // namespace

std::optional<Shift> find_drift(const SeriesState& series) {
    const auto& tracker = series.tracker;
    const auto count = tracker.points().size();
    const auto since = count - (series.anchor <= tracker.turn_of(0) ? 0 : tracker.index_of(series.anchor));
    // A drift may have begun at any time since the last change that was told.
    for (auto length = since; length >= 2 * step_window;
         length = length >= 3 * step_window ? std::max(2 * step_window, length * 2 / 3) : 0) {
        if (const auto shift = drift_since(tracker, count - length)) {
            return shift;
        }
    }
    return std::nullopt;
}

std::optional<Shift> find_stay(const SeriesState& series) {
    // The window gets the first say, since it knows the noise and the rest of the suite.
    constexpr std::size_t youngest = 2 * patient_results;
    const auto& tracker = series.tracker;
    const auto points = std::span(tracker.points());
    const auto oldest = std::min(visit_memory, points.size() - tracker.level_start() - 1);
    const Resolution resolution{tracker.min_effect(), tracker.floor(), series.traits.countable};
    // A stay that reaches the newest result begins after one that lies outside the range of all since.
    float low = points.back().value;
    float high = low;
    for (std::size_t age = 1; age <= oldest; ++age) {
        const auto first = points.size() - age;
        const float before = points[first - 1].value;
        if (age >= youngest &&
            std::max(low - before, before - high) > std::max(resolution.least, tracker.noise().scale)) {
            std::vector<double> values(points.size());
            std::ranges::transform(points, values.begin(), &Tracker::Point::value);
            if (const auto stay = stay_at(values, first, resolution); stay && stay->end == points.size()) {
                return Shift{.place = {tracker.turn_of(first - 1), tracker.turn_of(first), tracker.turn_of(first)},
                             .before = before,
                             .size = static_cast<float>(stay->size),
                             .log_odds = static_cast<float>(std::log(stay->probability / (1 - stay->probability))),
                             .age = static_cast<std::uint32_t>(age),
                             .late = static_cast<std::uint32_t>(age)};
            }
        }
        low = std::min(low, before);
        high = std::max(high, before);
    }
    return std::nullopt;
}

bool widen_to_ramp(const Tracker& tracker, Place& place) {
    const auto onset = tracker.index_of(place.onset);
    const CalmPoints calm(tracker, onset - std::min(onset, step_window));
    const auto split = calm.index_of(place.onset);
    if (calm.values.size() < step_window || split < 3 || split == calm.values.size()) {
        return false;
    }
    // A recent earlier step may be the start of the same ramp, which then saves the choice of its place as well.
    const auto earlier = calm.index_of(tracker.turn_of(tracker.level_start()));
    const bool has_earlier = earlier > 0 && earlier < split;
    const auto values = std::span(calm.values);
    const double scale = tracker.noise().scale;
    std::vector<double> levels;
    for (const auto end : {has_earlier ? earlier : split, split, values.size()}) {
        levels.resize(end,
                      end == levels.size() ? 0 : huber_mean(values.subspan(levels.size(), end - levels.size()), scale));
    }
    if (line_advantage(values, levels, scale) < (has_earlier ? 0 : ramp_evidence)) {
        return false;
    }
    place = {calm.turns[2], place.onset, calm.turns.back()};
    return true;
}

std::optional<Place> find_noise_jump(const Tracker& tracker) {
    // Under normal noise one successive difference in 80 is large, and under real noise one in 15. Nine of twelve then
    // come by chance about once in a million looks. A tenfold rise falls short of that in one series of four, but
    // hardly of the second look.
    const auto soon = noise_jump_in(tracker, step_window, 9);
    return soon ? soon : noise_jump_in(tracker, 2 * step_window, 14);
}

} // namespace regress::stats
