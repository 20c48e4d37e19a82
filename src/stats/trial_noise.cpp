#include "stats/trial_noise.h"

#include "stats/distributions.h"
#include "stats/robust.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace regress::stats {
namespace {

// Keeps logarithms finite, and stops the quietest benchmarks, whose noise matters to nobody, from setting the trend.
constexpr double least_deviation = 1e-3;
constexpr double least_wander = 2e-4;

// In real suites with repeats, the variances are spread as widely as with one to two degrees of freedom.
constexpr double usual_degrees = 1.5;
constexpr double most_degrees = 20;

// A suite whose typical benchmark differs by more than this, and by many times its own wander, was really changed.
// Taking that for noise would hide even a doubling.
constexpr double widest_unrepeated = 0.05;
constexpr double widest_wanders = 5;

double covariate(std::optional<double> wander, double fallback) {
    return wander ? std::log(*wander + least_wander) : fallback;
}

/// The degrees of freedom at which the logarithm of a chi-square variable has this variance.
double degrees_for(double log_variance) {
    double low = 1;
    double high = most_degrees;
    for (int round = 0; round < 24; ++round) {
        const double middle = (low + high) / 2;
        (trigamma(middle / 2) > log_variance ? low : high) = middle;
    }
    return low;
}

double log_bias(double degrees) {
    return digamma(degrees / 2) - std::log(degrees / 2);
}

/// The standard error of a normal sample's 99th percentile is three times that of its median.
double breadth(const TrialEvidence& one) {
    return one.is_tail ? 3 : 1;
}

/// The prior for a benchmark with no suite to learn from.
Variance default_variance(const TrialEvidence& one) {
    // Processes typically differ by a percent or two, and by at least as much as one process wanders.
    const double typical = 0.015 * breadth(one);
    constexpr double degrees = 3;
    return {square(typical) + square(one.wander.value_or(typical)), degrees};
}

/// The degrees of freedom of single differences, in units of their median size. The usual ones are likeliest, until a
/// suite shows that its benchmarks are more alike. The answer has the far tail of the posterior's mixture of tails.
double degrees_of_differences(std::span<const double> sizes) {
    constexpr std::array<double, 6> choices{usual_degrees, 2, 3, 5, 8, 15};
    // As `change_probabilities` has it, some differences are real, and of any size.
    constexpr double changed_share = 0.05;
    constexpr double changed_scale = 10;
    constexpr double far = 12;
    const auto density_of = [](double degrees) {
        const double quartile = student_quantile(0.75, degrees);
        const double peak = quartile * std::tgamma((degrees + 1) / 2) / std::tgamma(degrees / 2) /
                            std::sqrt(degrees * std::numbers::pi);
        return [=](double size) { return peak * std::pow(1 + square(size * quartile) / degrees, -(degrees + 1) / 2); };
    };
    const auto changed = density_of(1);
    const auto tail = [](double degrees) { return student_two_sided(far * student_quantile(0.75, degrees), degrees); };
    std::vector<double> logs;
    for (const double degrees : choices) {
        auto& sum = logs.emplace_back(degrees == usual_degrees ? 0 : -std::log(real(choices.size() - 1)));
        const auto unchanged = density_of(degrees);
        for (const double size : sizes) {
            sum += std::log(std::lerp(unchanged(size), changed(size / changed_scale) / changed_scale, changed_share));
        }
    }
    double weights = 0;
    double mixed = 0;
    for (std::size_t i = 0; i < choices.size(); ++i) {
        const double weight = std::exp(logs[i] - std::ranges::max(logs));
        weights += weight;
        mixed += weight * tail(choices[i]);
    }
    double low = usual_degrees;
    double high = choices.back();
    for (int round = 0; round < 12; ++round) {
        const double middle = (low + high) / 2;
        (tail(middle) > mixed / weights ? low : high) = middle;
    }
    return low;
}

struct Trend {
    double centre = 0;
    double level = 0;
    double slope = 0;
    [[nodiscard]] double at(double x) const { return level + slope * (x - centre); }
};

Trend fit_trend(std::span<const double> xs, std::span<const double> ys) {
    // A standard deviation about proportional to the wander is assumed until a few benchmarks say otherwise.
    constexpr double prior_slope = 1.4;
    constexpr double prior_weight = 5;
    Trend trend{mean(xs), mean(ys)};
    double products = prior_weight * prior_slope;
    double squares = prior_weight;
    for (std::size_t i = 0; i < xs.size(); ++i) {
        products += (xs[i] - trend.centre) * (ys[i] - trend.level);
        squares += square(xs[i] - trend.centre);
    }
    trend.slope = std::clamp(products / squares, 0.0, 2.0);
    return trend;
}

} // namespace

Variance pooled(const Variance& first, const Variance& second) {
    const double degrees = first.degrees + second.degrees;
    return {degrees > 0 ? (first.value * first.degrees + second.value * second.degrees) / degrees : 0, degrees};
}

std::vector<Variance> prior_variances(std::span<const TrialEvidence> suite) {
    const auto repeated = static_cast<std::size_t>(
        std::ranges::count_if(suite, [](const TrialEvidence& one) { return one.own.degrees > 0; }));
    const bool from_repeats = repeated >= least_for_prior;
    std::vector<Variance> priors;
    if (suite.size() < least_for_prior) {
        for (const auto& one : suite) {
            priors.push_back(default_variance(one));
            // Beside a benchmark's own repeats, a guess should count for little.
            priors.back().degrees = one.own.degrees > 0 ? 1 / one.own.degrees : priors.back().degrees;
        }
        return priors;
    }
    std::vector<double> xs;
    for (const auto& one : suite) {
        if (one.wander) {
            xs.push_back(covariate(one.wander, 0));
        }
    }
    const double fallback = median(std::exchange(xs, {}));
    std::vector<double> ys;
    double sampling = 0;
    for (const auto& one : suite) {
        const Variance seen = from_repeats ? one.own : Variance{square(one.difference) / 2, 1};
        if (seen.degrees > 0 && !one.has_changed) {
            xs.push_back(covariate(one.wander, fallback));
            ys.push_back(std::log(seen.value + square(from_repeats ? least_deviation : least_deviation / 10)) -
                         log_bias(seen.degrees));
            sampling += trigamma(seen.degrees / 2);
        }
    }
    const Trend trend = fit_trend(xs, ys);
    for (std::size_t i = 0; i < ys.size(); ++i) {
        ys[i] -= trend.at(xs[i]);
    }
    std::vector<double> sizes(ys.size());
    std::ranges::transform(ys, sizes.begin(), [middle = median(ys)](double y) { return std::exp((y - middle) / 2); });
    const double degrees =
        from_repeats ? degrees_for(variance(ys) - sampling / real(ys.size())) : degrees_of_differences(sizes);
    // Some differences are real changes, so they are matched by their median and not by their mean.
    const double offset =
        from_repeats ? log_bias(degrees) : median(ys) + log_bias(1) - 2 * std::log(student_quantile(0.75, degrees));
    for (const auto& one : suite) {
        const double fitted = std::exp(trend.at(covariate(one.wander, fallback)) + offset);
        const double most = square(widest_unrepeated * breadth(one)) + square(widest_wanders * one.wander.value_or(0));
        priors.push_back({from_repeats ? fitted : std::min(fitted, most), degrees});
    }
    return priors;
}

} // namespace regress::stats
