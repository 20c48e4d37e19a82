#include "signals/grouping.h"

#include "signals/matching.h"
#include "signals/naming.h"

#include <cmath>
#include <unordered_map>
#include <utility>

namespace regress::signals {
namespace {

// A suspicion can come back for as long as the detector looks for its step.
constexpr std::size_t runs_in_view = 12;

/// The same change seen again has more results behind its figures, and after a late run a narrower range. A drift
/// keeps its start, and goes on.
void update(Episode& known, const Episode& episode) {
    if (known.kind == Kind::unstable) {
        return; // it is said once
    }
    if (is_same_step(known, episode)) {
        const auto old = std::exchange(known, episode);
        known.start_run = std::max(old.start_run, episode.start_run);
        known.end_run = std::max(known.start_run, std::min(old.end_run, episode.end_run));
        known.onset_run = std::clamp(episode.onset_run, std::min(known.start_run + 1, known.end_run), known.end_run);
        known.back_run = old.back_run;
        // One that grows as results come is the likelier to be a ramp.
        known.is_slight |= old.is_slight && episode.move_size() < 2 * old.move_size();
    } else if (episode.end_run >= known.end_run && episode.is_of_level() &&
               share_kept(known.move, episode.move.after) > 0) {
        const bool is_whole = episode.start_run <= known.start_run;
        known.kind = Kind::drift;
        known.is_slight = true;
        known.end_run = episode.end_run;
        known.move = is_whole ? episode.move
                              : Move{known.move.before,
                                     episode.move.after,
                                     move_between(known.move.before, episode.move.after, {}).change,
                                     {},
                                     known.move.worse};
        known.start_run = std::min(known.start_run, episode.start_run);
        known.now = episode.now;
        known.probability = std::max(known.probability, episode.probability);
    }
}

/// A first result far from its level is mostly a spike. It is none if another metric of the same process changed for
/// good on that very run, as when new graph breaks bring a longer compilation.
bool is_borne_out_by(const Signal& signal, const Episode& episode) {
    constexpr double plain_z = 5;
    return episode.kind == Kind::step && episode.move_size() > plain_z * episode.noise &&
           std::ranges::any_of(signal.episodes, [&](const Episode& other) {
               return other.onset_run == episode.onset_run && other.key->benchmark == episode.key->benchmark &&
                      other.key->dimensions == episode.key->dimensions && other.key->metric != episode.key->metric;
           });
}

/// Whether its steps may be the first pieces of a drift.
bool may_be_ramp(const Signal& signal) {
    return signal.kind == Kind::drift || std::ranges::all_of(signal.episodes, &Episode::is_slight);
}

class Grouper {
public:
    Grouper(std::vector<Signal>& signals, RunIndex run, const Context& context)
        : signals_(signals), run_(run), context_(context), timeline_(context.timeline) {
        for (std::size_t s = 0; s < signals.size(); ++s) {
            for (std::size_t e = 0; signals[s].certain && e < signals[s].episodes.size(); ++e) {
                known_.emplace(signals[s].episodes[e].key, std::pair(s, e));
            }
        }
    }

    /// Says whether the finding is of a known episode, or only takes one back. Neither is news.
    bool take_known(const Finding& finding) {
        const auto& episode = finding.episode;
        bool undoes = false;
        bool comes_again = false;
        for (auto [at, end] = known_.equal_range(episode.key); at != end; ++at) {
            auto& signal = signals_[at->second.first];
            auto& known = signal.episodes[at->second.second];
            // A suite shows far smaller steps than one benchmark does, so the pieces of its ramps are smaller too.
            constexpr double largest_suite_piece = 0.025;
            known.is_slight &= !signal.suite_wide || signal.kind != Kind::step || known.kind != Kind::step ||
                               known.move_size() < largest_suite_piece;
            const bool is_piece = !is_same_step(known, episode) && known.onset_run != episode.onset_run;
            if (is_same_episode(known, episode) && !(is_piece && is_followed(known, episode))) {
                // A figure is that of its signal's commits, and a plain step keeps its own. What creeps on from there
                // shows in what remains.
                if ((finding.certain || finding.may_join) && (known.stands() || *known.back_run > run_) &&
                    (!is_piece || may_be_ramp(signal))) {
                    update(known, episode);
                    fit_range(signal, known);
                }
                return true;
            }
            if (known.is_of_level() && episode.is_of_level() && known.onset_run < episode.onset_run) {
                // A faster machine mends no regression, unless it lands just where the benchmark was.
                const bool is_machines = finding.recorded_cause == Cause::environment &&
                                         signal.recorded_cause != Cause::environment &&
                                         std::abs(share_kept(known.move, episode.move.after)) > 0.2;
                undoes |= known.back_run.value_or(RunIndex::last()) > episode.start_run && !is_machines &&
                          is_open(signal, episode.start_run, context_) && only_undoes(episode, known);
                comes_again |= known.move.worse == episode.move.worse && known.back_run >= finding.baseline_run;
            }
        }
        // People were told that it had gone, so its return is news.
        return undoes || (finding.only_returns && !comes_again);
    }

    void take_new(const Finding& finding) {
        const auto fits = [&](bool certain) {
            return std::ranges::find_if(signals_, [&](const Signal& signal) {
                // What people decided of a suspicion says nothing of other series.
                const bool is_barred = !certain && signal.decision && !signal.was_confirmed() &&
                                       std::ranges::count(signal.episodes, finding.episode.key, &Episode::key) == 0;
                return signal.certain == certain && !is_barred &&
                       (is_same_cause(signal, finding, timeline_) || suspects(signal, finding));
            });
        };
        if (const auto confirmed = fits(true); confirmed != signals_.end()) {
            if (finding.certain || finding.may_join || is_borne_out_by(*confirmed, finding.episode)) {
                join(*confirmed, finding);
            }
            return;
        }
        if (finding.only_joins) {
            return;
        }
        const auto suspected = fits(false);
        auto& signal = suspected == signals_.end() ? signals_.emplace_back() : *suspected;
        if (!signal.id.empty() && !finding.certain && renewed_.contains(signal.id)) {
            join(signal, finding);
            return;
        }
        begin(signal, finding);
        if (signal.id.empty()) {
            name(signal, run_, signals_, context_);
        }
        renewed_.insert(signal.id);
    }

    /// Withdraws the suspicions that this run ended.
    void finish(const std::function<bool(Key)>& reported) {
        for (auto& signal : signals_) {
            if (!signal.certain && !renewed_.contains(signal.id) && run_ >= signal.seen_run &&
                reported(signal.episodes[0].key)) {
                move_to(signal, Stage::withdrawn, run_, timeline_);
            }
        }
        std::erase_if(signals_, [&](const Signal& signal) {
            return signal.stage() == Stage::withdrawn && !signal.decision && !signal.was_confirmed() &&
                   signal.seen_run + runs_in_view < run_;
        });
    }

private:
    /// Whether another episode of the series lies between these two, and has that part of the way already.
    [[nodiscard]] bool is_followed(const Episode& known, const Episode& episode) const {
        const auto [first, last] = known_.equal_range(known.key);
        return known.is_of_level() && std::any_of(first, last, [&](const auto& entry) {
                   const auto& other = signals_[entry.second.first].episodes[entry.second.second];
                   return other.is_of_level() && other.move.worse == known.move.worse && other.stands() &&
                          known.onset_run < other.onset_run && other.onset_run <= episode.onset_run && &other != &known;
               });
    }

    /// A suspicion's range may shift from run to run, so it is also known by its series.
    [[nodiscard]] bool suspects(const Signal& signal, const Finding& finding) const {
        return !signal.certain && !renewed_.contains(signal.id) && finding.episode.start_run < signal.seen_run &&
               run_ > signal.start_run && std::ranges::any_of(signal.episodes, [&](const Episode& other) {
                   return other.key == finding.episode.key && other.move.worse == finding.episode.move.worse &&
                          other.is_of_level() == finding.episode.is_of_level();
               });
    }

    void begin(Signal& signal, const Finding& finding) {
        const auto& episode = finding.episode;
        signal.kind = episode.kind;
        signal.certain = finding.certain;
        signal.suite_wide = false;
        signal.recorded_cause = finding.recorded_cause;
        signal.start_run = episode.start_run;
        signal.onset_run = episode.onset_run;
        signal.end_run = episode.end_run;
        signal.start = timeline_.runs()[episode.start_run];
        signal.end = timeline_.runs()[episode.end_run];
        signal.episodes.clear();
        signal.is_due = finding.certain && run_ >= context_.first_news;
        move_to(signal, finding.certain ? Stage::confirmed : Stage::suspected, run_, timeline_);
        join(signal, finding);
    }

    void join(Signal& signal, const Finding& finding) {
        signal.episodes.push_back(finding.episode);
        if (!signal.suite_wide && finding.episode.is_of_level() &&
            2 * signal.episodes.size() > finding.episode.grounds.suite_size) {
            const auto machine = hardware_of(*finding.episode.key);
            const auto moved = std::ranges::count_if(
                signal.episodes, [&](const Episode& one) { return hardware_of(*one.key) == machine; });
            // Fewer benchmarks than this are better named.
            constexpr std::ptrdiff_t least_suite = 4;
            signal.suite_wide =
                moved >= least_suite && 2 * static_cast<std::size_t>(moved) > finding.episode.grounds.suite_size;
        }
        // A benchmark that joins a drift does not draw it out, or it would gather all that follows.
        fit_range(signal, signal.kind == Kind::drift ? signal.episodes[0] : finding.episode);
        add_key_changes(signal, finding);
    }

    /// They stand among the facts of the signal's two runs, with the benchmark's name where another's values differ.
    static void add_key_changes(Signal& signal, const Finding& finding) {
        for (auto [fact, before, after] : finding.key_changes) {
            auto& start = signal.start.environment;
            auto& end = signal.end.environment;
            if (start.contains(fact) && end.contains(fact) && fact.starts_with(setting_prefix) &&
                (start.at(fact) != before || end.at(fact) != after)) {
                fact += " of " + finding.episode.key->benchmark;
            }
            start[fact] = before;
            end[fact] = after;
        }
    }

    /// Steps narrow a signal's range. Once they turn out to be a drift, it spans that.
    void fit_range(Signal& signal, const Episode& episode) {
        if (episode.kind != Kind::drift && signal.kind != Kind::drift) {
            narrow(signal, episode, timeline_);
        } else if (episode.end_run > signal.end_run && may_be_ramp(signal)) {
            signal.kind = Kind::drift;
            signal.end_run = episode.end_run;
            signal.end = timeline_.runs()[episode.end_run];
        }
        signal.seen_run = std::max(signal.seen_run, run_);
    }

    std::vector<Signal>& signals_;
    RunIndex run_;
    const Context& context_;
    const Timeline& timeline_;
    std::unordered_multimap<Key, std::pair<std::size_t, std::size_t>> known_; ///< each series' signals and episodes
    std::set<std::string> renewed_; ///< the signals that this run has begun anew
};

} // namespace

void group(std::vector<Signal>& signals, std::vector<Finding> findings, RunIndex run,
           const std::function<bool(Key)>& reported, const Context& context) {
    // The sharpest and surest changes say where a cause lies, and the vaguer ones join them.
    std::ranges::stable_sort(findings, {}, [](const Finding& one) {
        return std::tuple(!one.certain, one.only_joins, one.episode.end_run - one.episode.start_run,
                          -one.episode.probability);
    });
    Grouper grouper(signals, run, context);
    std::erase_if(findings, [&](const Finding& finding) { return grouper.take_known(finding); });
    for (const auto& finding : findings) {
        grouper.take_new(finding);
    }
    grouper.finish(reported);
}

} // namespace regress::signals
