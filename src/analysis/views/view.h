#pragma once

#include "config/settings.h"
#include "model/view.h"

/// What is said of a signal: its cause, the order of its episodes, its harm, its title, and what stands behind it.
namespace regress::analysis {

/// From where signals are seen.
struct Viewpoint {
    const config::Settings& settings;
    const Timeline& timeline;
    RunIndex newest;
    std::set<Key> retired;                         ///< the series that have stopped reporting
    std::function<bool(const Episode&)> is_hidden; ///< may be empty; it must leave a signal one episode
};

[[nodiscard]] SignalView view_of(Signal signal, const Viewpoint& viewpoint);

/// New ones first, then open ones, each by harm.
void put_in_order(std::vector<SignalView>& views);

} // namespace regress::analysis
