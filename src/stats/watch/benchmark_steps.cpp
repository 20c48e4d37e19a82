#include "stats/watch/judges.h"

#include "stats/watch/joint_evidence.h"
#include "stats/watch/slow_changes.h"

#include <unordered_set>

namespace regress::stats {
namespace {

// A benchmark joins a known cause at twenty to one. One in ten that a cause moves goes the other way.
constexpr double joining_odds = 20;
constexpr double other_way_share = 0.1;

// A step that never fired, but has this Bayes factor when it leaves the window, still starts a new level.
constexpr double quiet_cut_bayes = 100;

// Ample for one night; it bounds the work when a night is all spikes.
constexpr int most_causes = 8;

/// The nights that speak for a cause: those since its latest plausible onset.
unsigned support(const Cause& cause) {
    unsigned nights = 0;
    for (const auto& member : cause.members) {
        nights = std::max(nights, (*member.onsets)[cause.age].nights);
    }
    return nights;
}

std::size_t previous_night(const Docket& docket, std::size_t benchmark) {
    const auto& points = docket.benchmark(benchmark).tracker.points();
    return points[points.size() - 2].night;
}

bool group_fires(const Docket& docket, const Cause& cause, std::span<const Excursion> excursions) {
    const auto nights = support(cause);
    if (nights == 2 && cause.log_odds > 0 && docket.state.first_night().is_decisive(excursions)) {
        return true;
    }
    // About a thousand to one: the members were picked for this very step, so the bar must be high.
    constexpr double joint_log_bayes = 7;
    return is_enough(cause.log_odds, nights) &&
           (cause.members.size() == 1 || joint_evidence(cause, docket.state, docket.tonight) > joint_log_bayes);
}

void announce_group(Docket& docket, Shift shift, const std::unordered_set<std::size_t>& members) {
    const auto onset = shift.onset;
    if (const auto ramp = as_ramp(docket.benchmark(shift.movers.front().benchmark).tracker, onset)) {
        shift.shape = ChangeShape::drift;
        shift.range = {ramp->first, ramp->last};
    }
    // A drift fires as soon as it has added up to a few times the noise, or to the smallest effect.
    const auto& lead = shift.movers.front();
    shift.slight =
        std::abs(lead.size()) < std::max(5 * lead.noise, 2 * docket.benchmark(lead.benchmark).traits.min_effect);
    for (const auto benchmark : members) {
        docket.cut(benchmark, onset);
    }
    docket.ledger.announce(std::move(shift), docket.tonight);
}

} // namespace

void join_latecomers(Docket& docket) {
    for (auto& shift : docket.ledger.announced()) {
        if (shift.shape != ChangeShape::step || shift.recovered || docket.tonight - shift.onset >= onset_window) {
            continue;
        }
        const double prior_odds = std::min(0.3, real(shift.movers.size() + 1) / real(docket.state.size() + 8));
        for (const auto& one : docket.notable) {
            const double factor = one.factors[docket.tonight - shift.onset];
            const bool same_way = shift.suite_wide || factor * shift.movers.front().size() > 0;
            const double odds = std::abs(factor) * prior_odds * (same_way ? 1 : other_way_share);
            const auto& onset = (*one.onsets)[docket.tonight - shift.onset];
            // It must also beat a step of the benchmark's own at another time.
            if (odds < joining_odds + one.total * cause_hazard / real(docket.state.size()) || onset.nights < 3) {
                continue;
            }
            const auto mover = docket.mover_of(one.benchmark, onset);
            const auto known = std::ranges::find(shift.movers, one.benchmark, &Mover::benchmark);
            if (known != shift.movers.end()) {
                known->after = mover.after;
            } else if (docket.matters(mover)) {
                shift.movers.push_back(mover);
            }
            docket.cut(one.benchmark, shift.onset);
        }
        docket.drop_settled();
    }
}

void judge_first_night(Docket& docket) {
    constexpr double ordinary_leap = 0.01; // a Bayes factor below that of any leap worth a look
    for (const double direction : {1.0, -1.0}) {
        Shift shift{
            .onset = docket.tonight, .range = {docket.tonight, docket.tonight}, .probability = first_night_probability};
        std::vector<Excursion> excursions;
        std::unordered_set<std::size_t> members;
        for (const auto& one : docket.notable) {
            if (one.factors[0] * direction <= ordinary_leap) {
                continue;
            }
            const auto& leap = docket.benchmark(one.benchmark).excursion;
            const auto& onset = one.onsets->front();
            const bool stands_out = (leap.huge || leap.confirmed || leap.exact) && leap.size * direction > 0;
            if (stands_out && onset.nights == 1 && support(lone_cause(one, 1)) == 1) {
                shift.movers.push_back(docket.mover_of(one.benchmark, onset));
                excursions.push_back(leap);
                members.insert(one.benchmark);
            }
        }
        if (docket.state.first_night().is_decisive(excursions) && docket.suspected_suite_onset != docket.tonight) {
            // Ordinary spikes happen on any night; beside a benchmark that fires on its own, they wait for more
            // nights.
            if (!docket.state.first_night().is_crowd(excursions)) {
                std::erase_if(shift.movers, [&](const Mover& mover) {
                    return !docket.state.first_night().is_decisive({&docket.benchmark(mover.benchmark).excursion, 1}) &&
                           members.erase(mover.benchmark) > 0;
                });
            }
            shift.range.first = 0;
            for (const auto& mover : shift.movers) {
                shift.range.first = std::max(shift.range.first, previous_night(docket, mover.benchmark) + 1);
            }
            announce_group(docket, std::move(shift), members);
            docket.drop_settled();
        }
    }
}

void judge_groups(Docket& docket) {
    auto waiting = docket.notable;
    for (int round = 0; round < most_causes; ++round) {
        const auto cause = likeliest_cause(waiting, docket.state.size());
        if (!cause) {
            break;
        }
        Shift shift = docket.outline(*cause);
        std::vector<Excursion> excursions;
        std::unordered_set<std::size_t> members;
        for (const auto& member : cause->members) {
            members.insert(member.benchmark);
            if (const auto mover = docket.mover_of(member.benchmark, (*member.onsets)[cause->age]);
                docket.matters(mover)) {
                shift.movers.push_back(mover);
                excursions.push_back(docket.benchmark(member.benchmark).excursion);
            }
        }
        std::erase_if(waiting, [&](const Notable& one) { return members.contains(one.benchmark); });
        // Against a suite that may itself have moved, a benchmark's own step is not yet a change.
        if (shift.movers.empty() || docket.suspected_suite_onset == shift.onset) {
            continue;
        }
        if (group_fires(docket, *cause, excursions)) {
            shift.probability = std::max(shift.probability, 0.9);
            announce_group(docket, std::move(shift), members);
        } else if (cause->log_odds > suspicion_log_odds || std::ranges::any_of(excursions, &Excursion::huge)) {
            // One night's odds take spikes for independent, and they are not.
            shift.probability = std::min(shift.probability, support(*cause) == 1 ? 0.5 : 0.9);
            docket.ledger.suspect(std::move(shift), docket.tonight);
        } else if (cause->log_odds < 3 * suspicion_log_odds && round > 0) {
            break;
        }
    }
    docket.drop_settled();
}

void cut_quietly(Docket& docket) {
    const auto cut_if_leaving = [&](Tracker& tracker, const NoisePrior& prior) {
        const auto* onsets = tracker.onsets();
        if (onsets != nullptr && onsets->back().bayes > quiet_cut_bayes &&
            std::ranges::max(*onsets, {}, &Onset::bayes).bayes <= 3 * onsets->back().bayes) {
            tracker.cut(docket.tonight + 1 - onset_window, prior);
        }
    };
    for (const auto& one : docket.notable) {
        if (std::abs(one.factors.back()) > quiet_cut_bayes) {
            cut_if_leaving(docket.benchmark(one.benchmark).tracker, docket.state.prior());
        }
    }
    cut_if_leaving(docket.state.machine(), docket.state.machine_prior());
}

} // namespace regress::stats
