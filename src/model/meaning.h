#pragma once

#include <cstdint>
#include <optional>
#include <string>

/// What a series' figures mean. Its reader says so once, and the series' key carries it from then on.
namespace regress {

enum class Better : std::uint8_t { lower, higher };

/// Series of one sort are disturbed alike, so they may learn their noise from each other.
enum class Sort : std::uint8_t {
    unstated, ///< only until a key is interned
    speed,    ///< durations and rates
    tail,     ///< high percentiles and spreads of durations, which rest on few samples
    ratio,    ///< of two speeds, which cancels the machine out
    size,     ///< bytes, and their ratios
    count,    ///< of calls, allocations or instructions
    failures, ///< how many requests failed, or what share of them
    check,    ///< whether the output was right, or what share of it
    load,     ///< the share of a processor or of memory that was in use
    work,     ///< what rises when the code gets faster, though it is no speed: the frames or samples that fit in a time
    other
};

/// The figures that a series can have.
enum class Range : std::uint8_t {
    any,          ///< a difference
    unknown,      ///< any but -1, which harnesses write for no figure
    not_negative, ///< a count, or time lost to what need not happen, such as a collector's pauses
    share,        ///< from 0 to 1
    percent,      ///< from 0 to 100
    positive,     ///< the time that work takes, or its rate
    sampled ///< the memory or the share of a processor in use, for which harnesses write 0 or -1 if they cannot tell
};

/// What a 0 that is out of range says of the figures that were measured with it.
enum class Standing : std::uint8_t {
    side,     ///< it was not taken, if the others show that work was done
    headline, ///< the benchmark took no time, or got nothing done
    vital,    ///< the harness fills the row of a benchmark that failed with zeros
    row_rate  ///< nothing got done in any benchmark of a table's row
};

struct Meaning {
    Sort sort = Sort::unstated;
    std::optional<Better> better; ///< absent if nothing says
    Range range = Range::unknown;
    Standing standing = Standing::side;
    double resolution = 0; ///< the step to which the harness rounds, in the series' unit; 0 if only the values tell
    bool operator==(const Meaning&) const = default;
};

[[nodiscard]] inline bool is_of_speed(Sort sort) {
    return sort == Sort::speed || sort == Sort::tail || sort == Sort::ratio;
}

/// Whether a slower machine or another build of the same code may move it.
[[nodiscard]] inline bool feels_machine(Sort sort) {
    return sort != Sort::size && sort != Sort::count && sort != Sort::failures && sort != Sort::check;
}

[[nodiscard]] std::string_view name(Sort sort);
[[nodiscard]] std::string_view name(Range range);

/// As histories, journals and exports keep it: `speed lower positive headline 0.001`.
[[nodiscard]] std::string text_of(const Meaning& meaning);

/// Any other text, such as none, states nothing.
[[nodiscard]] Meaning meaning_from(std::string_view text);

/// What readers declare most often.
namespace meanings {
constexpr Meaning duration{Sort::speed, Better::lower, Range::positive, Standing::headline};
constexpr Meaning side_duration{Sort::speed, Better::lower, Range::positive};
constexpr Meaning tail{Sort::tail, Better::lower, Range::positive};
constexpr Meaning lost_time{Sort::speed, Better::lower, Range::not_negative};
constexpr Meaning rate{Sort::speed, Better::higher, Range::positive, Standing::headline};
constexpr Meaning side_rate{Sort::speed, Better::higher, Range::positive};
constexpr Meaning footprint{Sort::size, Better::lower, Range::sampled};
constexpr Meaning allocated{Sort::size, Better::lower, Range::not_negative};
constexpr Meaning cost{Sort::count, Better::lower, Range::not_negative};
constexpr Meaning failures{Sort::failures, Better::lower, Range::not_negative};
constexpr Meaning check{Sort::check, Better::higher, Range::unknown};
constexpr Meaning load{Sort::load, Better::lower, Range::sampled};
constexpr Meaning work{Sort::work, Better::lower, Range::not_negative};
} // namespace meanings

} // namespace regress
