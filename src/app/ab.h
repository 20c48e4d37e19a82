#pragma once

#include "app/history_source.h"
#include "app/measuring.h"
#include "bisect/ab.h"

/// `regress ab`.
namespace regress::app {

struct AbRequest {
    config::Bisection config; ///< resolved
    workspace::WorkOptions work;
    bisect::AbOptions options;
    config::Settings settings;
    Explain explain = Explain::no;
    std::optional<double> stop_after; ///< seconds
    std::optional<SignalView> signal; ///< that the config's end is to fix
    HistorySource history;            ///< of the base's branch, if it has a database
};

/// The stored signal that goes by an id, if it is of a kind that a revision can fix.
[[nodiscard]] SignalView signal_to_fix(const HistorySource& source, const config::Settings& settings,
                                       const std::string& id);

/// Throws if the two sides cannot be measured alike.
void check(const AbRequest& request);

/// The two sides, and the builds and runs to expect.
[[nodiscard]] Labels plan(const AbRequest& request);

[[nodiscard]] ComparisonReport ab(const AbRequest& request);

/// Whether two words are to be run, since they are no revisions. Where there is a recipe, a lone name is more likely a
/// revision that the clone lacks.
[[nodiscard]] bool are_commands(const std::string& first, const std::string& second, const config::Recipe& recipe);

/// Compares the two commands that are the config's values, in the working folder.
[[nodiscard]] ComparisonReport ab_commands(AbRequest request);

} // namespace regress::app
