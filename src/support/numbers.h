#pragma once

#include <optional>
#include <string_view>

namespace regress {

enum class DecimalMark { unknown, point, comma };

/// A finite number as programs write it, and nothing else.
[[nodiscard]] std::optional<double> parse_plain_number(std::string_view text);

/// A finite number as people write it: a sign of any kind, digits in groups, and the given decimal mark.
[[nodiscard]] std::optional<double> parse_number(std::string_view text, DecimalMark mark = DecimalMark::point);

/// The decimal mark that `text` proves. `1,234` proves none; `1,5` and `1.234,5` prove the comma.
[[nodiscard]] DecimalMark decimal_mark_of(std::string_view text);

/// Splits `12.5 ms` into its number and its unit, neither of which is checked. A spread, as in `12.5 ± 0.3 ms`, is left
/// out.
struct Quantity {
    std::string_view number;
    std::string_view unit;
};
[[nodiscard]] Quantity split_quantity(std::string_view text);

} // namespace regress
