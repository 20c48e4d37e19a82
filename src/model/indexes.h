#pragma once

#include "support/index.h"

#include <string>

/// Runs are counted in five ways, and each has its type. Two are private to their folders: the detector counts the runs
/// of one machine (`stats::Turn`), and a stored signal the runs that it names (`store::RefIndex`).
namespace regress {

/// A run's place in a history, oldest first. It changes when earlier runs are added or removed.
using RunIndex = Index<struct RunTag>;

/// A result's place among those of its series that have a value.
using ResultIndex = Index<struct ResultTag>;

/// Given to a run when it is stored, and never to another.
enum class RunNumber : std::int64_t { none = 0 };

[[nodiscard]] inline std::string to_string(RunNumber number) {
    return std::to_string(static_cast<std::int64_t>(number));
}

} // namespace regress
