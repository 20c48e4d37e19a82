#include "bisect/moves.h"

#include "bisect/known_noise.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

struct Ranked {
    double clarity = 0;
    TestMove move;
};

Ranked ranked(const RangeState& state, std::size_t test, const Contrast& contrast) {
    const auto change = contrast.widest();
    return {std::abs(change.value) / std::max(change.error, 1e-12),
            move_of(state, test, contrast.before, change.value, change.margin())};
}

std::vector<TestMove> clearest_first(std::vector<Ranked> all, double least_clarity) {
    std::ranges::stable_sort(all, std::greater{}, &Ranked::clarity);
    std::vector<TestMove> moves;
    for (const auto& one : all) {
        if (moves.empty() || one.clarity >= least_clarity) {
            moves.push_back(one.move);
        }
    }
    return moves;
}

/// A proof may be too short for a test's pairs to show their own spread.
Contrast with_known_noise(Contrast contrast, const RangeState& state, std::size_t test) {
    const auto& runs = state.evidence.tests[test];
    const auto& posterior = state.posterior.value();
    const auto known = noise_between_visits(runs, posterior.cuts_at(posterior.hypotheses.front().gaps)).spread;
    if (!runs.is_share && contrast.pairs > 0 && known.degrees > 0) {
        contrast.narrow(known.over_pairs(contrast.change.value, std::max(1.0, contrast.pairs)));
    }
    return contrast;
}

} // namespace

TestMove move_of(const RangeState& state, std::size_t test, double before, double change, double margin) {
    auto move =
        state.scales[test].move(before, before + change, std::isfinite(margin) ? std::optional(margin) : std::nullopt);
    move.worse = change * state.evidence.tests[test].worse > 0;
    return {state.keys[test], move};
}

std::vector<TestMove> modelled_moves(const RangeState& state, const std::vector<std::size_t>& gaps,
                                     std::optional<std::size_t> step) {
    std::vector<Ranked> all;
    for (std::size_t test = 0; test < state.keys.size(); ++test) {
        const auto& runs = state.evidence.tests[test];
        if (const auto fit = fit_test(runs, state.posterior->cuts_at(gaps))) {
            const double before = fit->levels[step.value_or(0)];
            const double after = step ? fit->levels[*step + 1] : fit->levels.back();
            const stats::Estimate change{after - before, step ? fit->step_errors[*step] : fit->total_error,
                                         std::max(1.0, static_cast<double>(runs.runs.size()) / 2)};
            all.push_back(ranked(state, test, {before, change}));
        }
    }
    return clearest_first(std::move(all), step ? moved_z : 0);
}

std::vector<TestMove> confirmed_moves(const RangeState& state, const Confirmation& proof,
                                      std::span<const TestMove> proposed) {
    std::vector<Ranked> all;
    for (std::size_t test = 0; test < state.keys.size(); ++test) {
        if (test == proof.test) {
            all.push_back(ranked(state, test, proof.contrasts[test]));
        } else if (std::ranges::find(proposed, state.keys[test], &TestMove::key) != proposed.end()) {
            const auto contrast = with_known_noise(proof.contrasts[test], state, test);
            if (const auto change = contrast.widest(); std::abs(change.value) > change.margin()) {
                all.push_back(ranked(state, test, contrast));
            }
        }
    }
    return clearest_first(std::move(all), 0);
}

std::vector<TestMove> end_moves(const RangeState& state) {
    std::vector<Ranked> all;
    for (std::size_t test = 0; test < state.keys.size(); ++test) {
        if (const auto& contrast = state.evidence.ends[test]; contrast.pairs > 0) {
            all.push_back(ranked(state, test, contrast));
        }
    }
    return clearest_first(std::move(all), 0);
}

} // namespace regress::bisect
