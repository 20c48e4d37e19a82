#pragma once

#include "app/history_source.h"
#include "bisect/survey.h"
#include "model/culprit.h"
#include "workspace/work_folder.h"

/// `regress run`: measuring past commits into a history.
namespace regress::app {

struct FillRequest {
    config::Bisection config; ///< resolved; its ends are the range's
    workspace::WorkOptions work;
    bisect::SurveyOptions survey;
    std::string db;
    std::string branch;
    bool only_tags = false;
    std::size_t every = 1;
    std::size_t last = 0; ///< 0 for all
    Labels environment;   ///< facts to add to those of the newest commit
    bool refine = false;
    bool tonight = false; ///< a run of its own, dated now, even if the commit has one
};

struct Filled {
    std::size_t measured = 0;
    std::size_t known = 0;
    Labels broken; ///< commits, and why
    Labels logs;   ///< of those
    Labels tags;   ///< of those
    std::vector<BisectionResult> bisections;
};

/// Where the first parents of the config's end stop.
[[nodiscard]] std::string first_commit(const config::Bisection& config);

[[nodiscard]] Filled fill(const FillRequest& request, const config::Settings& settings);

} // namespace regress::app
