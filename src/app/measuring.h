#pragma once

#include "bisect/range.h"
#include "config/bisection.h"
#include "workspace/work_folder.h"

/// The commands that build and run revisions.
namespace regress::app {

/// Whether to profile both sides of the result.
enum class Explain { no, yes };

struct BisectRequest {
    config::Bisection config; ///< resolved
    workspace::WorkOptions work;
    bisect::SearchOptions search;
    std::string html;
    std::string db; ///< in which to record the signal's culprit
    std::string commit_url;
    Explain explain = Explain::no;
    std::optional<double> stop_after; ///< seconds
    std::string config_file;
};

/// The config with full ids for its ends, of which `.` is the working tree less `work_dir`.
[[nodiscard]] config::Bisection resolve(config::Bisection config, const fs::path& work_dir, std::size_t jobs);

/// Each question has a folder of its own, beside its config, so that the same command finds its journal again.
[[nodiscard]] fs::path default_folder(const std::string& command, const config::Bisection& config,
                                      const fs::path& config_file);

/// Throws if there is nothing to search, or if the database is not there.
void check(const BisectRequest& request);

/// The range, and the builds and runs to expect.
[[nodiscard]] Labels plan(const BisectRequest& request);

/// Searches, leaves the result in the work folder, and tells GitHub Actions.
[[nodiscard]] BisectionResult bisect(const BisectRequest& request);

/// Profiles the config's two ends.
[[nodiscard]] Explanation explain(const config::Bisection& config, workspace::WorkOptions work);

/// A missing profiler is better found now than at the end.
void check_profiler(const config::Recipe& recipe, Explain explain);

constexpr const char* paused_sentence = "The time of --stop-after has passed. The same command goes on from here.";

constexpr const char* replayed_sentence =
    "Nothing was run: an earlier command measured all of this. Pass --restart to measure again.";

/// Runs `work`, and says whether a `Deadline` cut it short.
[[nodiscard]] bool runs_out_of_time(const std::function<void()>& work);

/// Lets Ctrl-C end the commands and jobs that are running before it ends the program.
void interruptible(const std::function<void()>& work);

} // namespace regress::app
