#pragma once

#include "model/decision.h"
#include "model/episode.h"
#include "model/timeline.h"

#include <functional>

namespace regress {

/// The numbers of these two are stored in history databases, as are those of `Kind`.
enum class Cause { code = 0, environment = 1, unknown = 2 };
enum class Stage { suspected = 0, withdrawn = 1, confirmed = 2, told = 3, recovered = 4 };

/// An episode as one run shows it, with what is needed to find its signal.
struct Finding {
    Episode episode;
    bool certain = false;         ///< worth telling; else only suspected
    bool only_joins = false;      ///< worth telling only as part of a signal that there is anyway
    bool suite_wide = false;      ///< found as part of a move of the whole suite
    bool is_return = false;       ///< to the level before a shift that the detector did not tell
    std::size_t previous_run = 0; ///< of the series' last result before the onset
    std::size_t baseline_run = 0; ///< where the level before it began
    Cause cause = Cause::unknown;
    std::optional<Difference> version; ///< of the series' system or source, if that changed with it
    std::size_t suite_size = SIZE_MAX; ///< the benchmarks of its machine
    bool is_pool = false;              ///< whether that machine comes in several kinds
};

/// A signal's step from one stage to the next.
struct Event {
    Stage stage = Stage::suspected;
    std::size_t run = 0;
    RunNumber number = 0; ///< 0 once the run is gone
    std::optional<double> time;
    std::string commit;
    bool operator==(const Event&) const = default;
};

/// The episodes of one cause, followed from the first suspicion to the recovery. Its range is where theirs overlap.
struct Signal {
    Kind kind = Kind::step;
    bool certain = false;
    bool suite_wide = false;
    std::size_t start_run = 0;
    std::size_t onset_run = 0;
    std::size_t end_run = 0;
    std::vector<Episode> episodes; ///< never empty; all go the same way
    std::string id;
    std::vector<std::string> former_ids; ///< that lead to it too
    Cause cause = Cause::unknown;
    std::vector<Event> events;
    std::size_t seen_run = 0; ///< when it was last observed
    RunInfo start;
    RunInfo end;
    std::optional<Decision> decision;
    bool is_due = false; ///< whether it was confirmed while people were listening, and not in an imported past

    bool operator==(const Signal&) const = default;

    /// That the surest of its episodes is real.
    [[nodiscard]] double probability() const {
        return std::ranges::max_element(episodes, {}, &Episode::probability)->probability;
    }
    [[nodiscard]] bool goes_by(const std::string& name) const {
        return name == id || std::ranges::find(former_ids, name) != former_ids.end();
    }
    [[nodiscard]] bool was_confirmed() const { return event(Stage::confirmed) != nullptr; }
    [[nodiscard]] Stage stage() const { return events.back().stage; }
    [[nodiscard]] const Event* event(Stage which) const {
        const auto found = std::ranges::find(events, which, &Event::stage);
        return found == events.end() ? nullptr : &*found;
    }
};

} // namespace regress
