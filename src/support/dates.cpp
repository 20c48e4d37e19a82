#include "support/text.h"
#include "support/time.h"

#include <date/date.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace regress {
namespace {

using Fields = date::fields<std::chrono::microseconds>;

constexpr std::array plain_days{"%Y %m %d", "%Y%m%d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"};
constexpr std::array day_first{"%d %m %Y", "%d %m %y"};
constexpr std::array month_first{"%m %d %Y", "%m %d %y"};
constexpr std::array clocks{"%H:%M:%S", "%I:%M:%S %p", "%H:%M", "%I:%M %p", "%H%M%S"};
constexpr std::array zones{"", " %z", " %Ez"};

/// A date in the one spelling that the patterns have: words between spaces, without those that say nothing.
struct Words {
    std::string day;
    std::string clock;
    std::string zone;

    explicit Words(std::string_view written) {
        auto rest = text::replace_all(text::lower(text::narrow(text::trim(written))), "sept ", "sep ") + " ";
        for (const auto* idle : {"utc", "gmt", " at "}) {
            rest = text::replace_all(rest, idle, " ");
        }
        take_clock(rest);
        for (const auto& word : text::tokens(rest)) {
            const auto digits = std::min(word.find_first_not_of("0123456789"), word.size());
            if (digits > 0 && text::is_one_of(word.substr(digits), {"", "t", "st", "nd", "rd", "th"})) {
                (day.size() == 9 && digits == 6 && clock.empty() ? clock : day) += word.substr(0, digits) + " ";
            } else if (!text::is_one_of(word.substr(0, 3), {"mon", "tue", "wed", "thu", "fri", "sat", "sun"})) {
                day += word + " ";
            }
        }
    }

private:
    void take_clock(std::string& rest) {
        if (const auto colon = rest.find(':'); colon != std::string::npos) {
            const auto start = rest.find_last_not_of("0123456789", colon - std::min<std::size_t>(1, colon)) + 1;
            auto end = rest.find_first_not_of("0123456789:.,", colon);
            const auto half = std::min(rest.find_first_not_of(' ', end), rest.size());
            end = text::is_one_of(rest.substr(half, 2), {"am", "pm"}) ? half + 2 : end;
            clock = text::replace_all(rest.substr(start, end - start), ",", ".");
            const auto sign = std::min(rest.find_first_of("+-z", end), rest.size());
            zone = rest.substr(sign) == "z " ? "" : rest.substr(sign);
            rest = rest.substr(0, start) + " " + rest.substr(end, sign - end);
            // The library reads no more digits of a second than it can keep.
            if (const auto point = clock.find('.'); point != std::string::npos) {
                const auto last = std::min(clock.find_first_not_of("0123456789", point + 1), clock.size());
                clock.erase(std::min(last, point + 7), last - std::min(last, point + 7));
            }
        } else if (rest.size() >= 15 && text::whole_number(rest.substr(0, 8)) &&
                   (rest[8] == 't' || text::is_digit(rest[8]))) {
            rest = text::replace_all(rest.substr(0, 8) + " " + rest.substr(rest[8] == 't' ? 9 : 8), "z", "");
        }
    }
};

/// Whether one of the patterns reads all of the text.
template <typename Patterns, typename Accept>
bool read(const std::string& text, const Patterns& patterns, Accept accept) {
    thread_local std::istringstream stream;
    for (const auto* pattern : patterns) {
        stream.clear();
        stream.str(text);
        Fields fields;
        fields.has_tod = true;
        std::chrono::minutes offset{0};
        date::from_stream(stream, pattern, fields, static_cast<std::string*>(nullptr), &offset);
        if (std::string rest; !stream.fail() && !(stream >> rest) && accept(fields, offset)) {
            return true;
        }
    }
    return false;
}

template <typename Patterns>
std::optional<double> day_by(const std::string& text, const Patterns& patterns) {
    std::optional<double> seconds;
    read(text, patterns, [&](const Fields& fields, auto /*offset*/) {
        if (fields.ymd.ok() && fields.ymd.year() >= date::year(1900)) {
            seconds = 86400.0 * date::sys_days(fields.ymd).time_since_epoch().count();
        }
        return seconds.has_value();
    });
    return seconds;
}

std::optional<double> day_of(const std::string& text, DateOrder order) {
    // A number that merely starts like a year is no date.
    const bool is_one_word = text::words(text).size() == 1;
    if (const auto plain = day_by(text, plain_days); plain || is_one_word) {
        return is_one_word && text::trim(text).size() != 8 ? std::nullopt : plain;
    }
    const auto one = order == DateOrder::month_first ? std::nullopt : day_by(text, day_first);
    const auto other = order == DateOrder::day_first ? std::nullopt : day_by(text, month_first);
    if (one && other && one != other) {
        return std::nullopt;
    }
    return one ? one : other;
}

/// Where the library looks for seconds and finds no digit, it rounds a variable that it has not set.
bool is_clock(std::string_view clock) {
    const auto parts = text::split(clock, ':');
    return (parts.size() == 1 || parts[0].size() <= 2) &&
           std::ranges::all_of(parts, [](std::string_view part) { return !part.empty() && text::is_digit(part[0]); });
}

} // namespace

std::optional<double> parse_date(std::string_view text, DateOrder order) {
    const Words words(text);
    auto time = day_of(words.day, order);
    const auto add = [&](const Fields& fields, std::chrono::minutes offset) {
        *time += std::chrono::duration<double>(fields.tod.to_duration() - offset).count();
        return true;
    };
    return time && (words.clock.empty() || (is_clock(words.clock) && read(words.clock, clocks, add))) &&
                   read(words.zone, zones, add)
               ? time
               : std::nullopt;
}

} // namespace regress
