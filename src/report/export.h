#pragma once

#include "model/run.h"

#include <span>

/// A history in forms that other tools, and `regress` itself, can read.
namespace regress::report {

/// A row for each trial, and a column for each dimension. Text that a spreadsheet would take for a formula gets
/// an apostrophe, which the table reader takes off again.
[[nodiscard]] std::string export_csv(std::span<const Run> runs);

/// Everything, iterations included.
[[nodiscard]] std::string export_json(std::span<const Run> runs);

/// PyTorch's version 3 records, one a line.
[[nodiscard]] std::string export_v3(std::span<const Run> runs, const std::string& repository);

} // namespace regress::report
