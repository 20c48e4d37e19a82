#include "stats/step_model.h"

#include "stats/distributions.h"
#include "stats/robust.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <algorithm>
#include <numbers>

namespace regress::stats {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// On a shared machine, about one run in fifteen is disturbed by something else.
constexpr double spike_share = 0.07;

// A change worth chasing is typically a few times the noise; that guess is worth two runs.
constexpr double prior_degrees = 2;
constexpr double prior_noise_share = 0.4;

// Builds of innocent commits differ a little too, so no noise is taken to be below this share of the change.
constexpr double least_noise_share = 0.08;

// One machine in four drifts, by up to about a standard deviation in five runs, and at a rate that itself changes.
constexpr double drift_share = 0.25;
constexpr double drift_rate = 0.15;
constexpr double drift_bend = 0.05;
constexpr std::size_t runs_per_bend = 30;
constexpr std::size_t most_bends = 6;

// Nodes may be far apart, in units of one run's noise.
constexpr double node_spread = 30;

class Model {
public:
    Model(std::span<const RunValue> runs, std::span<const std::size_t> cuts, double size, bool drifts)
        : levels_(static_cast<Index>(cuts.size()) + 1), count_(static_cast<Index>(runs.size())), size_(size),
          values_(count_), spike_(count_) {
        const auto latest = std::ranges::max(runs, {}, &RunValue::time).time;
        const auto nodes = static_cast<Index>(std::ranges::max(runs, {}, &RunValue::node).node);
        const auto ramps = drifts ? static_cast<Index>(1 + std::min(most_bends, latest / runs_per_bend)) : 0;
        design_ = MatrixXd::Zero(levels_ + nodes + ramps, count_);
        for (Index i = 0; i < count_; ++i) {
            const auto& run = runs[static_cast<std::size_t>(i)];
            values_[i] = run.value - runs[0].value;
            segments_.push_back(std::ranges::upper_bound(cuts, run.position) - cuts.begin());
            design_(segments_.back(), i) = 1;
            // Scaling a column by its prior's spread gives every such coefficient the same prior.
            if (run.node > 0) {
                design_(levels_ + static_cast<Index>(run.node) - 1, i) = node_spread;
            }
            for (Index ramp = 0; ramp < ramps; ++ramp) {
                const double knot = real(latest) * (1 - static_cast<double>(ramp) / static_cast<double>(ramps));
                design_(levels_ + nodes + ramp, i) =
                    (ramp == 0 ? drift_rate : drift_bend) * std::min(0.0, real(run.time) - knot);
            }
        }
        origin_ = runs[0].value;
        const std::vector<double> all(values_.begin(), values_.end());
        const double centre = median(all);
        const double width = std::max(4 * size, 2 * mad(all, centre));
        spike_ = (spike_share / (1 - spike_share) / (std::numbers::pi * width)) /
                 (1 + ((values_.array() - centre) / width).square());
        kept_ = VectorXd::Ones(count_);
        if (nodes == 0) {
            drop_plain_spikes();
        }
    }

    StepFit solve() {
        double neighbours = 0;
        for (Index round = 0; round <= count_; ++round) {
            refit();
            const VectorXd ratios = flip_ratios();
            neighbours = ratios.array().min(1).log1p().sum();
            Index best = 0;
            if (ratios.maxCoeff(&best) <= 1 || round == count_) {
                break;
            }
            kept_[best] = 1 - kept_[best];
        }
        const double free = kept_.sum() - static_cast<double>(levels_);
        const double spikes = ((1 - kept_.array()) * spike_.array().log()).sum();
        StepFit fit{.log_evidence =
                        neighbours + spikes -
                        0.5 * (free * std::log(std::numbers::pi) + log_determinant_ + degrees_ * std::log(squares_)) +
                        log_gamma(degrees_ / 2),
                    .deviation = std::sqrt(squares_ / degrees_),
                    .degrees = degrees_};
        const auto error = [&](Index a, Index b) {
            return fit.deviation * std::sqrt(std::max(0.0, inverse_(a, a) + inverse_(b, b) - 2 * inverse_(a, b)));
        };
        for (Index level = 0; level < levels_; ++level) {
            fit.levels.push_back(origin_ + coefficients_[level]);
            if (level > 0) {
                fit.step_errors.push_back(error(level - 1, level));
            }
        }
        fit.total_error = error(0, levels_ - 1);
        return fit;
    }

private:
    /// Several spikes would hide each other from a search that drops one at a time.
    void drop_plain_spikes() {
        std::vector<std::vector<double>> groups(static_cast<std::size_t>(levels_));
        const auto group_of = [&](Index i) { return static_cast<std::size_t>(segments_[static_cast<std::size_t>(i)]); };
        for (Index i = 0; i < count_; ++i) {
            groups[group_of(i)].push_back(values_[i]);
        }
        std::vector<double> centres(groups.size());
        std::ranges::transform(groups, centres.begin(), [](const std::vector<double>& group) {
            return quantile(group,
                            0.5 - 0.5 * real(1 - group.size() % 2) / real(std::max<std::size_t>(2, group.size()) - 1));
        });
        std::vector<double> residuals;
        for (Index i = 0; i < count_; ++i) {
            residuals.push_back(values_[i] - centres[group_of(i)]);
        }
        const double limit = 4 * std::max(mad(residuals, 0), prior_noise_share * size_ / 2);
        for (Index i = 0; i < count_; ++i) {
            kept_[i] = std::abs(residuals[static_cast<std::size_t>(i)]) > limit ? 0 : 1;
        }
    }

    void refit() {
        const MatrixXd weighted = design_ * kept_.asDiagonal();
        MatrixXd precision = weighted.lazyProduct(design_.transpose());
        precision.diagonal().tail(design_.rows() - levels_).array() += 1;
        const Eigen::LLT<MatrixXd> factor(precision);
        inverse_ = factor.solve(MatrixXd::Identity(precision.rows(), precision.rows()));
        log_determinant_ = 2 * factor.matrixLLT().diagonal().array().log().sum();
        coefficients_ = inverse_.lazyProduct(weighted.lazyProduct(values_).eval());
        residuals_ = values_ - design_.transpose().lazyProduct(coefficients_);
        degrees_ = prior_degrees + kept_.sum() - static_cast<double>(levels_);
        squares_ = prior_degrees * square(prior_noise_share * size_) +
                   static_cast<double>(count_) * square(least_noise_share * size_) + kept_.dot(residuals_.cwiseAbs2()) +
                   coefficients_.tail(design_.rows() - levels_).squaredNorm();
    }

    /// For each run, how many times the evidence would grow if it changed sides between spike and ordinary.
    [[nodiscard]] VectorXd flip_ratios() const {
        const VectorXd leverages = inverse_.lazyProduct(design_).cwiseProduct(design_).colwise().sum();
        const auto constant = [](double degrees) {
            return std::exp(log_gamma((degrees + 1) / 2) - log_gamma(degrees / 2)) / std::sqrt(std::numbers::pi);
        };
        const double kept_constant = constant(degrees_ - 1);
        const double dropped_constant = constant(degrees_);
        VectorXd ratios = VectorXd::Zero(count_);
        for (Index i = 0; i < count_; ++i) {
            if (kept_[i] == 0) {
                const double spread = squares_ * (1 + leverages[i]);
                ratios[i] = dropped_constant / std::sqrt(spread) *
                            std::pow(1 + square(residuals_[i]) / spread, -(degrees_ + 1) / 2) / spike_[i];
            } else if (leverages[i] < 1 - 1e-6) {
                const double without =
                    std::max(squares_ - square(residuals_[i]) / (1 - leverages[i]), 1e-12 * squares_);
                ratios[i] = spike_[i] / std::max(1e-300, kept_constant * std::sqrt((1 - leverages[i]) / without) *
                                                             std::pow(without / squares_, degrees_ / 2));
            }
        }
        return ratios;
    }

    Index levels_;
    Index count_;
    double size_;
    double origin_ = 0;
    std::vector<Index> segments_;
    MatrixXd design_; ///< a column for each run
    VectorXd values_;
    VectorXd spike_; ///< the prior odds of a spike, times its density
    VectorXd kept_;
    MatrixXd inverse_;
    VectorXd coefficients_;
    VectorXd residuals_;
    double log_determinant_ = 0;
    double squares_ = 0;
    double degrees_ = 0;
};

} // namespace

StepFit fit_steps(std::span<const RunValue> runs, std::span<const std::size_t> cuts, double size) {
    auto steady = Model(runs, cuts, size, false).solve();
    auto drifting = Model(runs, cuts, size, true).solve();
    steady.log_evidence += std::log(1 - drift_share);
    drifting.log_evidence += std::log(drift_share);
    const double total = log_sum_exp(std::array{steady.log_evidence, drifting.log_evidence});
    auto best = steady.log_evidence > drifting.log_evidence ? std::move(steady) : std::move(drifting);
    best.log_evidence = total;
    return best;
}

} // namespace regress::stats
