#pragma once

#include <string>

/// The titles and cells that a plain table is known to use.
namespace regress::ingest {

/// Columns that describe a run or a row, and are neither a figure nor part of a series' identity.
[[nodiscard]] bool describes_row(const std::string& title);

/// A data frame's own first column.
[[nodiscard]] bool is_frame_index(const std::string& title);

[[nodiscard]] bool is_statistic(const std::string& title);
[[nodiscard]] bool is_parameter(const std::string& title);

/// Such as `tile_x` or `K`, which are settings where they stand before the results.
[[nodiscard]] bool may_be_parameter(const std::string& title);

/// Whether a title asks whether the run went well, so that 1 may stand for yes.
[[nodiscard]] bool is_question(const std::string& title);

/// Such as `result` or `accuracy`, which may as well stand over names or scores.
[[nodiscard]] bool may_be_status(const std::string& title);

[[nodiscard]] bool numbers_trials(const std::string& title);
[[nodiscard]] bool numbers_iterations(const std::string& title);

/// Whether it numbers trials, iterations, or merely the rows.
[[nodiscard]] bool counts_repeats(const std::string& title);

/// Whether a column with such a cell holds what an upgrade changes. A kernel may also be a GPU's.
[[nodiscard]] bool is_of_system(const std::string& title, std::string_view cell);

/// Whether a title, beside a commit, stands for the version of the project itself.
[[nodiscard]] bool is_own_version(const std::string& title);

/// Whether a word says that a run went well or badly, if its column is about that.
[[nodiscard]] bool is_outcome(std::string_view cell);

/// Whether it says so under any title, as `pass` does and `yes` does not.
[[nodiscard]] bool is_plain_outcome(std::string_view cell);

/// Whether a word stands where a figure would. A column of only these is one of figures, in which every run failed.
[[nodiscard]] bool is_bare_status(std::string_view cell);

[[nodiscard]] bool is_date(std::string_view text);
[[nodiscard]] bool is_commit(std::string_view text);

} // namespace regress::ingest
