#pragma once

#include "model/run.h"

#include <set>

namespace regress::report {

enum class ExportFormat {
    csv,  ///< A row for each trial, and a column for each dimension. Text that a spreadsheet would take for a formula
          ///< gets an apostrophe.
    json, ///< Everything, iterations included, with a line for each run.
    v3,   ///< PyTorch's version 3 records, one a line.
};

/// A history in a form that other tools can read, and that `regress` reads back as the same runs. It is written run by
/// run, so its size does not matter.
struct Export {
    ExportFormat format = ExportFormat::csv;
    std::set<std::string> dimensions; ///< the names that any series has
    bool is_timed = false;            ///< whether every run has a time
    std::string repository;

    [[nodiscard]] std::string start() const;
    [[nodiscard]] std::string text_of(const Run& run, std::size_t number) const; ///< counted from 1
    [[nodiscard]] std::string end() const;
};

} // namespace regress::report
