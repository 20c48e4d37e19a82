#pragma once

#include "model/decision.h"
#include "model/difference.h"
#include "model/episode.h"
#include "model/succession.h"
#include "model/timeline.h"

#include <functional>

namespace regress {

/// The numbers of these two are stored in history databases.
enum class Cause { code = 0, environment = 1, unknown = 2 };
enum class Stage { suspected = 0, withdrawn = 1, confirmed = 2, told = 3, recovered = 4 };

/// An episode as one run shows it, with what is needed to find its signal.
struct Finding {
    Episode episode;
    bool certain = false;      ///< worth telling; else only suspected
    bool only_joins = false;   ///< worth telling only as part of a signal that there is anyway
    bool suite_wide = false;   ///< found as part of a move of the whole suite
    bool may_join = false;     ///< only suspected because it may not last, which need not keep it out of a signal
    bool only_returns = false; ///< to the level before a short one
    RunIndex previous_run;     ///< of the series' last result before the onset
    RunIndex baseline_run;     ///< where the level before it began
    Cause recorded_cause = Cause::unknown;
    std::vector<Difference> key_changes; ///< the series' own settings and versions that changed with it
};

/// A signal's step from one stage to the next.
template <typename Run>
struct BasicEvent {
    Stage stage = Stage::suspected;
    Run run{};
    RunNumber number = RunNumber::none; ///< none once the run is gone
    std::optional<double> time;
    std::string commit;
    bool operator==(const BasicEvent&) const = default;
};
using Event = BasicEvent<RunIndex>;

/// The episodes of one cause, followed from the first suspicion to the recovery. Its range is where theirs overlap.
template <typename Run>
struct BasicSignal {
    Kind kind = Kind::step;
    bool certain = false;
    bool suite_wide = false;
    Run start_run{};
    Run onset_run{};
    Run end_run{};
    std::vector<BasicEpisode<Run>> episodes; ///< never empty; all go the same way
    std::string id;
    std::vector<std::string> former_ids;   ///< that lead to it too
    Cause recorded_cause = Cause::unknown; ///< going by what the runs record; `signals::cause_of` has the last word
    std::vector<BasicEvent<Run>> events;
    Run seen_run{}; ///< when it was last observed
    RunInfo start;
    RunInfo end;
    std::optional<Decision> decision;
    bool is_due = false; ///< whether it was confirmed while people were listening, and not in an imported past

    bool operator==(const BasicSignal&) const = default;

    /// That the surest of its episodes is real.
    [[nodiscard]] double probability() const {
        return std::ranges::max_element(episodes, {}, &BasicEpisode<Run>::probability)->probability;
    }
    [[nodiscard]] bool goes_by(const std::string& name) const {
        return name == id || std::ranges::find(former_ids, name) != former_ids.end();
    }
    [[nodiscard]] bool was_confirmed() const { return event(Stage::confirmed) != nullptr; }
    [[nodiscard]] Stage stage() const { return events.back().stage; }
    [[nodiscard]] const BasicEvent<Run>* event(Stage which) const {
        const auto found = std::ranges::find(events, which, &BasicEvent<Run>::stage);
        return found == events.end() ? nullptr : &*found;
    }
};
using Signal = BasicSignal<RunIndex>;

/// Which run stands in for one that is gone.
enum class Neighbour { before, after };

/// The same signal with its runs named in another way. `rename(run, neighbour)` gives each its new name.
template <typename To, typename From, typename Rename>
[[nodiscard]] BasicSignal<To> with_runs(BasicSignal<From> from, const Rename& rename) {
    BasicSignal<To> to{.kind = from.kind,
                       .certain = from.certain,
                       .suite_wide = from.suite_wide,
                       .start_run = rename(from.start_run, Neighbour::before),
                       .onset_run = rename(from.onset_run, Neighbour::after),
                       .end_run = rename(from.end_run, Neighbour::after),
                       .id = std::move(from.id),
                       .former_ids = std::move(from.former_ids),
                       .recorded_cause = from.recorded_cause,
                       .seen_run = rename(from.seen_run, Neighbour::after),
                       .start = std::move(from.start),
                       .end = std::move(from.end),
                       .decision = std::move(from.decision),
                       .is_due = from.is_due};
    for (const auto& episode : from.episodes) {
        to.episodes.push_back({.key = episode.key,
                               .kind = episode.kind,
                               .start_run = rename(episode.start_run, Neighbour::before),
                               .onset_run = rename(episode.onset_run, Neighbour::after),
                               .end_run = rename(episode.end_run, Neighbour::after),
                               .base_run = rename(episode.base_run, Neighbour::before),
                               .move = episode.move,
                               .now = episode.now,
                               .noise = episode.noise,
                               .error = episode.error,
                               .probability = episode.probability,
                               .status = episode.status,
                               .is_slight = episode.is_slight,
                               .grounds = episode.grounds});
        if (episode.back_run) {
            to.episodes.back().back_run = rename(*episode.back_run, Neighbour::after);
        }
    }
    for (auto& event : from.events) {
        to.events.push_back(
            {event.stage, rename(event.run, Neighbour::after), event.number, event.time, std::move(event.commit)});
    }
    return to;
}

} // namespace regress
