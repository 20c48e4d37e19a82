#pragma once

#include "analysis/history/scale.h"
#include "bisect/gauge.h"
#include "bisect/measurer.h"
#include "bisect/posterior.h"
#include "model/culprit.h"

namespace regress::bisect {

struct SearchOptions {
    double confidence = 0.99;
    std::size_t max_runs = 500;
    std::optional<double> build_cost;
    std::size_t jobs = 1;
    config::Settings settings;       ///< which tests to follow, and which way is worse
    std::map<Key, double> means;     ///< if any, the series of means to follow in place of the results, and their moves
    std::map<Key, Band> bands;       ///< if any, the series whose outliers to follow in place of their levels
    bool has_tried_outliers = false; ///< and found no change in their share
};

struct RangeState;

/// A line of revisions to search.
struct Range {
    std::string title;
    std::size_t last = 0;
    std::function<Revision(std::size_t position)> at;
    std::function<std::optional<std::size_t>(const Revision&)> position_of;
    bool is_whole = false;        ///< whether it spans the whole change that the config describes
    std::map<Key, double> chased; ///< inside a culprit: the tests that it moved, and by how much
    Selection tests;
    Subject subject = Subject::commit;
    Prior prior;
    bool needs_proof = true;                          ///< whether runs in turn must bear an answer out
    std::function<bool(const RangeState&)> is_enough; ///< may end the search while it tests no suspect
};

/// What the records say about a range.
struct RangeState {
    Evidence evidence;
    std::vector<Key> keys; ///< for each test, as it is shown
    std::vector<Gauge> gauges;
    std::vector<analysis::Scale> scales;
    std::optional<Posterior> posterior; ///< absent if an end could not be measured
    Outcome outcome = Outcome::inconclusive;
    std::string why_stopped;
};

/// How far a search has come.
struct Progress {
    const Range& range;
    const Posterior& posterior;
    const Round& next;
};
using Observer = std::function<void(const Progress&)>;

/// The good runs of a range's revisions and selection, in order.
[[nodiscard]] std::vector<const RunRecord*> runs_in(const Records& records, const Range& range);

/// In runs. What the options say is of builds from source.
[[nodiscard]] double build_cost_in(const Records& records, const Range& range, const SearchOptions& options);

/// Measures until the search concludes or a budget ends.
[[nodiscard]] RangeState search_range(Measurer& measurer, const Range& range, const SearchOptions& options,
                                      const Observer& observer);

} // namespace regress::bisect
