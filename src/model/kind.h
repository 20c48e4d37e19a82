#pragma once

namespace regress {

/// What happened to a series. The numbers are stored in history databases.
enum class Kind { step = 0, drift = 1, variance = 2, failure = 3, missing = 4, budget = 5, unstable = 6 };

[[nodiscard]] constexpr bool is_of_level(Kind kind) {
    return kind == Kind::step || kind == Kind::drift;
}

/// Whether the series moves more than it did, around no new level.
[[nodiscard]] constexpr bool is_of_noise(Kind kind) {
    return kind == Kind::variance || kind == Kind::unstable;
}

/// Whether the series has no results any more.
[[nodiscard]] constexpr bool has_stopped(Kind kind) {
    return kind == Kind::failure || kind == Kind::missing;
}

/// Whether one result is enough to see it, with no statistics.
[[nodiscard]] constexpr bool is_lapse(Kind kind) {
    return has_stopped(kind) || kind == Kind::budget;
}

} // namespace regress
