#include "stats/detect/tracker.h"

#include "stats/robust.h"

#include <numeric>

namespace regress::stats {
namespace {

constexpr std::size_t old_levels = 9;
constexpr std::size_t new_levels = 17;

/// Evenly spaced candidate levels and their weights.
template <std::size_t size>
struct Grid {
    std::array<double, size> at{};
    std::array<double, size> weight{};

    Grid(double middle, double step) {
        for (std::size_t i = 0; i < size; ++i) {
            at[i] = middle + (real(i) - real(size / 2)) * step;
        }
    }
    void update(const Tracker::Point& point, double scale, const NoiseDensity& density) {
        const double inverse = 1 / (scale * point.inflation());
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

/// The reciprocal Bayes factor of a step against a second mode that has not shown before. One benchmark in five
/// has one, of any share and seldom far away; n runs in one mode and then k in the other have probability
/// n! k! / (n + k + 1)!.
double Tracker::unseen_mode(std::size_t split, double size) const {
    constexpr double mode_prior = 0.2;
    constexpr double far_mode = 0.2;
    const double seen = real(std::max(noise_.degrees, split - level_start()));
    double reciprocal = mode_prior / (1 + square(size / far_mode)) / (seen + 1);
    for (std::size_t k = 1; k <= points_.size() - split; ++k) {
        reciprocal *= real(k) / (seen + 1 + real(k));
    }
    return reciprocal;
}

/// The same evidence with no model of the noise, whose shape may have changed. If the k results from `split` on all lie
/// half a step beyond the m before, that is one of (m + k)! / (m! k!) orders.
double Tracker::rank_evidence(std::size_t split, double size) const {
    const auto along = [&](const Point& point) { return point.value / size; };
    const auto after = std::span(points_).subspan(split);
    const double nearest = along(std::ranges::min(after, {}, along));
    double orders = 1;
    for (std::size_t m = 1;
         m <= std::min(step_window, split - level_start()) && along(points_[split - m]) < nearest - 0.5; ++m) {
        orders *= real(m + after.size()) / real(m);
    }
    // Runs of values are common in real noise, so this counts fully only for a step too large to risk losing.
    constexpr double large_step = 0.2;
    // Results that only happen to be in order seldom leave so wide a gap.
    constexpr double gap_rarity = 3;
    // Fewer results than this, on either side, are no level. The first few of a pool often fall in order.
    if (std::min(split, after.size()) < patient_results) {
        return 0;
    }
    return gap_rarity * (orders - 1) * std::min(1.0, square(size / large_step));
}

Tracker::Baseline Tracker::weigh_baseline(std::size_t first, double scale, const NoiseDensity& density) const {
    constexpr double spacing = 0.7; // in standard errors
    constexpr std::size_t short_baseline = 8;
    const std::size_t count = points_.size();
    const bool is_short = first - level_start() <= short_baseline;
    Baseline baseline;
    const auto add_grid = [&](const Mean& centre) {
        const double step = spacing * 1.1 * scale * std::sqrt(noise_.dependence() / centre.runs);
        Grid<old_levels> grid(centre.value, step);
        for (std::size_t i = 0; i < old_levels; ++i) {
            grid.weight[i] = is_short ? step : std::exp(-0.5 * square(spacing * (real(i) - (old_levels - 1) / 2.0)));
        }
        for (auto i = is_short ? level_start() : first; i <= count; ++i) {
            if (const double mass = grid.total(); i >= first && mass > baseline.mass[i - first]) {
                baseline.mass[i - first] = mass;
                baseline.level[i - first] = grid.mean();
            }
            if (i < count) {
                grid.update(points_[i], scale, density);
            }
        }
    };
    const auto base = mean_of(std::max(level_start(), first - std::min(first, level_memory)), first, scale);
    add_grid(base);
    // A long baseline is summed up by a normal posterior. A short one may itself be the odd part, so its points
    // are weighed one by one, also against the levels of the runs after it.
    if (is_short) {
        add_grid(mean_of(level_start(), count, scale));
        add_grid(mean_of(level_start(), (first + count + 1) / 2, scale));
        add_grid(mean_of(first, count, scale));
    }
    return baseline;
}

bool Tracker::looks_ordinary(std::size_t first, double ordinary_z) const {
    // One spike is worth a look on its own run, but is soon diluted.
    const double clip = 1.25 * ordinary_z;
    const double inverse = 1 / noise_.scale;
    double sum = 0;
    double count = 0;
    bool ordinary = true;
    for (auto i = points_.size(); i-- > first;) {
        sum += std::clamp((points_[i].value - level()) * inverse / points_[i].inflation(), -clip, clip);
        count += 1;
        ordinary &= square(sum) < square(ordinary_z) * count;
    }
    return ordinary;
}

std::unique_ptr<Steps> Tracker::weigh(double ordinary_z, const NoisePrior& prior) const {
    const std::size_t count = points_.size();
    const auto first = std::max(level_start() + 1, count - std::min(count, step_window));
    // While the level rests mostly on runs in the window, a step among them would drag it along unseen.
    const bool level_is_firm = 2 * first >= level_start() + settled_ + 2 || count <= level_start() + 3;
    if (first >= count || (level_is_firm && looks_ordinary(first, ordinary_z))) {
        return nullptr;
    }
    auto density = shape_of(residuals(std::min(noise_start_, settled_), settled_), noise_.scale, prior);
    // Steps are judged on three or four runs, of which the first is all news. Such a stretch loses to
    // autocorrelation about what a long one loses to half of it.
    density.temper(noise_.rho * 0.5);
    const double scale = noise_.cautious_scale();
    const auto base = weigh_baseline(first, scale, density);

    auto steps = std::make_unique<Steps>();
    const double smallest = std::max(2 * scale, min_effect_);
    std::optional<Grid<new_levels>> grid;
    double spacing = 0;
    double worth = 0;
    StepEvidence best;
    std::size_t best_split = 0;
    for (auto i = count; i-- > first;) {
        const auto after = count - i;
        worth += 1 / square(points_[i].inflation());
        // The grid is centred anew as runs are added, and made finer as they pin the level down.
        if (const double fitting = 0.45 * scale * std::sqrt(noise_.dependence() / worth);
            !grid || after <= 3 || fitting < 0.7 * spacing) {
            spacing = fitting;
            grid.emplace(mean_of(i, count, scale).value, spacing).weight.fill(1);
            for (auto j = i + 1; j < count; ++j) {
                grid->update(points_[j], scale, density);
            }
        }
        grid->update(points_[i], scale, density);
        const double before = base.level[i - first];
        const double size = grid->mean() - before;
        const auto& step =
            (*steps)[after - 1] = {std::max(1e-30, base.mass[i - first] / base.mass[count - first] * grid->total() *
                                                       spacing * size_density(size, smallest)),
                                   before, size};
        if (step.bayes > best.bayes) {
            best = step;
            best_split = i;
        }
    }
    // A scale from a few residuals may be far too small, so with four of them only half of the evidence counts.
    const double doubt = std::pow(std::max(1.0, best.bayes), -1 / (1 + (square(real(noise_.degrees)) + 1) / 16));
    // A rival explanation lowers the odds of a step, and leaves its place as sharp as it was.
    const double discount = doubt / (1 + doubt * best.bayes * unseen_mode(best_split, best.size));
    for (auto i = first; i < count; ++i) {
        auto& step = (*steps)[count - 1 - i];
        step.bayes = std::max(step.bayes * discount, rank_evidence(i, step.size));
    }
    return steps;
}

} // namespace regress::stats
