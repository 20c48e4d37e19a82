#include "analysis/nightly/judging.h"

#include "analysis/history/versions.h"
#include "analysis/verdicts/ratios.h"
#include "signals/cause.h"
#include "signals/grouping.h"
#include "signals/matching.h"
#include "stats/robust.h"

#include <unordered_map>

namespace regress::analysis {
namespace {

/// A benchmark that has stopped, or is past its budget, has only its last result to show.
void measure_lapse(Episode& episode, const Gauging& gauging) {
    const auto last = gauging.results(episode.key, episode.start_run, gauging.run, 1);
    const double value = last.empty() ? 0 : last[0].value;
    if (episode.kind == Kind::budget) {
        episode.move = move_between(gauging.policy.budget.value_or(0), value, gauging.policy.better);
        episode.now = value;
    } else {
        episode.move = {.before = value, .worse = true};
    }
}

bool is_unmeasured(const Episode& episode) {
    return episode.is_of_level() && !episode.now;
}

/// The size of an episode's move, signed as the detector's are.
double worsening(const Episode& episode) {
    return episode.move_size() * (episode.move.worse ? 1 : -1);
}

bool is_beyond_noise(const Episode& episode) {
    return std::abs(worsening(episode)) > 2 * episode.error;
}

/// Among many benchmarks that step together, a few will spike on the run before or after, and so seem to step then.
/// One that moves as far as its suite, within a run of it, is taken to have moved with it.
void leave_to_suite(Sighting& own, const Episode& suite, double suite_size) {
    constexpr double likeness = 2;
    auto& episode = own.finding.episode;
    const double ratio = worsening(episode) / suite_size;
    if (episode.kind != Kind::step || ratio > likeness || ratio < 1 / likeness) {
        return;
    }
    if (episode.onset_run == suite.start_run) {
        episode.onset_run = suite.onset_run;
        episode.end_run = std::max(episode.end_run, suite.onset_run);
        own.finding.only_joins = true;
    } else if (own.finding.previous_run == suite.onset_run) {
        own.finding.previous_run = episode.start_run = std::min(episode.start_run, suite.start_run);
        own.finding.only_joins |= !own.finding.suite_wide;
    }
}

class RunJudge {
public:
    RunJudge(const Monitor& monitor, std::size_t run, const Evidence& evidence)
        : monitor_(monitor), run_(run), evidence_(evidence) {}

    /// Keeps the sightings that the results show, and of one change in one series only the surest.
    std::vector<Finding> findings_of(std::vector<Sighting> sightings) {
        keep_shown(sightings);
        std::ranges::stable_sort(sightings, {}, [](const Sighting& one) {
            return std::tuple(!one.finding.certain, one.finding.only_joins, one.finding.suite_wide);
        });
        std::vector<Finding> findings;
        std::unordered_multimap<Key, std::size_t> places;
        for (auto& sighting : sightings) {
            auto& finding = sighting.finding;
            const auto& episode = finding.episode;
            const auto [first, last] = places.equal_range(episode.key);
            if (std::none_of(first, last, [&](const auto& entry) {
                    return signals::is_same_episode(findings[entry.second].episode, episode);
                })) {
                finding.version = episode.is_of_level() ? version_between(evidence_.successions, episode.key,
                                                                          episode.start_run, episode.end_run)
                                                        : std::nullopt;
                finding.cause = finding.version ? Cause::environment : cause_of(episode);
                if (finding.cause == Cause::code && finding.is_pool && is_within_pool(episode)) {
                    finding.cause = Cause::unknown;
                }
                places.emplace(episode.key, findings.size());
                findings.push_back(std::move(finding));
            }
        }
        return findings;
    }

    void follow_all(std::vector<Signal>& signals, const std::function<bool(Key)>& reported) const {
        std::unordered_multimap<Key, const Episode*> of_environment;
        for (const auto& signal : signals) {
            for (const auto& episode : signal.episodes) {
                if (signal.certain && signal.cause == Cause::environment && episode.is_of_level() && episode.stands()) {
                    of_environment.emplace(episode.key, &episode);
                }
            }
        }
        for (auto& signal : signals) {
            if (!signal.certain || signal.stage() == Stage::recovered) {
                continue;
            }
            const bool is_open = signals::is_open(signal, run_, evidence_.context);
            for (auto& episode : signal.episodes) {
                if (episode.stands() && !is_unmeasured(episode) && run_ >= episode.end_run && reported(episode.key)) {
                    const auto old = episode.now;
                    follow(episode, gauging_of(episode.key),
                           signal.cause == Cause::environment ? 1 : excuse_for(episode, of_environment));
                    // A history has ever more settled signals, which are not stored again for mere noise, unless a
                    // chart would plainly contradict them.
                    constexpr double largest_lag = 0.15;
                    if (!is_open && episode.stands() && old && episode.now &&
                        std::abs(distance(*old, *episode.now)) <= std::min(3 * episode.noise, largest_lag)) {
                        episode.now = old;
                    }
                }
            }
            signals::review(signal, evidence_.context.timeline);
        }
    }

    /// A release before history format 3 stored its model's figures. They are measured when the runs are judged again,
    /// and the benchmarks that never moved are dropped.
    void measure_unmeasured(Signal& signal) const {
        constexpr std::size_t runs_after = 5;
        if (run_ < std::min(signal.end_run + runs_after, evidence_.context.timeline.runs().size() - 1) ||
            std::ranges::none_of(signal.episodes, is_unmeasured)) {
            return;
        }
        std::vector<Episode> moved;
        for (auto& episode : signal.episodes) {
            auto measured = episode;
            if (is_unmeasured(episode) && episode.start_run < episode.onset_run) {
                static_cast<void>(measure_young(measured, 0, gauging_of(episode.key)));
            }
            // One whose runs are gone cannot be checked, and stays as it is.
            const bool is_checked = is_unmeasured(episode) && !is_unmeasured(measured);
            const bool goes_its_way =
                measured.move.worse == episode.move.worse && measured.move.before != measured.move.after;
            episode = is_checked && goes_its_way ? measured : episode;
            episode.now = is_unmeasured(episode) ? episode.move.after : episode.now;
            if (!is_checked || (goes_its_way && is_beyond_noise(measured))) {
                moved.push_back(episode);
            }
        }
        if (!moved.empty()) {
            signal.episodes = std::move(moved);
        }
    }

private:
    bool measure(Sighting& sighting) const {
        auto& [finding, expected] = sighting;
        auto& episode = finding.episode;
        const auto gauging = gauging_of(episode.key);
        if (episode.kind > Kind::variance) {
            measure_lapse(episode, gauging);
            return true;
        }
        if (!measure_young(episode, finding.baseline_run, gauging)) {
            return false;
        }
        finding.previous_run = evidence_.results(episode.key, 0, episode.onset_run - 1, 1).at(0).run;
        if (episode.is_of_level() &&
            is_hollow_gain(*episode.key, episode.move, evidence_.results, episode.onset_run, run_)) {
            return false;
        }
        // What the suite did is no evidence for one benchmark, whose own move must be beyond its noise.
        return is_shown(episode, expected, gauging.policy) && (!finding.suite_wide || is_beyond_noise(episode));
    }

    void keep_shown(std::vector<Sighting>& sightings) const {
        // A move of the suite that fewer than this share of its benchmarks show is shown only by chance.
        constexpr double least_share = 0.25;
        const auto suite_move = [](const Sighting& one) { return std::pair(one.finding.suite_size, one.expected); };
        struct SuiteMove {
            Episode seen;
            std::vector<double> sizes; ///< 0 in the benchmarks that do not show it
            double margin = 0;
            double size = 0; ///< if it moves most benchmarks alike
        };
        std::map<std::pair<std::size_t, double>, SuiteMove> moves;
        std::unordered_multimap<Key, const SuiteMove*> moves_of;
        std::vector<Sighting> shown;
        for (auto& one : sightings) {
            const auto seen = one.finding.episode;
            const bool shows = measure(one);
            if (one.finding.suite_wide) {
                auto& move = moves.try_emplace(suite_move(one), SuiteMove{seen}).first->second;
                move.margin += (shows ? 1 : 0) - least_share;
                move.sizes.push_back(shows ? worsening(one.finding.episode) : 0);
                moves_of.emplace(seen.key, &move);
            }
            if (shows) {
                shown.push_back(std::move(one));
            }
        }
        std::erase_if(shown,
                      [&](const Sighting& one) { return one.finding.suite_wide && moves[suite_move(one)].margin < 0; });
        for (auto& [key, move] : moves) {
            const double middle = median(move.sizes);
            const bool is_alike = stats::mad(move.sizes, middle) < std::abs(middle) / 2;
            // A fainter suspicion of the suite is no reason to hold anything back.
            constexpr double least_chance = 0.3;
            move.size = is_alike && move.seen.kind == Kind::step && move.seen.probability > least_chance ? middle : 0;
        }
        for (auto& one : shown) {
            for (auto [at, end] = moves_of.equal_range(one.finding.episode.key); at != end; ++at) {
                if (at->second->size != 0) {
                    leave_to_suite(one, at->second->seen, at->second->size);
                }
            }
        }
        sightings = std::move(shown);
    }

    [[nodiscard]] Gauging gauging_of(Key key) const {
        return {evidence_.results, run_, evidence_.settings.policy(*key),
                monitor_.kinds_of(key, evidence_.context.timeline)};
    }

    /// A faster machine mends no regression.
    static double excuse_for(const Episode& episode,
                             const std::unordered_multimap<Key, const Episode*>& of_environment) {
        double factor = 1;
        for (auto [at, end] = of_environment.equal_range(episode.key); at != end; ++at) {
            const auto& later = *at->second;
            factor *=
                later.onset_run > episode.onset_run && later.move.after > 0 ? 1 + later.move.change.value_or(0) : 1;
        }
        return factor;
    }

    /// Whether a step only goes where the pool's machines have taken the benchmark before, as a kind that is not yet
    /// told apart would.
    [[nodiscard]] bool is_within_pool(const Episode& episode) const {
        // About a month of nights, in which one such result may be a spike.
        constexpr std::size_t results_asked = 30;
        constexpr std::ptrdiff_t least_visits = 2;
        constexpr double most_of_step = 0.8;
        const auto earlier = evidence_.results(episode.key, 0, episode.start_run, results_asked);
        return episode.kind == Kind::step && std::ranges::count_if(earlier, [&](const Point& point) {
                                                 return share_kept(episode.move, point.value) > most_of_step;
                                             }) >= least_visits;
    }

    Cause cause_of(const Episode& episode) {
        const auto& timeline = evidence_.context.timeline;
        const auto [known, is_new] =
            causes_.try_emplace({hardware_of(*episode.key), episode.start_run, episode.end_run});
        if (is_new) {
            known->second = signals::cause_between(timeline.runs(), monitor_.runs_of(episode.key, timeline),
                                                   episode.start_run, episode.end_run);
        }
        return known->second;
    }

    const Monitor& monitor_;
    std::size_t run_;
    const Evidence& evidence_;
    std::map<std::tuple<std::string, std::size_t, std::size_t>, Cause> causes_;
};

} // namespace

void judge_run(std::vector<Signal>& signals, Monitor& monitor, std::size_t run, std::span<const Result> results,
               const Evidence& evidence) {
    auto sightings = monitor.advance(evidence.context.timeline, run, results);
    std::vector<bool> has_reported; // by a key's serial
    for (const auto& result : results) {
        has_reported.resize(std::max(has_reported.size(), result.key->serial + 1));
        has_reported[result.key->serial] = true;
    }
    const auto reported = [&](Key key) { return key->serial < has_reported.size() && has_reported[key->serial]; };
    RunJudge judge(monitor, run, evidence);
    for (auto& signal : signals) {
        judge.measure_unmeasured(signal);
    }
    signals::group(signals, judge.findings_of(std::move(sightings)), run, reported, evidence.context);
    judge.follow_all(signals, [&](Key key) { return reported(key) && monitor.watches(key); });
}

} // namespace regress::analysis
