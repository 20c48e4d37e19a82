#include "bisect/ab_notes.h"

#include "bisect/ab_rows.h"
#include "model/conditions.h"
#include "support/text.h"

#include <fmt/format.h>

#include <cmath>

namespace regress::bisect {
namespace {

std::string how_paired(const config::Recipe& recipe) {
    if (recipe.duet) {
        return "in duets on one core";
    }
    if (recipe.runner == config::Runner::remote) {
        return "paired within each model of device";
    }
    return recipe.keep_builds ? "in pairs of random order" : "visiting the two sides in turn";
}

/// What a reader should know of the clocks that the two sides had, and of throttling.
std::vector<std::string> notes_on_conditions(const Records& records, const Sides& sides) {
    // A GPU's boost moves its clock by a percent or two in any case.
    constexpr double notable_clock_change = 0.03;
    std::vector<std::string> notes;
    std::array<RunInfo, 2> pooled;
    std::set<std::string> machines;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        std::vector<Labels> environments;
        std::size_t throttled = 0;
        for (const auto& run : records.runs) {
            if (run.revision != sides[side] || run.results.empty()) {
                continue;
            }
            environments.push_back(run.environment);
            machines.insert(run.machine());
            if (run.environment.contains(throttle_fact) && run.environment.at(throttle_fact) != "no") {
                ++throttled;
            }
        }
        pool_conditions(pooled[side].environment, environments);
        if (throttled > 0 && (side == 0 || sides[0] != sides[1])) {
            const auto& reasons = pooled[side].environment[throttle_fact];
            notes.push_back(fmt::format("The device was throttled in {} of {} of {}{}.", throttled,
                                        text::count(environments.size(), "run"), short_name(sides[side]),
                                        reasons == "yes" ? "" : ": " + text::printable(reasons)));
        }
    }
    const auto before = clock_of(pooled[0]);
    const auto after = clock_of(pooled[1]);
    // Over several models of device, a median clock says only which of them came more often.
    if (before && after && machines.size() == 1 && std::abs(*after - *before) >= notable_clock_change * *before) {
        notes.push_back(fmt::format("The clock was {:.0f} MHz for {}, and {:.0f} MHz for {} ({:+.1f}%), which may be "
                                    "a part of any change.",
                                    *before, short_name(sides[0]), *after, short_name(sides[1]),
                                    100 * (*after / *before - 1)));
    }
    return notes;
}

std::string note_on_method(const Measurer& measurer, const Sides& sides, const AbOptions& options) {
    const auto& records = measurer.records();
    const auto runs = text::count(runs_spent(records, sides), "run");
    if (options.is_past_alike && std::ranges::count(records.runs, sides[0], &RunRecord::revision) == 0) {
        return runs + " of the new side, against the history of this machine. The base was not built.";
    }
    const auto how = how_paired(measurer.config().recipe);
    const double times = 100 * (1 - options.alpha);
    switch (aim_of(options)) {
    case Aim::precision:
        return fmt::format("{}, {}. Each interval holds {:g} times in 100.", runs, how, times);
    case Aim::losses:
        return fmt::format("{}, {}. Only what looked slower was followed up. The verdicts hold together {:g} times in "
                           "100, and so does each other interval alone.",
                           runs, how, times);
    default:
        return fmt::format("{}, {}. The intervals hold together {:g} times in 100, however early the runs stop.", runs,
                           how, times);
    }
}

} // namespace

std::size_t runs_spent(const Records& records, const Sides& sides) {
    return static_cast<std::size_t>(std::ranges::count_if(records.runs, [&](const RunRecord& run) {
        return run.round < records.rounds.size() &&
               (!records.rounds[run.round].check || records.rounds[run.round].compares(sides));
    }));
}

std::vector<std::string> notes_on_runs(const Measurer& measurer, const Sides& sides, const AbOptions& options) {
    const auto& records = measurer.records();
    std::vector notes{note_on_method(measurer, sides, options)};
    for (const auto& side : std::set(sides.begin(), sides.end())) {
        const auto lost = static_cast<std::size_t>(std::ranges::count(records.runs, side, &RunRecord::revision)) -
                          records.good_runs(side);
        if (lost > 0) {
            notes.push_back(fmt::format("{} of {} gave no results; in the last, {}.", text::count(lost, "run"),
                                        short_name(side), records.last_failure(side).cause));
        }
    }
    std::ranges::move(notes_on_conditions(records, sides), std::back_inserter(notes));
    if (sides[0].prebuilt.has_value()) {
        notes.emplace_back("Both sides are prebuilt.");
    }
    return notes;
}

} // namespace regress::bisect
