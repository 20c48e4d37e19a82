#include "bisect/posterior.h"

#include "stats/distributions.h"
#include "stats/noise/density.h"
#include "stats/robust.h"

#include <bit>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

namespace regress::bisect {
namespace {

using stats::real;
using stats::square;
using Gaps = std::vector<std::size_t>;

// The prior on the number of changes. A signal fails to reproduce fairly often; each further culprit is rarer.
constexpr std::array<double, most_changes + 1> count_prior{0.3, 0.6, 0.08, 0.015, 0.004, 0.001};

// The chance that a change moves a given listed test.
constexpr double moves_test = 0.8;

// More tests than this add little to the search, and are only asked at the end which culprit moved them.
constexpr std::size_t most_leading = 12;

// Each round extends this many of the best hypotheses by one more change.
constexpr std::size_t beam = 5;

// A test's cuts are only added to while they fit it within this much of its best, as a logarithm. A further change
// would have to make up for that, and for its own rarity.
constexpr double worth_extending = 6;

// The logarithm of the evidence for cuts that have not been fitted.
constexpr double ruled_out = -1e9;

// Runs that some commit strikes now and then are seldom struck by a second one too.
constexpr double further_share = 0.2;

// A step below this share of the threshold is not worth a name.
constexpr double material_share = 0.4;

double normal_density(double x, double mean, double variance) {
    return std::exp(-0.5 * square(x - mean) / variance) / std::sqrt(2 * std::numbers::pi * variance);
}

/// The prior density of a fit's steps, blurred by their errors.
double size_prior(const TestRuns& test, const stats::StepFit& fit) {
    const auto broad = [&](double size, double error) {
        return stats::size_density(std::hypot(size, error), test.threshold);
    };
    const auto steps = fit.step_errors.size();
    if (steps == 0) {
        return 1;
    }
    const double total = fit.levels.back() - fit.levels.front();
    // Shares have a prior of their own in the fit.
    double density = (test.is_share ? 1 : broad(total, fit.total_error)) * (test.direction * total > 0 ? 2 : 1);
    if (test.expected) {
        // The nightly's estimate is usually right to within a third.
        density = 0.4 * density +
                  0.6 * normal_density(total, *test.expected, square(0.3 * *test.expected) + square(fit.total_error));
    }
    for (std::size_t i = 0; i < steps; ++i) {
        const double size = fit.levels[i + 1] - fit.levels[i];
        const double error = fit.step_errors[i];
        // Several culprits usually share the total; now and then one works against it.
        if (i > 0) {
            density *= test.is_share
                           ? further_share
                           : 0.8 * normal_density(size, total / real(steps), square(0.3 * total) + square(error)) +
                                 0.2 * broad(size, error);
        }
        density *= stats::normal_cdf((std::abs(size) - material_share * test.threshold) / error);
    }
    return std::max(density, 1e-300);
}

/// The tests whose ends differ most clearly.
std::vector<std::size_t> choose_leading(const Evidence& evidence) {
    if (evidence.tests.size() == 1) {
        return {0};
    }
    std::vector<double> clarity;
    for (const auto& test : evidence.tests) {
        const auto fit = fit_ends(test, evidence.last);
        clarity.push_back(fit ? std::abs(fit->levels[1] - fit->levels[0]) / fit->total_error : 0);
    }
    std::vector<std::size_t> order(clarity.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t test) { return clarity[test]; });
    if (order.size() <= most_leading) {
        return order;
    }
    // The clearest tests may all share one culprit, so picks are spread over all that plainly moved.
    const auto moved = std::max(
        most_leading, static_cast<std::size_t>(std::ranges::count_if(clarity, [](double z) { return z > moved_z; })));
    std::vector<std::size_t> picks(most_leading);
    for (std::size_t i = 0; i < most_leading; ++i) {
        picks[i] = order[i * moved / most_leading];
    }
    return picks;
}

/// The share of the tests' evidence that is independent: 1 / (1 + (tests in a run - 1) * their mean correlation).
double independence(const Evidence& evidence, const std::vector<std::size_t>& leading) {
    constexpr double prior_correlation = 0.5;
    constexpr double prior_pairs = 4;
    std::map<std::size_t, std::array<double, 2>> by_time; // the sum and count of the signs of repeats' differences
    std::map<std::size_t, std::size_t> tests_in_run;      // in a farm, only those of one model
    std::size_t together = 1;
    for (const auto test : leading) {
        std::map<std::size_t, double> previous;
        for (const auto& run : evidence.tests[test].runs) {
            together = std::max(together, ++tests_in_run[run.serial]);
            if (const auto before = previous.find(run.position);
                before != previous.end() && run.value != before->second) {
                by_time[run.serial][0] += run.value > before->second ? 1 : -1;
                by_time[run.serial][1] += 1;
            }
            previous[run.position] = run.value;
        }
    }
    double sum = prior_pairs * prior_correlation;
    double pairs = prior_pairs;
    for (const auto& entry : by_time) {
        if (const auto [signs, count] = entry.second; count > 1) {
            // Sheppard's formula turns agreement in sign into a normal correlation.
            sum += std::numbers::pi / 2 * (square(signs) - count) / (count * (count - 1));
            pairs += 1;
        }
    }
    return 1 / (1 + real(together - 1) * std::clamp(sum / pairs, 0.1, 1.0));
}

class Inference {
public:
    Inference(const Evidence& evidence, Fitter& fitter) : evidence_(evidence), fitter_(fitter) {
        fitter.begin_step(evidence);
        posterior_.leading = choose_leading(evidence);
        tempering_ = independence(evidence, posterior_.leading);
        best_logs_.assign(posterior_.leading.size(), std::vector(most_changes + 1, ruled_out));
        std::set<std::size_t> measured;
        for (const auto test : posterior_.leading) {
            for (const auto& run : evidence.tests[test].runs) {
                measured.insert(run.position);
            }
        }
        for (auto at = measured.begin(); std::next(at) != measured.end(); ++at) {
            posterior_.gaps.push_back({*at, *std::next(at)});
        }
    }

    Posterior finish() {
        std::vector<std::pair<double, Gaps>> all;
        double best = -std::numeric_limits<double>::infinity();
        for (std::set<Gaps> round{{}}; !round.empty();) {
            fit_all(round);
            std::vector<std::pair<double, Gaps>> scored;
            for (const auto& gaps : round) {
                scored.emplace_back(log_weight(gaps), gaps);
            }
            std::ranges::sort(scored, std::greater{});
            all.insert(all.end(), scored.begin(), scored.end());
            const auto changes = scored[0].second.size();
            // Beyond two, changes are added only while the last one helped.
            const bool go_on = changes + 1 < count_prior.size() && (changes < 2 || scored[0].first > best - 3);
            best = std::max(best, scored[0].first);
            scored.resize(go_on ? std::min(beam, scored.size()) : 0);
            round = extend(scored);
        }
        std::ranges::sort(all, std::greater{});
        double total = 0;
        for (const auto& one : all) {
            total += std::exp(one.first - best);
        }
        for (const auto& [weight, gaps] : all) {
            if (weight > best - 16 || gaps.empty()) {
                posterior_.hypotheses.push_back({gaps, std::exp(weight - best) / total, fits_of(gaps)});
            }
        }
        return std::move(posterior_);
    }

private:
    struct Fitted {
        std::vector<stats::StepFit> fits;
        std::vector<double> logs;
    };

    static Gaps subset(const Gaps& gaps, unsigned mask) {
        Gaps chosen;
        for (unsigned i = 0; i < gaps.size(); ++i) {
            if ((mask >> i & 1U) != 0) {
                chosen.push_back(gaps[i]);
            }
        }
        return chosen;
    }

    /// Every way to add a gap to a hypothesis.
    [[nodiscard]] std::set<Gaps> extend(const std::vector<std::pair<double, Gaps>>& seeds) const {
        std::set<Gaps> wider;
        for (const auto& seed : seeds) {
            for (std::size_t gap = 0; gap < posterior_.gaps.size(); ++gap) {
                auto gaps = seed.second;
                if (const auto at = std::ranges::lower_bound(gaps, gap); at == gaps.end() || *at != gap) {
                    gaps.insert(at, gap);
                    wider.insert(gaps);
                }
            }
        }
        return wider;
    }

    /// Whether all but one of these cuts fit a test well enough to add the last: better than any fewer do, and nearly
    /// as well as any others.
    bool is_worth_fitting(const Gaps& gaps, std::size_t test) {
        if (gaps.size() < 2) {
            return true;
        }
        const auto& bests = best_logs_[test];
        const double least = std::max(bests[gaps.size() - 1] - tempering_ * worth_extending,
                                      std::ranges::max(std::span(bests).first(gaps.size() - 1)));
        const unsigned all = (1U << gaps.size()) - 1;
        for (unsigned dropped = 0; dropped < gaps.size(); ++dropped) {
            const auto fewer = fits_.find(subset(gaps, all ^ (1U << dropped)));
            if (fewer != fits_.end() && fewer->second.logs[test] > least) {
                return true;
            }
        }
        return false;
    }

    void fit_each(const std::set<Gaps>& sets) {
        const auto tests = posterior_.leading.size();
        std::vector<Fitter::Request> requests;
        std::vector<std::pair<Fitted*, std::size_t>> places;
        for (const auto& gaps : sets) {
            auto& fitted = fits_[gaps] = {std::vector<stats::StepFit>(tests), std::vector(tests, ruled_out)};
            for (std::size_t test = 0; test < tests; ++test) {
                if (is_worth_fitting(gaps, test)) {
                    requests.push_back({posterior_.leading[test], posterior_.cuts_at(gaps)});
                    places.emplace_back(&fitted, test);
                }
            }
        }
        auto fits = fitter_.fit(requests);
        for (std::size_t i = 0; i < fits.size(); ++i) {
            const auto [fitted, test] = places[i];
            if (auto& fit = fits[i]) {
                fitted->logs[test] =
                    tempering_ * (fit->log_evidence + std::log(size_prior(evidence_.tests[requests[i].test], *fit)));
                fitted->fits[test] = *std::move(fit);
                auto& best = best_logs_[test][requests[i].cuts.size()];
                best = std::max(best, fitted->logs[test]);
            }
        }
    }

    /// Fits the hypotheses, and where there are several tests, each part of them, which may be all that moves one.
    void fit_all(const std::set<Gaps>& round) {
        std::map<std::size_t, std::set<Gaps>> missing_by_size;
        for (const auto& gaps : round) {
            const unsigned all = (1U << gaps.size()) - 1;
            for (unsigned mask = posterior_.leading.size() == 1 ? all : 0; mask <= all; ++mask) {
                if (auto part = subset(gaps, mask); !fits_.contains(part)) {
                    missing_by_size[part.size()].insert(std::move(part));
                }
            }
        }
        std::ranges::for_each(missing_by_size, [&](const auto& entry) { fit_each(entry.second); });
    }

    /// For each test, its levels under a hypothesis: by the part of it that fits best, with no step at the other gaps.
    std::vector<stats::StepFit> fits_of(const Gaps& gaps) {
        const unsigned all = (1U << gaps.size()) - 1;
        auto fits = fits_[gaps].fits;
        for (std::size_t test = 0; test < fits.size() && fits.size() > 1; ++test) {
            const auto log_of = [&](unsigned mask) { return fits_[subset(gaps, mask)].logs[test]; };
            unsigned best = all;
            for (unsigned mask = 0; mask < all && fits[test].levels.empty(); ++mask) {
                best = log_of(mask) > log_of(best) ? mask : best;
            }
            auto& fit = fits[test] = fits_[subset(gaps, best)].fits[test];
            for (unsigned step = 0; step < gaps.size() && !fit.levels.empty(); ++step) {
                if ((best >> step & 1U) == 0) {
                    fit.levels.insert(fit.levels.begin() + step, double{fit.levels[step]});
                    fit.level_errors.insert(fit.level_errors.begin() + step, double{fit.level_errors[step]});
                    fit.step_errors.insert(fit.step_errors.begin() + step, fit.deviation);
                }
            }
        }
        return fits;
    }

    /// The evidence, summed over which change moves which test. Inclusion and exclusion leave out the ways in
    /// which some change moves none.
    double log_evidence(const Gaps& gaps) {
        const auto tests = posterior_.leading.size();
        if (tests == 1) {
            return fits_[gaps].logs[0];
        }
        const unsigned all = (1U << gaps.size()) - 1;
        std::vector<const Fitted*> parts;
        for (unsigned mask = 0; mask <= all; ++mask) {
            parts.push_back(&fits_[subset(gaps, mask)]);
        }
        std::vector<double> products(all + 1); // with only the changes in the mask allowed to move tests
        for (unsigned allowed = 0; allowed <= all; ++allowed) {
            for (std::size_t test = 0; test < tests; ++test) {
                std::vector<double> terms;
                for (unsigned mask = 0; mask <= all; ++mask) {
                    const int moved = std::popcount(mask);
                    if ((mask & ~allowed) == 0) {
                        terms.push_back(parts[mask]->logs[test] + moved * std::log(moves_test) +
                                        (std::popcount(all) - moved) * std::log(1 - moves_test));
                    }
                }
                products[allowed] += stats::log_sum_exp(terms);
            }
        }
        double share = 0;
        for (unsigned allowed = 0; allowed <= all; ++allowed) {
            share += (std::popcount(all ^ allowed) % 2 == 0 ? 1 : -1) * std::exp(products[allowed] - products[all]);
        }
        return products[all] + std::log(std::max(share, 1e-15));
    }

    double log_weight(const Gaps& gaps) {
        double prior = count_prior[gaps.size()];
        for (std::size_t i = 0; i < gaps.size(); ++i) {
            prior *= real(i + 1) * evidence_.prior.share(posterior_.gaps[gaps[i]], {0, evidence_.last});
        }
        // Commits that build the same bytes have one level, so no single change can lie between them.
        std::map<std::string_view, std::size_t> segments;
        const auto cuts = posterior_.cuts_at(gaps);
        for (const auto& [position, digest] : evidence_.artifacts) {
            const auto segment = stats::segment_of(position, cuts);
            if (posterior_.has_measured(position) &&
                std::exchange(segments.try_emplace(digest, segment).first->second, segment) + 1 == segment) {
                return -std::numeric_limits<double>::infinity();
            }
        }
        return std::log(prior) + log_evidence(gaps);
    }

    const Evidence& evidence_;
    Fitter& fitter_;
    Posterior posterior_;
    double tempering_ = 1;
    std::map<Gaps, Fitted> fits_;
    std::vector<std::vector<double>> best_logs_; ///< for each leading test and number of cuts
};

} // namespace

Cuts Posterior::cuts_at(const std::vector<std::size_t>& chosen) const {
    Cuts cuts(chosen.size());
    std::ranges::transform(chosen, cuts.begin(), [&](std::size_t gap) { return gaps[gap].last; });
    return cuts;
}

bool Posterior::has_measured(std::size_t position) const {
    return position == 0 || std::ranges::binary_search(gaps, position, {}, &Gap::last);
}

std::size_t Posterior::gap_at(std::size_t position) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(gaps, position, {}, &Gap::last) - gaps.begin());
}

double Posterior::probability_of(std::size_t gap) const {
    double sum = 0;
    for (const auto& one : hypotheses) {
        sum += std::ranges::binary_search(one.gaps, gap) ? one.probability : 0;
    }
    return std::min(1.0, sum);
}

double Posterior::probability_of_more_than(std::size_t changes) const {
    double sum = 0;
    for (const auto& one : hypotheses) {
        sum += one.gaps.size() > changes ? one.probability : 0;
    }
    return sum;
}

Posterior infer(const Evidence& evidence, Fitter& fitter) {
    return Inference(evidence, fitter).finish();
}

} // namespace regress::bisect
