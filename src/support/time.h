#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regress {

/// Times are seconds since 1970, UTC.
[[nodiscard]] double now();

/// Which of the first two numbers is the month in a date such as 01/02/2024.
enum class DateOrder { unknown, day_first, month_first };

/// Reads a date with an optional time of day and zone, as programs and people spell them: ISO 8601, compact
/// digits, month names, AM and PM. No zone means UTC. Gives nothing for what is no date, and for 01/02/2024 while
/// `order` is unknown.
[[nodiscard]] std::optional<double> parse_date(std::string_view text, DateOrder order = DateOrder::unknown);

/// Seconds from a count of seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size.
[[nodiscard]] double epoch_seconds(double count);

/// `2024-03-12T04:15:00Z`.
[[nodiscard]] std::string format_time(double time);

/// `2024-03-12`.
[[nodiscard]] std::string format_date(double time);

/// `40 s`, `12 min`, `3.5 h`.
[[nodiscard]] std::string format_duration(double seconds);

} // namespace regress
