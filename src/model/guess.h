#pragma once

#include "model/meaning.h"
#include "model/units.h"

namespace regress {

/// What a title stands over: one metric of some benchmarks, or a table's column that is a benchmark itself. A
/// benchmark may be called anything, so such a title counts only where all of it says what is measured.
enum class Titled { metric, benchmark };

/// The one place in which words decide a meaning. It serves the titles that people choose freely: a table's columns, a
/// benchmark's own counters, and the metrics of histories that were stored without a meaning.
[[nodiscard]] Meaning guess_meaning(std::string_view title, const Unit& unit, Titled titled = Titled::metric);

} // namespace regress
