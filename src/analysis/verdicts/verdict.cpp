#include "analysis/verdicts/verdict.h"

#include "model/questions.h"
#include "stats/robust.h"

#include <cmath>

namespace regress::analysis {
namespace {

/// What a caveat does to the verdict that the estimate alone would give.
enum class Effect {
    none,
    doubts,  ///< inconclusive, until more runs settle it
    aside,   ///< inconclusive, and of no concern to a gate
    blocks,  ///< inconclusive, and no gate passes
    excuses, ///< the verdict is shown, and is of no concern to a gate
    holds,   ///< the verdict is shown, and no gate passes
    fails,
    regresses
};

struct Precedent {
    Concern concern;
    std::array<Effect, 5> effects; ///< if the estimate shows: worse, better, the same, nothing clear, only one side
};

using enum Effect;

// Weightiest first. A caveat that is not listed is only shown.
// clang-format off
constexpr std::array precedents{
    //                                           worse      better     same       unclear    one side
    Precedent{Concern::most_repeats_failed,     {fails,     fails,     fails,     fails,     none}},
    Precedent{Concern::one_side_ran,            {none,      none,      none,      none,      doubts}},
    Precedent{Concern::one_side_on_device,      {none,      none,      none,      none,      doubts}},
    Precedent{Concern::failed_before,           {none,      none,      none,      none,      excuses}},
    Precedent{Concern::main_fails_too,          {none,      none,      none,      none,      excuses}},
    Precedent{Concern::not_asked_for,           {none,      none,      none,      none,      excuses}},
    Precedent{Concern::load_not_sampled,        {none,      none,      none,      none,      excuses}},
    // The two figures may not be of the same work. If the result has regressed all the same, most of these hid nothing.
    Precedent{Concern::other_work,              {blocks,    blocks,    blocks,    blocks,    none}},
    Precedent{Concern::other_length,            {blocks,    blocks,    blocks,    blocks,    none}},
    Precedent{Concern::maybe_other_work,        {none,      blocks,    blocks,    blocks,    none}},
    Precedent{Concern::namesake,                {none,      blocks,    blocks,    blocks,    none}},
    Precedent{Concern::pooled,                  {none,      blocks,    blocks,    blocks,    none}},
    Precedent{Concern::one_row_worse,           {none,      blocks,    blocks,    blocks,    none}},
    // The move may be real, and is not this change's fault, or is no harm.
    Precedent{Concern::main_moved_too,          {aside,     aside,     none,      aside,     excuses}},
    Precedent{Concern::crosses_budget,          {regresses, regresses, regresses, regresses, none}},
    Precedent{Concern::no_cost,                 {aside,     aside,     none,      aside,     excuses}},
    Precedent{Concern::ignored_direction,       {aside,     aside,     none,      aside,     none}},
    Precedent{Concern::failures_on_both_sides,  {aside,     aside,     none,      aside,     none}},
    Precedent{Concern::reference_moved,         {aside,     aside,     none,      aside,     none}},
    Precedent{Concern::rose_with_rate,          {aside,     none,      none,      aside,     none}},
    Precedent{Concern::within_rounding,         {aside,     aside,     none,      aside,     none}},
    Precedent{Concern::main_gained,             {none,      none,      aside,     none,      none}},
    // The evidence is short.
    Precedent{Concern::base_strayed,            {blocks,    aside,     none,      none,      none}},
    Precedent{Concern::too_early,               {blocks,    aside,     none,      none,      none}},
    Precedent{Concern::stale_base,              {blocks,    doubts,    none,      none,      none}},
    Precedent{Concern::no_lasting_change,       {aside,     aside,     none,      aside,     none}},
    Precedent{Concern::own_spikes,              {blocks,    none,      none,      none,      none}},
    Precedent{Concern::against_history,         {doubts,    none,      none,      none,      none}},
    Precedent{Concern::some_runs_worse,         {none,      none,      blocks,    blocks,    none}},
    Precedent{Concern::suite_moved,             {none,      none,      blocks,    blocks,    none}},
    Precedent{Concern::mean_much_worse,         {none,      none,      blocks,    blocks,    none}},
    Precedent{Concern::mean_moved,              {none,      none,      doubts,    none,      none}},
    Precedent{Concern::trials_differ,           {none,      none,      doubts,    none,      none}},
    // Most figures of unknown direction are times, so a reader is told the likely verdict of a rise.
    Precedent{Concern::guessed_direction,       {holds,     blocks,    none,      none,      none}},
    Precedent{Concern::several_commits,         {none,      holds,     holds,     holds,     none}}};
// clang-format on

std::size_t rank_of(const Caveat& caveat) {
    return static_cast<std::size_t>(std::ranges::find(precedents, caveat.concern, &Precedent::concern) -
                                    precedents.begin());
}

Effect effect_of(const Caveat& caveat, Shown shown) {
    const auto rank = rank_of(caveat);
    return rank == precedents.size()
               ? none
               : precedents.at(rank).effects.at(static_cast<std::size_t>(std::min(shown, Shown::gone)));
}

/// Failures come in bursts, so a few may rise tenfold by chance, and many threefold.
bool is_outage(const SeriesKey& key, const Move& move) {
    const double many = key.unit == "%" ? 5 : (move.after <= 1 ? 0.05 : 30);
    return move.after >= (move.after >= many ? 3 : 10) * move.before;
}

bool is_past_budget(double value, const config::Policy& policy) {
    return policy.budget && move_between(*policy.budget, value, policy.better).worse;
}

bool crosses_budget(const Move& move, const config::Policy& policy) {
    return is_past_budget(move.after, policy) && !is_past_budget(move.before, policy);
}

std::vector<Caveat> caveats_of_policy(const Estimate& estimate, const config::Policy& policy) {
    const auto& move = estimate.move;
    const bool is_no_cost = policy.direction == config::Direction::neither;
    std::vector<Caveat> caveats;
    if (!estimate.has_both()) {
        if (is_no_cost && estimate.shown == Shown::gone) {
            caveats.push_back({Concern::no_cost});
        }
        return caveats;
    }
    const auto add = [&](Concern concern, bool applies) {
        if (applies && effect_of({concern}, estimate.shown) != none) {
            caveats.push_back({concern});
        }
    };
    // While an A/B test goes on, its figure may yet come back within the budget.
    const bool is_final = estimate.basis != Basis::paired_runs || estimate.shown != Shown::unclear;
    const bool crosses = crosses_budget(move, policy) && is_final;
    add(Concern::crosses_budget, crosses);
    add(Concern::no_cost, is_no_cost && !crosses);
    add(Concern::ignored_direction,
        !is_no_cost && !crosses && !policy.reports(move.after - move.before) && move.after != move.before);
    add(Concern::failures_on_both_sides, estimate.key->meaning.sort == Sort::failures && move.before > 0 &&
                                             move.after > 0 && !is_outage(*estimate.key, move));
    // A budget says which way is worse.
    add(Concern::guessed_direction, policy.better_guessed && !is_no_cost && !is_past_budget(move.after, policy));
    if (is_past_budget(move.after, policy) && !crosses) {
        caveats.push_back({Concern::past_budget});
    }
    return caveats;
}

/// Where the direction is a guess, a move either way may be a loss.
double possible_loss(const Estimate& estimate, const config::Policy& policy) {
    return policy.better_guessed ? std::abs(estimate.loss()) : estimate.loss();
}

/// Beyond what noise does once in twenty times.
bool looks_slower(const Estimate& estimate, const config::Policy& policy) {
    constexpr double one_sided_margin = 1.645;
    return possible_loss(estimate, policy) >=
           std::max(std::log1p(policy.min_effect), one_sided_margin * estimate.error);
}

/// Among many benchmarks, noise alone makes some look a tenth worse. So such a loss counts where it may well be real,
/// and one of twice the size wherever its own noise would seldom make it.
bool is_large(const Estimate& estimate, const config::Policy& policy) {
    constexpr double fair_chance = 0.2;
    const double large = std::max(is_score(*estimate.key) ? small_move : large_loss, std::log1p(policy.min_effect));
    const double loss = possible_loss(estimate, policy);
    return (loss >= large && estimate.chance >= fair_chance) || (loss >= 2 * large && looks_slower(estimate, policy));
}

} // namespace

Ruling verdict(const Estimate& estimate, std::span<const Caveat> caveats, const config::Policy& policy) {
    constexpr std::array plain{Verdict::regressed, Verdict::improved, Verdict::unchanged, Verdict::inconclusive,
                               Verdict::removed,   Verdict::failed,   Verdict::added};
    Ruling ruling{.verdict = plain.at(static_cast<std::size_t>(estimate.shown)),
                  .min_effect = policy.min_effect,
                  .caveats = caveats_of_policy(estimate, policy)};
    ruling.caveats.insert(ruling.caveats.end(), caveats.begin(), caveats.end());
    std::ranges::stable_sort(ruling.caveats, {}, rank_of);
    const auto decisive =
        std::ranges::find_if(ruling.caveats, [&](const Caveat& one) { return effect_of(one, estimate.shown) != none; });
    const auto effect = decisive == ruling.caveats.end() ? none : effect_of(*decisive, estimate.shown);
    if (effect != none) {
        ruling.cause = decisive->concern;
    }
    if (effect == doubts || effect == aside || effect == blocks) {
        ruling.verdict = Verdict::inconclusive;
    } else if (effect == fails || effect == regresses) {
        ruling.verdict = effect == fails ? Verdict::failed : Verdict::regressed;
    }
    ruling.is_judged = effect == none || effect == doubts || effect == fails || effect == regresses;
    ruling.is_open = effect == blocks || effect == holds || (ruling.is_judged && ruling.verdict == Verdict::removed);
    if (ruling.is_judged && ruling.verdict == Verdict::inconclusive && estimate.has_both()) {
        ruling.is_open = is_large(estimate, policy) || crosses_budget(estimate.move, policy);
        ruling.is_suspect = ruling.is_open || looks_slower(estimate, policy);
    }
    return ruling;
}

void conclude(ComparisonReport& report, const config::Settings& settings) {
    for (auto& row : report.rows) {
        row.ruling = verdict(row, row.caveats, settings.policy(*row.key));
        if (row.verdict() != Verdict::inconclusive || row.ruling.cause) {
            row.runs_needed.reset();
        }
    }
    std::ranges::sort(report.rows, key_less, &Comparison::key);
    std::ranges::stable_sort(report.rows, {}, [&](const Comparison& row) {
        return std::tuple(row.verdict(), row.failed_before(),
                          row.verdict() == Verdict::improved ? row.loss() : -row.loss());
    });
    // Of pairs that were made by value, only the regressions are judged, which would bias the mean.
    const bool is_biased =
        std::ranges::any_of(report.rows, [](const Comparison& row) { return row.ruling.cause == Concern::namesake; });
    std::vector<double> logs;
    for (const auto& row : report.rows) {
        if (row.base > 0 && row.next > 0 && row.ruling.is_judged && !is_biased) {
            logs.push_back(row.loss());
        }
    }
    report.geometric_mean = logs.empty() ? std::nullopt : std::optional(std::expm1(stats::mean(logs)));
}

} // namespace regress::analysis
