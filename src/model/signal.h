#pragma once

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
    RunNumber number = 0; ///< this and `time` outlive the run
    std::optional<double> time;
    std::string commit;
};

/// A stage as users see it on one run.
enum class SignalState { suspected, fresh, ongoing, recovered };

/// Finds the signal of a decision that was made before signals were stored.
struct Trace {
    std::string kind;
    std::string onset; ///< the `run_mark` of its onset
    std::string benchmark;
};

/// What people decided about a signal. The names are stored in history databases.
struct Decision {
    std::string signal;
    std::string verdict; ///< `accepted`, `false-alarm`, `fixed` or `linked`
    std::string reason;
    std::string issue;
    std::string culprit;
    double time = 0;
    Trace trace;
};

struct Mute {
    std::string pattern;
    double until = 0;
    std::string reason;
};

struct Suspect {
    Commit commit;
    double score = 0;
    std::vector<std::string> files;   ///< those that point at the benchmarks
    std::vector<std::string> touched; ///< a few of all that it changes, the most telling first
    std::size_t touched_count = 0;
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
    std::vector<std::string> former_ids; ///< that a release which stored no signals may have given it
    Cause cause = Cause::unknown;
    std::vector<Event> events;
    std::size_t seen_run = 0; ///< when it was last observed
    RunInfo start;
    RunInfo end;
    std::optional<Decision> decision;
    bool is_due = false;     ///< whether it was confirmed while people were listening, and not in an imported past
    bool is_changed = false; ///< since it was stored

    /// That the surest of its episodes is real.
    [[nodiscard]] double probability() const {
        return std::ranges::max_element(episodes, {}, &Episode::probability)->probability;
    }
    [[nodiscard]] Stage stage() const { return events.back().stage; }
    [[nodiscard]] const Event* event(Stage which) const {
        const auto found = std::ranges::find(events, which, &Event::stage);
        return found == events.end() ? nullptr : &*found;
    }
};

enum class Showing { moved, unchanged, unclear };

/// What one machine measured across a signal's commits.
struct MachineOutcome {
    std::string name;
    Showing showing = Showing::moved;
    std::optional<double> change; ///< of its clearest benchmark
};

/// A signal as it is listed after some run. Its episodes are worst first, less those that are muted or ignored.
struct ListedSignal : Signal {
    SignalState state = SignalState::suspected;
    bool is_open = false;
    std::size_t age = 0;      ///< in runs since it was told
    std::string start_commit; ///< on the main branch, where a repository can tell
    std::string end_commit;
    std::vector<Difference> environment;
    std::vector<Difference> repositories;
    std::vector<std::string> owners;
    std::vector<MachineOutcome> machines; ///< if the results name any; the clearest first
    std::size_t commit_count = 0;
    std::vector<Suspect> suspects; ///< likeliest first

    [[nodiscard]] bool is_regression() const {
        return episodes[0].move.worse && kind != Kind::variance && cause != Cause::environment;
    }
    [[nodiscard]] bool can_be_bisected() const {
        return kind != Kind::variance && cause != Cause::environment &&
               (start_commit != end_commit || !repositories.empty());
    }
};

/// The signals that stand after the last of some runs: new ones first, then worst first.
struct Listing {
    std::vector<RunInfo> runs;
    std::vector<Key> keys; ///< of every series that was judged
    std::vector<ListedSignal> signals;
};

/// Whether the runs after a signal bore it out.
enum class Fate { held, faded, too_recent };

struct ToldSignal {
    ListedSignal signal; ///< as it was when it was new
    std::size_t run = 0;
    std::optional<std::size_t> recovered_run;
    Fate fate = Fate::held;
};

/// A step that anybody would see in the chart.
struct PlainStep {
    Key key = nullptr;
    std::size_t previous_run = 0;
    std::size_t run = 0;
    Move move;
    std::optional<std::size_t> told_run; ///< absent if it was lost
    bool is_in_time = false;
};

/// The signals that were first listed with a probability in one band, and how many of them held.
struct CalibrationBand {
    double up_to = 1;
    std::size_t signals = 0;
    double stated = 0; ///< the sum of their probabilities
    std::size_t held = 0;
};

struct Backtest {
    std::vector<RunInfo> runs;
    std::size_t series = 0;
    std::vector<ToldSignal> told;
    std::vector<PlainStep> plain_steps;
    std::array<CalibrationBand, 5> calibration{{{0.25}, {0.5}, {0.75}, {0.9}, {1}}};
};

} // namespace regress
