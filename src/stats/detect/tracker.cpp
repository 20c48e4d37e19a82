#include "stats/detect/tracker.h"

#include "stats/robust.h"

namespace regress::stats {

void Tracker::Point::set_inflation(double inflation) {
    inflation_256ths = static_cast<std::uint16_t>(std::clamp(256 * inflation + 0.5, 256.0, 65535.0));
}

/// A Huber mean in which inflated runs count for less.
Tracker::Mean Tracker::mean_of(std::size_t first, std::size_t end, double scale) const {
    const auto points = std::span(points_).subspan(first, end - first);
    const double calmest = std::ranges::min(points, {}, &Point::inflation_256ths).inflation();
    std::vector<double> calm;
    calm.reserve(points.size());
    Mean mean;
    for (const auto& point : points) {
        mean.runs += 1 / square(point.inflation());
        if (point.inflation() <= 2 * calmest) {
            calm.push_back(point.value);
        }
    }
    mean.value = huber_mean(calm, scale * calmest);
    return mean;
}

std::size_t Tracker::index_of(Turn turn) const {
    auto index = points_.size();
    while (index > 0 && turn_of(index - 1) >= turn) {
        --index;
    }
    return index;
}

std::vector<double> Tracker::deviations(std::size_t first, std::size_t end) const {
    std::vector<double> result(end - first);
    auto level = levels_.rbegin();
    for (auto i = end; i-- > first;) {
        while (level->start > i) {
            ++level;
        }
        result[i - first] = points_[i].value - level->value;
    }
    return result;
}

std::vector<double> Tracker::residuals(std::size_t first, std::size_t end) const {
    auto result = deviations(first, end);
    for (auto i = first; i < end; ++i) {
        result[i - first] /= points_[i].inflation();
    }
    return result;
}

void Tracker::forget_oldest() {
    constexpr std::size_t at_once = 8; // so that the points are seldom moved
    points_.erase(points_.begin(), points_.begin() + at_once);
    for (auto* index : {&noise_start_, &settled_, &next_refit_}) {
        *index -= std::min(*index, at_once);
    }
    for (auto& level : levels_) {
        level.start -= std::min<std::uint32_t>(level.start, at_once);
    }
    while (levels_.size() > 1 && levels_[1].start == 0) {
        levels_.erase(levels_.begin());
    }
}

void Tracker::observe(Turn turn, double value, double inflation, double floor, const NoisePrior& prior) {
    if (points_.size() == result_memory) {
        forget_oldest();
    } else if (points_.size() == points_.capacity()) {
        points_.reserve(std::min(result_memory, 2 * points_.size() + 8));
    }
    last_turn_ = turn;
    ++results_;
    points_.push_back({static_cast<float>(value), static_cast<std::uint16_t>(turn.value())});
    points_.back().set_inflation(inflation);
    const bool finer = floor < floor_ / 2;
    floor_ = floor;
    if (points_.size() >= next_refit_ || finer) {
        refit(prior);
    }
}

void Tracker::trust_last(std::size_t count, double inflation) {
    for (auto& point : std::span(points_).last(std::min(count, points_.size()))) {
        point.set_inflation(std::min(inflation, point.inflation()));
    }
}

double Tracker::level_at(Turn turn) const {
    const auto level = std::find_if(levels_.rbegin(), levels_.rend() - 1,
                                    [&](const Level& one) { return turn_of(one.start) <= turn; });
    return level->value;
}

void Tracker::cut(Turn turn, const NoisePrior& prior) {
    if (const auto index = index_of(turn); index > level_start() && index < points_.size()) {
        const auto first = std::max(level_start(), index - std::min(index, level_memory));
        levels_.back().value = static_cast<float>(mean_of(first, index, noise_.scale).value);
        levels_.push_back({static_cast<std::uint32_t>(index)});
        refit(prior);
    }
}

void Tracker::join_levels(const NoisePrior& prior) {
    const auto are_alike = [&](const Level& one, const Level& next) {
        return std::abs(next.value - one.value) < std::max(min_effect_, 2 * noise_.scale);
    };
    levels_.erase(std::unique(levels_.begin(), levels_.end(), are_alike), levels_.end());
    refit(prior);
}

void Tracker::forget_noise(Turn turn, const NoisePrior& prior) {
    noise_start_ = index_of(turn);
    refit(prior);
}

void Tracker::amend(const std::function<void(Turn turn, Point&)>& correct, const NoisePrior& prior) {
    if (points_.empty()) {
        return;
    }
    for (std::size_t i = 0; i < points_.size(); ++i) {
        correct(turn_of(i), points_[i]);
    }
    for (std::size_t i = 0; i + 1 < levels_.size(); ++i) {
        levels_[i].value = static_cast<float>(mean_of(levels_[i].start, levels_[i + 1].start, noise_.scale).value);
    }
    refit(prior);
}

/// A step that was never found would pass for noise, and hide the next. It leaves all but one of the differences
/// between neighbours alone, so those bound the noise.
double Tracker::noise_ceiling() const {
    std::vector<double> moves;
    // Enough to measure by, and few enough to be today's noise.
    constexpr std::size_t recent = 20;
    const auto end = points_.size();
    for (auto i = std::max(noise_start_, end - std::min(end, recent)) + 1; i < end; ++i) {
        moves.push_back(std::abs(points_[i].value - points_[i - 1].value) /
                        std::max(points_[i].inflation(), points_[i - 1].inflation()));
    }
    if (moves.size() < 4) {
        return INFINITY;
    }
    // The smaller four fifths of normal differences are on average this many standard deviations.
    constexpr double trimmed_mean = 0.79;
    const auto kept = moves.size() * 4 / 5;
    std::ranges::nth_element(moves, moves.begin() + static_cast<std::ptrdiff_t>(kept));
    // The margin is for a little autocorrelation, and for the error of so few.
    return mean(std::span(moves).first(kept)) / trimmed_mean * (1.05 + 1.2 / std::sqrt(real(moves.size())));
}

void Tracker::refit(const NoisePrior& prior) {
    const std::size_t count = points_.size();
    const std::size_t length = count - level_start();
    // A young level cannot wait for its runs to settle; it leaves out the newer half.
    settled_ = count - std::min(settling_results, length / 2);
    const auto first = std::max(level_start(), settled_ - std::min(settled_, level_memory));
    const bool young = length <= settling_results && level_start() > 0;
    levels_.back().value = static_cast<float>(
        mean_of(first, young ? count : settled_, noise_.scale > 0 ? noise_.scale : prior.scale).value);
    noise_ = fit_noise(residuals(std::min(noise_start_, settled_), settled_), levels_.size(), floor_, prior,
                       noise_ceiling());
    next_refit_ = count + 1 + std::min<std::size_t>(length / 8, 7);
}

} // namespace regress::stats
