#include "stats/watch/tracker.h"

#include <numeric>

namespace regress::stats {
namespace {

// Old nights are forgotten, since real noise changes over months.
constexpr std::size_t level_memory = 48;
constexpr std::size_t noise_memory = 128;

// The suite's noise shape counts as this many of a benchmark's own residuals.
constexpr double shape_weight = 20;

// Scales differ tenfold within a suite, so the suite's scale is worth only one residual.
constexpr double scale_weight = 1;

constexpr std::size_t old_levels = 9;
constexpr std::size_t new_levels = 17;

/// Evenly spaced candidate levels and their weights.
template <std::size_t size>
struct Levels {
    std::array<double, size> at{};
    std::array<double, size> weight{};

    Levels(double middle, double step) {
        for (std::size_t i = 0; i < size; ++i) {
            at[i] = middle + (real(i) - real(size / 2)) * step;
        }
    }
    void update(const Tracker::Point& point, double scale, const NoiseDensity& density) {
        const double inverse = 1 / (scale * point.inflation);
        for (std::size_t i = 0; i < size; ++i) {
            weight[i] *= density((point.value - at[i]) * inverse);
        }
    }
    [[nodiscard]] double total() const { return std::accumulate(weight.begin(), weight.end(), 0.0); }
    [[nodiscard]] double mean() const {
        return std::inner_product(at.begin(), at.end(), weight.begin(), 0.0) / total();
    }
};

} // namespace

std::vector<double> Tracker::values(std::size_t first, std::size_t end) const {
    std::vector<double> result(end - first);
    for (std::size_t i = first; i < end; ++i) {
        result[i - first] = points_[i].value;
    }
    return result;
}

/// A Huber mean in which wild nights count for less.
Tracker::Level Tracker::level_of(std::size_t first, std::size_t end, double scale) const {
    const auto points = std::span(points_).subspan(first, end - first);
    const double calmest = std::ranges::min(points, {}, &Point::inflation).inflation;
    std::vector<double> calm;
    calm.reserve(points.size());
    Level level;
    for (const auto& point : points) {
        level.nights += 1 / square(point.inflation);
        if (point.inflation <= 2 * calmest) {
            calm.push_back(point.value);
        }
    }
    level.value = huber_mean(calm, scale * calmest);
    return level;
}

/// The reciprocal Bayes factor of a step against a second mode that has not shown before. One benchmark in five
/// has one, of any share and seldom far away; n nights in one mode and then k in the other have probability
/// n! k! / (n + k + 1)!.
double Tracker::unseen_mode(std::size_t split, const Onset& step) const {
    constexpr double mode_prior = 0.2;
    constexpr double far_mode = 0.2;
    const double seen = real(std::max(noise_count_, std::min(split - level_start_, noise_memory)));
    double reciprocal = mode_prior / (1 + square(step.size / far_mode)) / (seen + 1);
    for (unsigned k = 1; k <= step.nights; ++k) {
        reciprocal *= k / (seen + 1 + k);
    }
    return reciprocal;
}

Tracker::Baseline Tracker::weigh_baseline(std::size_t first, double scale) const {
    constexpr double spacing = 0.7; // in standard errors
    constexpr std::size_t short_baseline = 8;
    const std::size_t count = points_.size();
    const bool is_short = first - level_start_ <= short_baseline;
    Baseline baseline;
    const auto add_grid = [&](const Level& centre) {
        const double step = spacing * 1.1 * scale * std::sqrt((1 + rho_) / (1 - rho_) / centre.nights);
        Levels<old_levels> grid(centre.value, step);
        for (std::size_t i = 0; i < old_levels; ++i) {
            grid.weight[i] = is_short ? step : std::exp(-0.5 * square(spacing * (real(i) - (old_levels - 1) / 2.0)));
        }
        for (auto i = is_short ? level_start_ : first; i <= count; ++i) {
            if (const double mass = grid.total(); i >= first && mass > baseline.mass[i - first]) {
                baseline.mass[i - first] = mass;
                baseline.level[i - first] = grid.mean();
            }
            if (i < count) {
                grid.update(points_[i], scale, *density_);
            }
        }
    };
    const auto base = level_of(std::max(level_start_, first - std::min(first, level_memory)), first, scale);
    baseline.nights = base.nights;
    add_grid(base);
    // A long baseline is summed up by a normal posterior. A short one may itself be the odd part, so its points
    // are weighed one by one, also against the levels of the nights after it.
    if (is_short) {
        add_grid(level_of(level_start_, count, scale));
        add_grid(level_of(level_start_, (first + count + 1) / 2, scale));
        add_grid(level_of(first, count, scale));
    }
    return baseline;
}

std::size_t Tracker::index_of(std::size_t night) const {
    auto index = points_.size();
    while (index > 0 && points_[index - 1].night >= night) {
        --index;
    }
    return index;
}

void Tracker::observe(std::size_t night, double value, double inflation, double floor, const NoisePrior& prior) {
    points_.push_back({static_cast<std::uint32_t>(night), static_cast<float>(value), static_cast<float>(inflation)});
    const bool finer = floor < floor_ / 2;
    floor_ = floor;
    if (points_.size() >= next_refit_ || finer) {
        refit(prior);
    }
}

void Tracker::cut(std::size_t night, const NoisePrior& prior) {
    const auto index = index_of(night);
    if (index > level_start_ && index < points_.size()) {
        const auto first = std::max(level_start_, index - std::min(index, level_memory));
        const double old_level = level_of(first, index, scale_).value;
        for (auto i = first; i < index; ++i) {
            points_[i].residual = static_cast<float>((points_[i].value - old_level) / points_[i].inflation);
        }
        level_start_ = index;
        notable_ = false;
        refit(prior);
    }
}

void Tracker::forget_noise(std::size_t night, const NoisePrior& prior) {
    noise_start_ = index_of(night);
    notable_ = false;
    refit(prior);
}

std::vector<double> Tracker::settled_residuals() const {
    std::vector<double> residuals;
    residuals.reserve(noise_memory);
    for (auto i = std::max(noise_start_, settled_ - std::min(settled_, noise_memory)); i < settled_; ++i) {
        residuals.push_back(points_[i].residual);
    }
    return residuals;
}

void Tracker::refit(const NoisePrior& prior) {
    const std::size_t count = points_.size();
    const std::size_t length = count - level_start_;
    // A young level cannot wait for its nights to settle; it leaves out the newer half.
    settled_ = count - std::min(settling_nights, length / 2);
    const auto first = std::max(level_start_, settled_ - std::min(settled_, level_memory));
    const bool young = length <= settling_nights && level_start_ > 0;
    level_ = level_of(first, young ? count : settled_, scale_ > 0 ? scale_ : prior.scale).value;
    for (auto i = first; i < settled_; ++i) {
        points_[i].residual = static_cast<float>((points_[i].value - level_) / points_[i].inflation);
    }
    const auto residuals = settled_residuals();
    noise_count_ = residuals.empty() ? 0 : residuals.size() - 1;
    const double freedom = real(noise_count_);
    const double own =
        std::max(floor_, noise_count_ == 0 ? 1 : clipped_rms(residuals) * std::sqrt((freedom + 1) / freedom));
    // The mean of logarithms keeps a quiet benchmark quiet in a noisy suite.
    scale_ = std::max(floor_, own * std::pow(prior.scale / own, scale_weight / (scale_weight + freedom)));
    rho_ = prior.correlation.expected(lag_one_correlation(residuals, scale_), residuals.size());
    density_.reset();
    next_refit_ = count + 1 + std::min<std::size_t>(length / 8, 7);
}

bool Tracker::looks_ordinary(std::size_t first, double ordinary_z) const {
    // One spike is worth a look on its own night, but is soon diluted.
    const double clip = 1.25 * ordinary_z;
    const double inverse = 1 / scale_;
    double sum = 0;
    double count = 0;
    bool ordinary = true;
    for (auto i = points_.size(); i-- > first;) {
        sum += std::min(std::max((points_[i].value - level_) * inverse / points_[i].inflation, -clip), clip);
        count += 1;
        ordinary &= square(sum) < square(ordinary_z) * count;
    }
    return ordinary;
}

void Tracker::weigh(std::size_t tonight, const NoisePrior& prior) {
    const std::size_t count = points_.size();
    const auto first = std::max(level_start_ + 1, index_of(tonight + 1 - std::min(tonight + 1, onset_window)));
    // While the level rests mostly on nights in the window, a step among them would drag it along unseen.
    const bool level_is_firm = 2 * first >= level_start_ + settled_ + 2 || count <= level_start_ + 3;
    notable_ = first < count && !(level_is_firm && looks_ordinary(first, prior.ordinary_z));
    if (!notable_) {
        return;
    }
    if (!density_) {
        auto residuals = settled_residuals();
        for (double& residual : residuals) {
            residual /= scale_;
        }
        density_ = std::make_unique<NoiseDensity>(prior.shape.updated(residuals, shape_weight));
        // Steps are judged on three or four nights, of which the first is all news. Such a stretch loses to
        // autocorrelation about what a long one loses to half of it.
        density_->temper(rho_ / 2);
    }
    if (!onsets_) {
        onsets_ = std::make_unique<Onsets>();
    }
    // A scale from few residuals may be too small by chance, unless it is the floor that holds it up.
    const double scale = scale_ * std::sqrt(1 + 6 / (real(noise_count_) + 2));
    const double dependence = (1 + rho_) / (1 - rho_);

    const auto base = weigh_baseline(first, scale);
    const double no_step = base.mass[count - first];

    onsets_->fill({});
    const double smallest = std::max(2 * scale, min_effect_);
    std::optional<Levels<new_levels>> new_level;
    double step = 0;
    double worth = 0;
    double best = 1;
    double discount = 1;
    for (auto i = count; i-- > first;) {
        const auto after = count - i;
        worth += 1 / square(points_[i].inflation);
        // The grid is centred anew as nights are added, and made finer as they pin the level down.
        if (const double fitting = 0.45 * scale * std::sqrt(dependence / worth); after <= 3 || fitting < 0.7 * step) {
            step = fitting;
            new_level.emplace(level_of(i, count, scale).value, step);
            new_level->weight.fill(1);
            for (auto j = i + 1; j < count; ++j) {
                new_level->update(points_[j], scale, *density_);
            }
        }
        new_level->update(points_[i], scale, *density_);
        const double before = base.level[i - first];
        const double size = new_level->mean() - before;
        const double error = 1.1 * scale * std::sqrt(dependence * (1 / worth + 1 / (base.nights + real(i - first))));
        const Onset onset{base.mass[i - first] / no_step * new_level->total() * step * size_density(size, smallest),
                          before, size, error, static_cast<unsigned>(after)};
        if (onset.bayes > best) {
            best = onset.bayes;
            discount = 1 / (1 + best * unseen_mode(i, onset));
        }
        // The onset may be any night since the last result.
        for (std::size_t night = points_[i].night; night > points_[i - 1].night && tonight - night < onset_window;
             --night) {
            (*onsets_)[tonight - night] = onset;
        }
    }
    // A rival explanation lowers the odds of a step, and leaves its place as sharp as it was.
    for (auto& onset : *onsets_) {
        onset.bayes *= discount;
    }
}

} // namespace regress::stats
