#include "stats/step_model.h"

#include "stats/robust.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace regress::stats {
namespace {

/// How a machine behaves from one run to the next.
struct Temper {
    double prior;
    double wander;   ///< the variance that its level gains, as a share of the noise's
    double jump;     ///< the chance that its level jumps
    double spike;    ///< the chance that one run is disturbed
    double shift;    ///< the chance that its noise doubles or halves
    double upset;    ///< the chance that its noise becomes anything at all
    bool has_spells; ///< whether a jump is a neighbour coming or going, after which its level has forgotten the past
};

// A dedicated machine, one that warms up or fills its disk, and one that is shared, whose spells last tens of runs.
constexpr std::array<Temper, 3> tempers{{
    {0.35, 0, 0.001, 0.04, 0.005, 0.001, false},
    {0.25, 0.06, 0.01, 0.05, 0.03, 0.005, false},
    {0.4, 0.3, 0.06, 0.06, 0.2, 0.04, true},
}};

// The noise is one of these many sizes, each twice the last. Builds of innocent commits differ a little too, so none
// is below a sixteenth of the change being chased. It is most often about half of that change.
constexpr std::size_t noises = 11;
constexpr double least_noise = 1.0 / 16;
constexpr double usual_noise = 3; // counted in doublings
constexpr double noise_spread = 2;

// A spike or a jump is several times the noise, and a spike is usually for the worse.
constexpr double event_spread = 5;
constexpr double spike_mean = 4;

// A neighbour can only slow a machine, and does so by up to about 40%. More often than not, there is none.
constexpr double spell_mean = 0.18;
constexpr double spell_spread = 0.12;
constexpr double quiet_share = 0.6;

// Stands in for a flat prior, in units of the change. Values are held within ten times it, to keep sums precise.
constexpr double vague = 1000;

// A state this unlikely is not followed further.
constexpr double negligible = 1e-9;

/// What happened lately. A spike and a jump look alike until the next runs, so their branches are merged only later.
enum Past : std::size_t { spiked, jumped, quietened, recovering, ordinary, pasts };

constexpr std::size_t states = tempers.size() * noises * pasts;
constexpr std::size_t most_unknowns = 7;

constexpr std::size_t state_of(std::size_t temper, std::size_t noise, std::size_t past) {
    return (temper * noises + noise) * pasts + past;
}

constexpr double noise_size(std::size_t noise) {
    return least_noise * real(std::size_t{1} << noise);
}

const std::array<double, noises>& noise_prior() {
    static const auto prior = [] {
        std::array<double, noises> weights{};
        for (std::size_t noise = 0; noise < noises; ++noise) {
            weights[noise] = std::pow(1 + square((real(noise) - usual_noise) / noise_spread) / 4, -2.5);
        }
        const double total = mean(weights) * real(noises);
        std::ranges::for_each(weights, [&](double& weight) { weight /= total; });
        return weights;
    }();
    return prior;
}

/// What befalls the machine's level before a run.
struct Motion {
    double kept = 1; ///< of the level that it had
    double shift = 0;
    double variance = 0;
};

/// A weighted normal belief in the level of each segment, and last in that of the machine.
struct Belief {
    std::size_t count;
    double weight;
    std::array<double, most_unknowns> mean;
    std::array<std::array<double, most_unknowns>, most_unknowns> covariance;

    Belief(const double* moments, std::size_t levels) : count(levels + 1), weight(*moments++) {
        const double inverse = 1 / weight;
        for (std::size_t i = 0; i < count; ++i) {
            mean[i] = *moments++ * inverse;
        }
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t j = 0; j <= i; ++j) {
                covariance[i][j] = covariance[j][i] = *moments++ * inverse - mean[i] * mean[j];
            }
        }
    }

    /// Adds to `moments` the belief after the machine has moved, and segment `at` has then shown `value` under noise of
    /// variance `noise`.
    void observe(std::size_t at, double value, const Motion& motion, double noise, double chance,
                 double* moments) const {
        // The normal's tail is held up far out, so that a wild value cannot take the weight of every state.
        constexpr double far_out = 200;
        const auto machine = count - 1;
        std::array<double, most_unknowns> level = mean;
        std::array<double, most_unknowns> with_machine{};
        std::array<double, most_unknowns> link{};
        level[machine] = motion.kept * mean[machine] + motion.shift;
        for (std::size_t i = 0; i < machine; ++i) {
            with_machine[i] = motion.kept * covariance[i][machine];
            link[i] = covariance[i][at] + with_machine[i];
        }
        with_machine[machine] = square(motion.kept) * covariance[machine][machine] + motion.variance;
        link[machine] = with_machine[at] + with_machine[machine];
        const double inverse = 1 / (std::max(0.0, link[at] + link[machine]) + noise);
        const double miss = value - level[at] - level[machine];
        const double share = weight * chance * std::exp(-std::min(far_out, 0.5 * square(miss) * inverse)) *
                             std::sqrt(inverse / (2 * std::numbers::pi));
        *moments++ += share;
        for (std::size_t i = 0; i < count; ++i) {
            level[i] += link[i] * inverse * miss;
            *moments++ += share * level[i];
        }
        for (std::size_t i = 0; i < count; ++i) {
            const auto& row = i == machine ? with_machine : covariance[i];
            for (std::size_t j = 0; j <= i; ++j) {
                *moments++ += share * (row[j] - link[i] * link[j] * inverse + level[i] * level[j]);
            }
        }
    }

    /// Of one unknown plus or minus another.
    [[nodiscard]] double variance_of(std::size_t one, double sign, std::size_t other) const {
        return covariance[one][one] + covariance[other][other] + 2 * sign * covariance[one][other];
    }
};

constexpr std::size_t moment_count(std::size_t levels) {
    const auto unknowns = levels + 1;
    return 1 + unknowns + unknowns * (unknowns + 1) / 2;
}

/// Lets the size of the noise take its step in the Markov chain.
std::vector<double> with_noise_moved(const std::vector<double>& moments, double elapsed) {
    const std::size_t block = moments.size() / (tempers.size() * noises);
    std::vector<double> moved(moments.size());
    std::vector<double> total(block);
    for (std::size_t temper = 0; temper < tempers.size(); ++temper) {
        const double shift = std::min(0.5, tempers[temper].shift * elapsed);
        const double upset = std::min(0.3, tempers[temper].upset * elapsed);
        const auto at = [&](std::size_t noise) { return &moments[(temper * noises + noise) * block]; };
        std::ranges::fill(total, 0);
        for (std::size_t noise = 0; noise < noises; ++noise) {
            std::transform(total.begin(), total.end(), at(noise), total.begin(), std::plus{});
        }
        for (std::size_t noise = 0; noise < noises; ++noise) {
            const double* same = at(noise);
            const double* below = at(noise == 0 ? 0 : noise - 1);
            const double* above = at(std::min(noise + 1, noises - 1));
            const double drawn = upset * noise_prior()[noise];
            for (std::size_t i = 0; i < block; ++i) {
                moved[(temper * noises + noise) * block + i] =
                    (1 - shift - upset) * same[i] + shift / 2 * (below[i] + above[i]) + drawn * total[i];
            }
        }
    }
    return moved;
}

} // namespace

double wander_over(double pause) {
    // A machine keeps coming back to the levels that it has had, so this grows more slowly than a random walk's.
    constexpr double longest_memory = 100;
    return std::sqrt(std::min(pause, longest_memory));
}

StepModel::StepModel(Cuts cuts, double size, double worse, bool is_exact)
    : cuts_(std::move(cuts)), size_(size), worse_(worse), is_exact_(is_exact),
      moments_(states * moment_count(cuts_.size() + 1)) {
    const std::size_t levels = cuts_.size() + 1;
    for (std::size_t temper = 0; temper < tempers.size(); ++temper) {
        for (std::size_t noise = 0; noise < noises; ++noise) {
            double* moments = &moments_[state_of(temper, noise, ordinary) * moment_count(levels)];
            moments[0] = is_exact ? (temper + noise == 0 ? 1 : 0) : tempers[temper].prior * noise_prior()[noise];
            for (std::size_t i = 0; i < levels; ++i) {
                moments[2 + levels + i * (i + 3) / 2] = moments[0] * square(vague);
            }
        }
    }
}

void StepModel::add(const RunValue& run) {
    const bool is_first = runs_++ == 0;
    origin_ = is_first ? run.value : origin_;
    const double value = std::clamp((run.value - origin_) / size_, -10 * vague, 10 * vague);
    const auto at = segment_of(run.position, cuts_);
    const double elapsed = wander_over(is_first ? 1 : run.pause);
    const double elsewhere = !is_first && std::isinf(run.pause) ? square(vague) : 0;
    const std::size_t stride = moment_count(cuts_.size() + 1);

    const auto before = is_exact_ ? moments_ : with_noise_moved(moments_, elapsed);
    std::ranges::fill(moments_, 0);
    for (std::size_t state = 0; state < states; ++state) {
        if (before[state * stride] < negligible) {
            continue;
        }
        const Belief belief(&before[state * stride], cuts_.size() + 1);
        const auto& temper = tempers[state / pasts / noises];
        const double noise = noise_size(state / pasts % noises);
        const double wander = elsewhere + temper.wander * square(noise) * elapsed;
        const double jump = is_first && temper.has_spells ? 1 - temper.spike : std::min(0.5, temper.jump * elapsed);
        const double event = square(event_spread * noise);
        const auto to = [&](Past past) { return &moments_[(state - state % pasts + past) * stride]; };
        auto* calmly = to(state % pasts < recovering ? recovering : ordinary);
        belief.observe(at, value, {.variance = wander}, square(noise), std::max(0.0, 1 - jump - temper.spike), calmly);
        belief.observe(at, value - worse_ * spike_mean * noise, {.variance = wander}, event, temper.spike, to(spiked));
        if (temper.has_spells) {
            const Motion spell{0, worse_ * spell_mean / size_,
                               elsewhere + square(spell_spread / size_) + square(noise)};
            belief.observe(at, value, spell, square(noise), jump * (1 - quiet_share), to(jumped));
            belief.observe(at, value, {0, 0, elsewhere + square(noise)}, square(noise), jump * quiet_share,
                           to(quietened));
        } else {
            belief.observe(at, value, {.variance = wander + event}, square(noise), jump, to(jumped));
        }
    }
    double total = 0;
    for (std::size_t state = 0; state < states; ++state) {
        total += moments_[state * stride];
    }
    std::ranges::for_each(moments_, [inverse = 1 / total](double& moment) { moment *= inverse; });
    log_evidence_ += std::log(total / size_);
}

StepFit StepModel::fit() const {
    const std::size_t levels = cuts_.size() + 1;
    StepFit fit{log_evidence_, std::vector<double>(levels), std::vector<double>(levels),
                std::vector<double>(levels - 1)};
    // Spreads are averaged as logarithms, so that they describe the likely states and not the rare wild ones.
    const auto log_spread = [&](double variance) { return std::log(square(size_) * std::max(variance, 1e-6)) / 2; };
    constexpr double least_weight = 1e-3;
    double total = 0;
    for (std::size_t state = 0; state < states; ++state) {
        if (moments_[state * moment_count(levels)] < least_weight) {
            continue;
        }
        const Belief belief(&moments_[state * moment_count(levels)], levels);
        const auto& temper = tempers[state / pasts / noises];
        total += belief.weight;
        for (std::size_t i = 0; i < levels; ++i) {
            fit.levels[i] += belief.weight * (belief.mean[i] + belief.mean[levels]);
            fit.level_errors[i] += belief.weight * log_spread(belief.variance_of(i, 1, levels));
            if (i > 0) {
                fit.step_errors[i - 1] += belief.weight * log_spread(belief.variance_of(i - 1, -1, i));
            }
        }
        fit.total_error += belief.weight * log_spread(belief.variance_of(0, -1, levels - 1));
        fit.deviation += belief.weight * log_spread(square(noise_size(state / pasts % noises)));
        fit.wander += belief.weight * (temper.wander + temper.jump * event_spread);
    }
    const auto settle = [&](double& sum) { sum = std::exp(sum / total); };
    std::ranges::for_each(fit.level_errors, settle);
    std::ranges::for_each(fit.step_errors, settle);
    settle(fit.total_error);
    settle(fit.deviation);
    fit.wander *= square(fit.deviation) / total;
    for (double& level : fit.levels) {
        level /= total;
        fit.log_evidence += 0.5 * square(level / vague) + std::log(size_ * vague * std::sqrt(2 * std::numbers::pi));
        level = origin_ + size_ * level;
    }
    return fit;
}

} // namespace regress::stats
