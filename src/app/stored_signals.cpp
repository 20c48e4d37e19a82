#include "app/stored_signals.h"

#include "analysis/versions.h"
#include "app/stored_results.h"
#include "method.h"
#include "support/console.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

using store::RunVersion;

/// The state is saved some runs behind the newest, so that a run that comes a little late, or in parts, needs no
/// rebuilding. Going over those runs again takes a few milliseconds, so a fleet gets only one.
std::size_t runs_behind(std::size_t series) {
    constexpr std::size_t most = 16;
    constexpr std::size_t results_to_repeat = 10'000;
    return std::clamp<std::size_t>(results_to_repeat / std::max<std::size_t>(1, series), 1, most);
}

std::string method_of(const config::Settings& settings, std::span<const Succession> successions) {
    auto text = fmt::format("{} {} {}", method_digest, settings.min_effect, settings.forced_min_effect.value_or(-1));
    const auto number = [](const auto& choice) { return choice ? static_cast<int>(*choice) : -1; };
    for (const auto& rule : settings.rules) {
        text += fmt::format("|{} {} {} {} {} {} {}", fmt::join(rule.match, ","), rule.metric,
                            rule.min_effect.value_or(-1), number(rule.better), number(rule.direction),
                            number(rule.ignore), rule.budget ? fmt::to_string(*rule.budget) : "");
    }
    for (const auto& succession : successions) {
        text += identity(*succession.former) + identity(*succession.key);
    }
    return text::digest(text);
}

/// Where to go on from a checkpoint.
struct Resumption {
    std::optional<std::size_t> saved; ///< the runs that the saved state has seen, if they are still as they were
    std::size_t applied = 0;          ///< the runs that the signals need not hear of again
};

Resumption resumption_of(const store::Checkpoint& checkpoint, std::span<const RunVersion> runs) {
    // Pruning takes runs from the front, and changes nothing that was learnt from them.
    const auto& applied = checkpoint.applied;
    const auto first = runs.empty() ? applied.end() : std::ranges::find(applied, runs[0].number, &RunVersion::number);
    const auto pruned = static_cast<std::size_t>(first - applied.begin());
    const auto same =
        static_cast<std::size_t>(std::mismatch(first, applied.end(), runs.begin(), runs.end()).first - first);
    const bool is_usable = checkpoint.saved >= pruned && checkpoint.saved - pruned <= same && same > 0;
    return {is_usable ? std::optional(checkpoint.saved - pruned) : std::nullopt, same};
}

Timeline timeline_of(const Branch& branch) {
    std::vector<RunInfo> infos;
    std::vector<RunNumber> numbers;
    for (const auto& run : branch.runs) {
        infos.push_back(run.info);
        numbers.push_back(run.number);
    }
    return Timeline(std::move(infos), std::move(numbers));
}

class Judge {
public:
    Judge(store::Database& database, const HistorySource& source, const config::Settings& settings, bool keeps)
        : database_(database), settings_(settings), shard_(source.shard), keeps_(keeps),
          branch_(source.branch(database)),
          timeline_(timeline_of(branch_)), context_{timeline_, settings.settle_after,
                                                    database.other_signal_ids(branch_.name), database.decisions(),
                                                    database.last_unstored()},
          results_(database, timeline_), evidence_{context_, settings, results_.of_series(), results_.successions()},
          monitor_(settings, shard_) {}

    /// `tonight` is absent for a command that only looks.
    Listing run(std::optional<RunNumber> tonight, analysis::Reach reach = analysis::Reach::news) {
        if (branch_.runs.empty()) {
            return {};
        }
        signals_ = database_.signals(branch_.name, timeline_);
        for (auto& signal : signals_) {
            if (const auto own = std::ranges::find(context_.decisions, signal.id, &Decision::signal);
                own != context_.decisions.end()) {
                signal.decision = *own;
            }
            for (auto& episode : signal.episodes) {
                signal.is_changed |= episode.key != results_.newest(episode.key);
                episode.key = results_.newest(episode.key);
            }
        }
        auto occasion = occasion_of(tonight.value_or(0));
        occasion.reach = reach;
        // All that came since the last `nightly` is news. Before the first, only the newest runs are.
        const auto judged = database_.newest_judged(branch_.name);
        const auto heard = judged == 0 ? occasion.newest : std::min(occasion.tonight, timeline_.at_or_before(judged));
        context_.first_news = heard - std::min(heard, signals::runs_of_news);
        catch_up(occasion.newest + 1);
        if (tonight) {
            analysis::tell(signals_, occasion, context_, settings_);
            database_.set_newest_judged(branch_.name, timeline_.number(occasion.newest));
        }
        if (keeps_) {
            database_.save_signals(branch_.name, signals_, timeline_);
        }
        // What the next `nightly` will tell is shown as new already.
        analysis::tell(signals_, occasion, context_, settings_);
        const auto runs = std::span(timeline_.runs()).first(occasion.newest + 1);
        Listing listing{
            {runs.begin(), runs.end()}, monitor_.keys(), analysis::list(signals_, occasion, context_, settings_)};
        analysis::add_surroundings(listing, evidence_);
        return listing;
    }

private:
    /// A run that comes late is judged with the later runs that have been judged already, and with no others.
    [[nodiscard]] analysis::Occasion occasion_of(RunNumber tonight) const {
        const auto own = std::ranges::find(branch_.runs, tonight, &store::StoredRun::number);
        analysis::Occasion occasion{.shard = shard_};
        occasion.tonight =
            own == branch_.runs.end() ? branch_.runs.size() - 1 : static_cast<std::size_t>(own - branch_.runs.begin());
        occasion.newest = std::max(occasion.tonight, timeline_.at_or_before(database_.newest_judged(branch_.name)));
        const double time = tonight == 0 ? now() : timeline_.runs()[occasion.tonight].time.value_or(now());
        for (const auto& mute : database_.mutes(time)) {
            occasion.muted.push_back(mute.pattern);
        }
        return occasion;
    }

    void catch_up(std::size_t count) {
        const auto scope =
            fmt::format("{} {}/{} {}", branch_.name, shard_.index, shard_.count, fmt::join(settings_.filters, " "));
        store::Checkpoint next{method_of(settings_, results_.successions())};
        for (const auto& run : branch_.runs) {
            next.applied.push_back({run.number, run.revision});
        }
        const auto last = database_.checkpoint(scope);
        auto from = last && last->method == next.method ? resumption_of(*last, next.applied) : Resumption{};
        if (!from.saved || *from.saved > count ||
            !database_.load_state(scope,
                                  [&](Unpacker& unpacker, const auto& key_of) { monitor_.load(unpacker, key_of); })) {
            monitor_ = analysis::Monitor(settings_, shard_);
            from.saved.reset();
        }
        next.applied.resize(std::max(count, from.applied));
        next.saved = std::max(from.saved.value_or(0),
                              count - std::min(count, runs_behind(branch_.runs[count - 1].measurements)));
        for (auto run = from.saved.value_or(0); run <= count; ++run) {
            if (keeps_ && run == next.saved && run != from.saved) {
                database_.save_state(scope, [&](Packer& packer, const auto& id_of) { monitor_.save(packer, id_of); });
            }
            if (run < count) {
                console::progress("Judging runs", run, count);
                if (run < from.applied) {
                    static_cast<void>(monitor_.advance(timeline_, run, results_.of_run(run)));
                } else {
                    analysis::judge_run(signals_, monitor_, run, results_.of_run(run), evidence_);
                }
            }
        }
        if (keeps_ &&
            (!last || last->method != next.method || last->saved != next.saved || last->applied != next.applied)) {
            database_.save_checkpoint(scope, next);
        }
    }

    store::Database& database_;
    const config::Settings& settings_;
    Shard shard_;
    bool keeps_;
    Branch branch_;
    Timeline timeline_;
    signals::Context context_;
    StoredResults results_;
    analysis::Evidence evidence_;
    analysis::Monitor monitor_;
    std::vector<Signal> signals_;
};

} // namespace

Listing judge_stored(store::Database& database, const HistorySource& source, const config::Settings& settings,
                     RunNumber tonight) {
    return Judge(database, source, settings, true).run(tonight);
}

Listing list_stored(store::Database& database, const HistorySource& source, const config::Settings& settings,
                    analysis::Reach reach) {
    const bool keeps = database.is_current() && database.is_writable();
    Listing listing;
    const auto work = [&] { listing = Judge(database, source, settings, keeps).run(std::nullopt, reach); };
    keeps ? database.write(work) : database.read(work);
    return listing;
}

void confirm_stored(store::Database& database, const HistorySource& source, const std::string& id, double probability) {
    database.write([&] {
        const auto branch = source.branch(database);
        const auto timeline = timeline_of(branch);
        auto all = database.signals(branch.name, timeline);
        if (const auto signal = std::ranges::find(all, id, &Signal::id); signal != all.end() && !signal->certain) {
            std::ranges::for_each(signal->episodes, [&](Episode& episode) { episode.probability = probability; });
            signal->certain = signal->is_due = true;
            signals::move_to(*signal, Stage::confirmed, signal->seen_run, timeline);
            database.save_signals(branch.name, all, timeline);
        }
    });
}

Listing list_signals(const HistorySource& source, const config::Settings& settings) {
    if (!source.is_database()) {
        return analysis::judge(analysis::join_versions(source.history()), settings);
    }
    store::Database database(source.db, store::IfMissing::fail);
    return list_stored(database, source, settings);
}

} // namespace regress::app
