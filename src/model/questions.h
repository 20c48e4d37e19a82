#pragma once

#include "model/key.h"

#include <cstdint>
#include <optional>

/// A score, such as an accuracy, is the mean of its questions' results. Other questions would give another, so it has
/// a sampling error even where every run repeats it to the last digit.
namespace regress {

/// Each question's result, by its number.
using Answers = std::map<std::uint32_t, double>;

/// Whether a series says how good the output is, and is no speed or cost.
[[nodiscard]] bool is_score(const SeriesKey& key);

/// How many questions a score that counts right answers is on, if its dimension or scope `questions` says so.
[[nodiscard]] std::optional<double> questions_of(const SeriesKey& key);

/// The standard error of a share of one half.
[[nodiscard]] double largest_sampling_error(double questions);

} // namespace regress
