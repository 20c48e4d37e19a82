#pragma once

#include "analysis/history/results.h"
#include "model/timeline.h"
#include "store/runs.h"

namespace regress::app {

/// A branch's results, with their identity settled. A run is read from the database only when it is asked for.
class StoredResults {
public:
    StoredResults(store::Database& database, const Timeline& timeline);

    [[nodiscard]] const Successions& successions() const { return successions_; }

    /// All of a run's results, and what it has for these series of means. They stay valid until this is called again.
    [[nodiscard]] std::span<const Result> of_run(RunIndex run, std::span<const Key> means = {});

    /// It answers for any series of means too.
    [[nodiscard]] analysis::Results of_series();

private:
    const std::vector<Result>& read(RunIndex run);

    store::Database& database_;
    const Timeline& timeline_;
    Successions successions_;
    std::map<RunIndex, std::vector<Result>> runs_; ///< each in the order of its keys' serials
    std::vector<Result> with_means_;
};

} // namespace regress::app
