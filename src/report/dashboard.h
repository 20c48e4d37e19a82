#pragma once

#include "model/history.h"
#include "model/levels.h"
#include "model/view.h"

#include <span>

namespace regress::report {

struct Dashboard {
    struct TaggedCommit {
        Commit commit;
        std::string tag;
    };
    /// What came of a signal. Either may be empty.
    struct FollowUp {
        std::string issue_url;
        std::string bisection_json;
    };

    const History& history;
    std::span<const SeriesFindings> findings; ///< with levels
    std::span<const SignalView> signals;
    std::string title;
    std::string commit_url;
    /// A run of the history with its iterations. The page keeps those of as many recent runs as it has room for.
    std::function<Run(std::size_t run)> load;
    std::vector<std::pair<RunInfo, std::string>> excluded; ///< bad runs, and why
    std::map<std::string, TaggedCommit> commits;           ///< as the runs name them
    std::map<std::string, FollowUp> follow_ups;            ///< by signal
};

[[nodiscard]] std::string dashboard_page(const Dashboard& dashboard);

} // namespace regress::report
