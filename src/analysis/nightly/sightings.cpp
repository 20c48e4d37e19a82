#include "analysis/nightly/sightings.h"

#include "analysis/nightly/modes.h"
#include "analysis/verdicts/ratios.h"
#include "signals/cause.h"
#include "signals/matching.h"

#include <unordered_map>

namespace regress::analysis {
namespace {

/// One series' sightings, and its episodes that people know of.
struct SightedSeries {
    std::vector<Sighting*> sightings;
    std::vector<const Episode*> known;
};

/// A benchmark that has stopped, or is past its budget, has only its last result to show.
void measure_lapse(Episode& episode, RunIndex run, const Evidence& evidence) {
    const auto last = evidence.results(episode.key, episode.start_run, run, 1);
    const double value = last.empty() ? 0 : last[0].value;
    if (episode.kind == Kind::budget) {
        const auto policy = evidence.settings.policy(*episode.key);
        episode.move = move_between(policy.budget.value_or(0), value, policy.better);
        episode.now = value;
    } else {
        episode.move = {.before = value, .worse = true};
    }
}

Proposal proposal_of(const Episode& episode, double expected) {
    return {.kind = episode.kind,
            .start_run = episode.start_run,
            .onset_run = episode.onset_run,
            .end_run = episode.end_run,
            .expected = expected,
            .probability = episode.probability,
            .may_be_young = true};
}

/// The detector is sure only of the change that it saw: not of a much smaller one, nor of a step well before it.
bool is_as_seen(const Change& change, const Episode& seen, double expected, const Segmentation& series) {
    if (seen.kind == Kind::step && series.first_from(seen.start_run) > change.first + 1) {
        return false;
    }
    // About half is left of a step out of two modes, whose median lies between them.
    constexpr double least_share = 0.4;
    return !seen.is_of_level() || change.episode.move_size() >= least_share * std::abs(expected);
}

class SightingJudge {
public:
    SightingJudge(const Monitor& monitor, RunIndex run, const Evidence& evidence)
        : monitor_(monitor), run_(run), evidence_(evidence), timeline_(evidence.context.timeline) {}

    void measure(Key key, const SightedSeries& sighted) {
        const auto origins = monitor_.origins_of(key, timeline_);
        const auto series = segmented(key, sighted, origins);
        for (std::size_t c = 0; c < series.changes.size(); ++c) {
            const auto& change = series.changes[c];
            const auto& proposals = series.proposals[c];
            // The proposals after the sightings are the known episodes.
            const bool has_moved_off_known = std::ranges::any_of(proposals, [&](std::size_t proposal) {
                const auto known = proposal - sighted.sightings.size();
                return proposal >= sighted.sightings.size() && known < sighted.known.size() &&
                       std::ranges::none_of(series.changes, [&](const Change& any) {
                           return signals::is_same_episode(*sighted.known[known], any.episode);
                       });
            });
            for (const auto proposal : proposals) {
                if (proposal >= sighted.sightings.size()) {
                    continue;
                }
                auto& sighting = *sighted.sightings[proposal];
                // What the suite did is no evidence for one benchmark, whose own move must be beyond its noise.
                sighting.is_shown =
                    (!sighting.finding.suite_wide || change.episode.move_size() > 2 * change.episode.error) &&
                    !is_hollow_move(change.episode, run_, evidence_.results, origins);
                if (sighting.is_shown && !has_moved_off_known) {
                    take(sighting, change, series);
                }
            }
        }
    }

    void take_lapse(Sighting& sighting) {
        measure_lapse(sighting.finding.episode, run_, evidence_);
        taken_.push_back(sighting);
    }

    [[nodiscard]] std::vector<Finding> findings(std::span<const Sighting> sightings) {
        drop_unshared(sightings);
        std::ranges::stable_sort(taken_, {}, [](const Sighting& sighting) {
            return std::tuple(!sighting.finding.certain, sighting.finding.only_joins, sighting.finding.suite_wide);
        });
        std::vector<Finding> findings;
        std::unordered_multimap<Key, std::size_t> places;
        for (auto& sighting : taken_) {
            const auto& episode = sighting.finding.episode;
            const auto [first, last] = places.equal_range(episode.key);
            if (std::none_of(first, last, [&](const auto& entry) {
                    return signals::is_same_episode(findings[entry.second].episode, episode);
                })) {
                add_cause(sighting.finding);
                places.emplace(episode.key, findings.size());
                findings.push_back(std::move(sighting.finding));
            }
        }
        return findings;
    }

private:
    /// The series since a month or so before its first sighting.
    [[nodiscard]] Segmentation segmented(Key key, const SightedSeries& sighted, const Origins& origins) const {
        // A fainter suspicion of the suite says nothing of where a benchmark moved.
        constexpr double least_shared_chance = 0.3;
        std::vector<Proposal> proposals;
        auto start = run_;
        for (const auto* sighting : sighted.sightings) {
            const auto& episode = sighting->finding.episode;
            proposals.push_back(proposal_of(episode, sighting->expected));
            proposals.back().is_shared = sighting->finding.suite_wide && episode.probability > least_shared_chance;
            start = std::min(start, episode.start_run);
        }
        for (const auto* episode : sighted.known) {
            proposals.push_back(proposal_of(*episode, episode->move_size() * (episode->move.worse ? 1 : -1)));
            proposals.back().is_told = true;
            // A drift that has gone on is measured again as a whole.
            proposals.back().end_run =
                episode->kind == Kind::drift ? std::min(episode->end_run, start) : episode->end_run;
            proposals.back().onset_run = std::min(episode->onset_run, proposals.back().end_run);
        }
        std::ranges::move(monitor_.levels_of(key, timeline_), std::back_inserter(proposals));
        auto points = evidence_.results(key, {}, start, stats::visit_memory);
        std::ranges::move(evidence_.results(key, start + 1, run_, SIZE_MAX), std::back_inserter(points));
        return segment(key, points, origins, proposals, evidence_.settings.policy(*key));
    }

    void take(Sighting sighting, const Change& change, const Segmentation& series) {
        auto& finding = sighting.finding;
        const auto seen = std::exchange(finding.episode, change.episode);
        finding.episode.probability = seen.probability;
        finding.episode.grounds.suite_size = seen.grounds.suite_size;
        finding.episode.grounds.is_pool = seen.grounds.is_pool;
        finding.previous_run = change.previous_run;
        finding.baseline_run = change.baseline_run;
        const auto permanence = change.episode.kind == Kind::step ? permanence_of(change, series) : Permanence::lasting;
        if (permanence == Permanence::young || permanence == Permanence::waiting || permanence == Permanence::over) {
            if (auto unstable = finding.suite_wide ? std::nullopt : instability_in(change, series)) {
                unstable->probability = seen.probability;
                taken_.push_back({{.episode = *unstable, .certain = true, .previous_run = change.previous_run}});
            }
        }
        const bool is_detector_sure = finding.certain;
        finding.certain &= is_as_seen(change, seen, sighting.expected, series);
        finding.may_join = finding.certain && permanence == Permanence::waiting;
        finding.certain &= permanence == Permanence::lasting || permanence == Permanence::returning;
        finding.certain |= permanence == Permanence::overdue;
        // That the suite moved is no reason for a signal at another place.
        finding.only_joins |= finding.suite_wide && permanence != Permanence::overdue &&
                              (change.episode.start_run >= seen.end_run || change.episode.end_run <= seen.start_run);
        // The detector's certainty does not pass to a change that the results hold back.
        if (is_detector_sure && !finding.certain) {
            finding.episode.probability = std::min(seen.probability, stats::chance_of_change(change.p_value));
        }
        finding.only_returns = permanence == Permanence::returning;
        if (permanence != Permanence::over) {
            taken_.push_back(std::move(sighting));
        }
    }

    /// A move of the suite that few of its benchmarks show is shown only by chance.
    void drop_unshared(std::span<const Sighting> sightings) {
        constexpr double least_share = 0.25;
        std::map<std::size_t, double> margins;
        for (const auto& sighting : sightings) {
            if (sighting.finding.suite_wide) {
                margins[sighting.suite_move] += (sighting.is_shown ? 1 : 0) - least_share;
            }
        }
        std::erase_if(taken_, [&](const Sighting& sighting) {
            return sighting.finding.suite_wide && margins[sighting.suite_move] < 0;
        });
    }

    void add_cause(Finding& finding) {
        const auto& episode = finding.episode;
        const auto [known, is_new] =
            causes_.try_emplace({hardware_of(*episode.key), episode.start_run, episode.end_run});
        if (is_new) {
            known->second = signals::cause_between(timeline_.runs(), monitor_.runs_of(episode.key, timeline_),
                                                   episode.start_run, episode.end_run);
        }
        signals::record_cause(finding, known->second,
                              evidence_.successions.between(episode.key, episode.start_run, episode.end_run));
    }

    const Monitor& monitor_;
    RunIndex run_;
    const Evidence& evidence_;
    const Timeline& timeline_;
    std::vector<Sighting> taken_;
    std::map<std::tuple<std::string, RunIndex, RunIndex>, Cause> causes_;
};

} // namespace

std::vector<Finding> findings_of(std::vector<Sighting> sightings, std::span<const Signal> signals,
                                 const Monitor& monitor, RunIndex run, const Evidence& evidence) {
    SightingJudge judge(monitor, run, evidence);
    std::unordered_map<Key, SightedSeries> by_key;
    std::vector<Key> keys; // in the order of the sightings, so that every clone finds the same
    for (auto& sighting : sightings) {
        const auto& episode = sighting.finding.episode;
        if (is_lapse(episode.kind)) {
            judge.take_lapse(sighting);
            continue;
        }
        if (!by_key.contains(episode.key)) {
            keys.push_back(episode.key);
        }
        by_key[episode.key].sightings.push_back(&sighting);
    }
    for (const auto& signal : keys.empty() ? std::span<const Signal>() : signals) {
        for (const auto& episode : signal.episodes) {
            if (signal.certain && episode.is_of_level() && episode.onset_run <= run && by_key.contains(episode.key)) {
                by_key[episode.key].known.push_back(&episode);
            }
        }
    }
    for (const auto* key : keys) {
        judge.measure(key, by_key[key]);
    }
    return judge.findings(sightings);
}

} // namespace regress::analysis
