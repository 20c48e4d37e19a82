#pragma once

#include "model/commit.h"
#include "model/explanation.h"
#include "model/signal.h"

#include <set>
#include <span>

/// Signals as people are shown them.
namespace regress {

/// A stage as users see it on one run.
enum class SignalState { suspected, fresh, ongoing, recovered };

struct Suspect {
    Commit commit;
    double score = 0;
    std::vector<std::string> files;   ///< those that point at the benchmarks
    std::vector<std::string> touched; ///< a few of all that it changes, the most telling first
    std::size_t touched_count = 0;
    std::vector<std::string> functions; ///< of the signal's profile, which its diff or its subject names
};

/// What the runs' own profiles say of a signal.
struct SignalProfile {
    Key key = nullptr; ///< the series that they are of
    bool is_worse = false;
    double size = 0; ///< of the series' change, as a share of the larger of its levels
    Explanation explanation;

    /// The functions that went the signal's way by more than the noise, largest first. None if the profiles do not show
    /// the change.
    [[nodiscard]] std::vector<const FunctionChange*> movers() const;
};

enum class Showing { moved, unchanged, unclear };

/// What one machine measured across a signal's commits.
struct MachineOutcome {
    std::string name;
    Showing showing = Showing::moved;
    std::optional<double> change; ///< of its clearest benchmark
};

/// All that is said of a signal after some run, by every command and the page. Its episodes are worst first, less those
/// that are muted or ignored.
struct SignalView : Signal {
    Cause cause = Cause::unknown;
    std::string title;    ///< one line without markup
    std::string evidence; ///< what a reader can check of its first episode, in a sentence; may be empty
    std::vector<std::string>
        remarks; ///< sentences on earlier visits, a short level that it ends, the host and the clock
    SignalState state = SignalState::suspected;
    bool is_open = false;
    std::size_t age = 0;     ///< in runs since it was told
    std::size_t current = 0; ///< its first this many episodes still stand, in series that still report
    double harm = 0;
    std::string start_commit; ///< on the main branch, where a repository can tell
    std::string end_commit;
    std::vector<Difference> environment;
    std::vector<Difference> conditions; ///< the host, clock, temperature and throttling, where they differ
    std::vector<Difference> repositories;
    std::vector<Difference> packages;
    std::vector<std::string> owners;
    std::set<Key> guessed; ///< the series whose level moved, and for which it is a guess that lower is better
    std::vector<MachineOutcome> machines;      ///< if the results name any; the clearest first
    std::map<Key, std::vector<double>> recent; ///< the latest results of the episodes that a document draws
    std::size_t commit_count = 0;
    std::vector<Suspect> suspects; ///< likeliest first
    std::optional<SignalProfile> profile;
    std::string bisection; ///< how its last one ended, in a line; only for `triage`

    [[nodiscard]] bool is_regression() const {
        return episodes[0].move.worse && !is_of_noise(kind) && cause != Cause::environment;
    }
    /// Whether it must not wait for a bisection: a failure, or a loss of half or more.
    [[nodiscard]] bool is_urgent() const {
        return has_stopped(kind) || std::ranges::any_of(episodes, [](const Episode& episode) {
                   return episode.is_of_level() && episode.move.worse &&
                          std::abs(episode.move.change.value_or(1)) >= 0.5;
               });
    }
    /// The current episodes, or all if there are none.
    [[nodiscard]] std::span<const Episode> leading() const {
        return std::span(episodes).first(current > 0 ? current : episodes.size());
    }
    [[nodiscard]] bool has_new_code() const { return start_commit != end_commit || !repositories.empty(); }

    /// New code is not searched where the machine is the likely cause. With the same code, new packages are.
    [[nodiscard]] bool can_be_bisected() const {
        return (episodes[0].move.worse || !is_of_noise(kind)) &&
               (has_new_code() ? cause != Cause::environment : !packages.empty() && !end_commit.empty());
    }
};

/// The signals that stand after the last of some runs: new ones first, then by harm.
struct Listing {
    std::vector<RunInfo> runs;
    std::vector<Key> keys; ///< of every series that was judged
    std::vector<SignalView> signals;
    std::vector<std::string> withdrawn; ///< the ids of those that were told, and lately lost the runs behind them
    Successions successions;
};

} // namespace regress
