#pragma once

#include "analysis/history/scale.h"
#include "config/settings.h"
#include "model/history.h"
#include "model/levels.h"
#include "model/timeline.h"
#include "stats/levels/offsets.h"
#include "stats/levels/partition.h"

#include <functional>

/// What a series' levels, changes, outliers and noise are. Every command and the page get them here. A detector only
/// proposes where to look, so a fault of its model can make a signal late or needless, but never make up a number.
namespace regress::analysis {

// A month of nights gives the noise to within about an eighth.
inline constexpr std::size_t recent_results = 30;

/// What is known of the runs behind a series' results.
struct Origins {
    const Timeline& timeline;
    std::function<std::uint32_t(RunIndex)> kind_of; ///< empty where there is only one kind of machine

    [[nodiscard]] stats::Host host_at(RunIndex run) const {
        return {.kind = kind_of ? kind_of(run) : 0, .name = timeline.host(run)};
    }
};

/// Where a step, a drift or a jump in noise may lie.
struct Proposal {
    Kind kind = Kind::step;
    RunIndex start_run;
    RunIndex onset_run;
    RunIndex end_run;
    double expected = 0; ///< its size, with up as worse
    double probability = 0;
    bool is_told = false;
    bool may_be_young = false;
    bool is_shared = false; ///< by the whole suite
};

/// Values, levels and offsets are on `scale`, as the series' usual host would have given them.
struct Segmentation {
    Scale scale;
    config::Policy policy;
    std::vector<Point> results; ///< those with a value, less the reruns of old commits
    std::vector<double> values;
    std::vector<stats::Host> hosts;
    std::vector<double> offsets; ///< what each result's host adds
    std::vector<stats::Plateau> levels;
    std::vector<bool> is_outlier;
    double noise = 0; ///< of the newest results about their levels
    std::vector<Change> changes;
    std::vector<std::vector<std::size_t>> proposals; ///< for each change, those that it bears out

    [[nodiscard]] ResultIndex newest() const { return ResultIndex(results.size()) - 1; }
    [[nodiscard]] const stats::Plateau& level_at(ResultIndex result) const {
        return *std::ranges::upper_bound(levels, result.value(), {}, &stats::Plateau::end);
    }

    /// The first result of a run or a later one; past the last if there is none.
    [[nodiscard]] ResultIndex first_from(RunIndex run) const {
        return ResultIndex(std::ranges::lower_bound(results, run, {}, &Point::run) - results.begin());
    }

    /// A value on the scale, as a host with that offset would have given it, in the unit of the results.
    [[nodiscard]] double figure_of(double value, double offset = 0) const;
};

/// Whether a result at `run` only measures again a commit that the series has left behind. `earlier` are its runs so
/// far.
[[nodiscard]] bool is_rerun(RunIndex run, std::span<const RunIndex> earlier, const Timeline& timeline);

/// From the results alone. Moves, drops and adds cuts until the results bear them out.
[[nodiscard]] Segmentation segment(Key key, std::span<const Point> points, const Origins& origins,
                                   std::span<const Proposal> proposed, const config::Policy& policy);

/// The interval of a move whose logarithm has this standard error.
void add_interval(Move& move, double error, std::size_t results);

} // namespace regress::analysis
