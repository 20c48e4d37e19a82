#pragma once

#include "model/move.h"

/// Figures as people read them.
namespace regress {

constexpr std::string_view note_on_guess = "That lower is better is a guess. Set `better` in regress.yaml.";

/// Three significant digits in a fitting unit: `12.3 ms`, `4.10 GB`.
[[nodiscard]] std::string human(double value, const std::string& unit);

/// The same, with the metric standing in for a unit that is missing: `53.3M instructions`.
[[nodiscard]] std::string human(double value, Key key);

/// `+5.2%`; from a doubling on, `×2.10`.
[[nodiscard]] std::string signed_percent(double change);
[[nodiscard]] std::string percent(double share);

/// The relative change, or the difference where there is none.
[[nodiscard]] std::string change_text(const Move& move, const std::string& unit);

} // namespace regress
