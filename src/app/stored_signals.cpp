#include "app/stored_signals.h"

#include "analysis/nightly/review.h"
#include "app/branch_signals.h"
#include "app/stored_results.h"
#include "method.h"
#include "model/means.h"
#include "signals/merging.h"
#include "store/checkpoints.h"
#include "store/decisions.h"
#include "support/console.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace regress::app {
namespace {

/// The state is saved some runs behind the newest, so that a run that comes a little late, or in parts, needs no
/// rebuilding. Going over those runs again takes a few milliseconds, so a fleet gets only one.
std::size_t runs_behind(std::size_t series) {
    constexpr std::size_t most = 16;
    constexpr std::size_t results_to_repeat = 10'000;
    return std::clamp<std::size_t>(results_to_repeat / std::max<std::size_t>(1, series), 1, most);
}

std::string method_of(const config::Settings& settings, const Successions& successions, const std::string& renames) {
    auto text = fmt::format("{} {} {}", method_digest, renames, settings.min_effect);
    const auto number = [](const auto& choice) { return choice ? static_cast<int>(*choice) : -1; };
    for (const auto& rule : settings.rules) {
        text += fmt::format("|{} {} {} {} {} {} {}", fmt::join(rule.match, ","), rule.metric,
                            rule.min_effect.value_or(-1), number(rule.better), number(rule.direction),
                            number(rule.ignore), rule.budget ? fmt::to_string(*rule.budget) : "");
    }
    return text::digest(text + successions.digest());
}

/// How far a list of runs from earlier still holds.
struct Agreement {
    std::size_t runs = 0; ///< at the start of today's list
    bool is_whole = false;
};

template <typename Item>
Agreement agreement_of(const std::vector<Item>& earlier, const std::vector<Item>& today) {
    // Pruning takes runs from the front, and changes nothing that was learnt from them.
    const auto first = std::ranges::find(earlier, today.at(0));
    const auto end = std::mismatch(first, earlier.end(), today.begin(), today.end()).first;
    return {static_cast<std::size_t>(end - first), end == earlier.end() && end != first};
}

// A run's fingerprint is the same in every clone. With this many hex digits, one change in four billion goes unseen.
constexpr std::size_t fingerprint_size = 8;

std::string fingerprints_of(std::span<const store::StoredRun> runs) {
    std::string all;
    for (const auto& run : runs) {
        all.append(text::digest(run.info.identity + std::to_string(run.revision)), 0, fingerprint_size);
    }
    return all;
}

std::vector<std::string_view> each_of(std::string_view fingerprints) {
    std::vector<std::string_view> all;
    for (std::size_t at = 0; at < fingerprints.size(); at += fingerprint_size) {
        all.push_back(fingerprints.substr(at, fingerprint_size));
    }
    return all;
}

/// A branch that has runs, judged up to one of them.
class Judge {
public:
    /// `tonight` is absent for a command that only looks.
    Judge(store::Database& database, const Branch& branch, Shard shard, const config::Settings& settings,
          std::optional<RunNumber> tonight)
        : database_(database), branch_(branch), settings_(settings), keeps_(tonight.has_value()),
          timeline_(timeline_of(branch)),
          stored_(database, branch, timeline_), context_{timeline_, settings.settle_after, stored_.other_ids(),
                                                         stored_.facts()},
          results_(database, timeline_), evidence_{context_, settings, results_.of_series(), results_.successions()},
          monitor_(settings, shard), signals_(stored_.signals()), occasion_{.shard = shard},
          scope_(fmt::format("{}/{} {}", shard.index, shard.count, text::digest(text::join(settings.filters, " ")))),
          progress_{method_of(settings, results_.successions(), store::renames_digest(database)),
                    fingerprints_of(branch.runs)} {
        const auto earlier = store::progress(database, branch.name);
        set_occasion(tonight.value_or(RunNumber::none), earlier);
        const auto own = earlier.find(scope_);
        judge(own == earlier.end() || own->second.method != progress_.method
                  ? 0
                  : agreement_of(each_of(own->second.heard), each_of(progress_.heard)).runs);
    }

    [[nodiscard]] const std::vector<Signal>& signals() const { return signals_; }

    /// A command that only looks shows as new what the next `nightly` will tell.
    Listing tell(analysis::Reach reach) {
        analysis::tell(signals_, occasion_, context_, settings_);
        if (keeps_) {
            stored_.save(signals_);
            progress_.newest = store::ref_to(branch_.runs[occasion_.newest]);
            store::save_progress(database_, branch_.name, scope_, progress_);
        }
        occasion_.reach = reach;
        const auto runs = std::span(timeline_.runs()).first(occasion_.newest + 1);
        Listing listing{{runs.begin(), runs.end()},
                        monitor_.keys(),
                        analysis::list(signals_, occasion_, context_, settings_),
                        analysis::lately_withdrawn(signals_, occasion_)};
        analysis::add_surroundings(listing, evidence_);
        return listing;
    }

private:
    /// A run that comes late is judged with the later runs that have been judged already, and with no others.
    void set_occasion(RunNumber tonight, const std::map<std::string, store::Progress>& earlier) {
        std::optional<RunIndex> judged;
        for (const auto& entry : earlier) {
            judged = std::max(judged.value_or(RunIndex()), stored_.place_of(entry.second.newest, Neighbour::before));
        }
        const auto own = std::ranges::find(branch_.runs, tonight, &store::StoredRun::number);
        occasion_.tonight = std::min(RunIndex(own - branch_.runs.begin()), RunIndex(branch_.runs.size()) - 1);
        occasion_.newest = std::max(occasion_.tonight, judged.value_or(RunIndex()));
        const double time =
            tonight == RunNumber::none ? now() : timeline_.runs()[occasion_.tonight].time.value_or(now());
        for (const auto& mute : store::mutes(database_, time)) {
            occasion_.muted.push_back(mute.pattern);
        }
        // All that came since the last `nightly` is news. Before the first, only the newest runs are.
        const auto heard = judged ? std::min(occasion_.tonight, *judged) : occasion_.newest;
        context_.first_news = heard.back(signals::runs_of_news);
    }

    /// The signals have `heard` of this many runs.
    void judge(std::size_t heard) {
        std::map<std::string, std::vector<Event>> doubted;
        for (auto& signal : signals_) {
            std::ranges::for_each(signal.episodes,
                                  [&](Episode& episode) { episode.key = results_.successions().newest(episode.key); });
        }
        signals::merge_duplicates(signals_, timeline_, [&](const Signal& one, const Signal& other) {
            return stored_.are_distinct(one, other);
        });
        for (auto& signal : signals_) {
            signal.decision = signals::decision_on(signal, context_.facts);
            if (stored_.is_undermined(signal) && signal.stage() != Stage::withdrawn &&
                std::ranges::any_of(signal.episodes, [&](const Episode& episode) {
                    return occasion_.shard.holds(*episode.key) && !settings_.policy(*episode.key).ignore;
                })) {
                heard = std::min(heard, signal.start_run.value());
                // What the results do not plainly show, the detector may yet find again.
                if (!analysis::keep_borne_out(signal, occasion_.newest, evidence_)) {
                    doubted[signal.id] = signal.events;
                    signals::withdraw(signal, occasion_.newest, timeline_);
                }
            }
        }
        catch_up(heard, occasion_.newest + 1);
        for (auto& signal : signals_) {
            if (doubted.contains(signal.id)) {
                signals::keep_outcome(signal, doubted.at(signal.id), occasion_.newest, timeline_);
            } else if (signals::is_news(signal, occasion_.newest)) {
                // Another clone may have told what this one has only now found.
                stored_.add_announcements(signal);
                stored_.add_earlier_telling(signal, signals_);
            }
        }
    }

    /// Gives the number of runs that the loaded state has seen, which is no more than `most`.
    std::size_t load_state(const std::vector<store::RunVersion>& runs, std::size_t most) {
        const auto last = store::checkpoint(database_, branch_.name + " " + scope_);
        const auto seen = last && last->method == progress_.method ? agreement_of(last->runs, runs) : Agreement{};
        if (seen.is_whole && seen.runs <= most &&
            store::load_state(database_, branch_.name + " " + scope_, [&](std::istream& stream, const auto& key_of) {
                return monitor_.load(stream, key_of);
            })) {
            return seen.runs;
        }
        monitor_ = analysis::Monitor(settings_, occasion_.shard);
        return 0;
    }

    /// The series of means in which the next run may show a change, or say more of one.
    [[nodiscard]] std::vector<Key> means_to_judge() const {
        auto keys = monitor_.unsteady_means();
        for (const auto& signal : signals_) {
            for (const auto& episode : signal.episodes) {
                if (episode.stands() && is_mean_key(episode.key)) {
                    keys.push_back(episode.key);
                }
            }
        }
        std::ranges::sort(keys, key_less);
        keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
        return keys;
    }

    void catch_up(std::size_t heard, std::size_t count) {
        store::Checkpoint next{progress_.method};
        for (const auto& run : branch_.runs) {
            next.runs.push_back({run.number, run.revision});
        }
        const RunIndex first(load_state(next.runs, std::min(heard, count)));
        next.runs.resize(count - std::min(count, runs_behind(branch_.runs[count - 1].measurements)));
        for (auto run = first; run < count; ++run) {
            if (keeps_ && run == next.runs.size() && run > first) {
                store::save_state(database_, branch_.name + " " + scope_, next,
                                  [&](std::ostream& stream, const auto& id_of) { monitor_.save(stream, id_of); });
            }
            console::progress("Judging runs", run, count);
            if (run < heard) {
                analysis::watch_run(monitor_, run, results_.of_run(run), evidence_);
            } else {
                analysis::judge_run(signals_, monitor_, run, results_.of_run(run, means_to_judge()), evidence_);
            }
        }
        progress_.heard.resize(std::max(count, heard) * fingerprint_size);
    }

    store::Database& database_;
    const Branch& branch_;
    const config::Settings& settings_;
    bool keeps_;
    Timeline timeline_;
    BranchSignals stored_;
    signals::Context context_;
    StoredResults results_;
    analysis::Evidence evidence_;
    analysis::Monitor monitor_;
    std::vector<Signal> signals_;
    analysis::Occasion occasion_;
    std::string scope_;
    store::Progress progress_;
};

Listing listing_of(store::Database& database, const HistorySource& source, const config::Settings& settings,
                   std::optional<RunNumber> tonight, analysis::Reach reach) {
    const auto branch = source.branch(database);
    return branch.runs.empty() ? Listing{} : Judge(database, branch, source.shard, settings, tonight).tell(reach);
}

} // namespace

Listing judge_stored(store::Database& database, const HistorySource& source, const config::Settings& settings,
                     RunNumber tonight) {
    return listing_of(database, source, settings, tonight, analysis::Reach::news);
}

Listing list_stored(store::Database& database, const HistorySource& source, const config::Settings& settings,
                    analysis::Reach reach) {
    return listing_of(database, source, settings, std::nullopt, reach);
}

std::vector<Signal> signals_of(store::Database& database, const Branch& branch, const config::Settings& settings) {
    return branch.runs.empty() ? std::vector<Signal>{} : Judge(database, branch, {}, settings, std::nullopt).signals();
}

void confirm_stored(store::Database& database, const HistorySource& source, const std::string& id, double probability) {
    const auto branch = source.branch(database);
    if (branch.runs.empty()) {
        return;
    }
    const auto timeline = timeline_of(branch);
    const BranchSignals stored(database, branch, timeline);
    auto all = stored.signals();
    if (const auto signal = std::ranges::find(all, id, &Signal::id); signal != all.end() && !signal->certain) {
        std::ranges::for_each(signal->episodes, [&](Episode& episode) { episode.probability = probability; });
        signal->certain = signal->is_due = true;
        signals::move_to(*signal, Stage::confirmed, signal->seen_run, timeline);
        stored.save(all);
    }
}

} // namespace regress::app
