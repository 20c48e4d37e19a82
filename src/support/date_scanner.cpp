#include "support/text.h"
#include "support/time.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <cmath>
#include <utility>

namespace regress {
namespace {

/// Takes a date apart from left to right.
class DateScanner {
public:
    explicit DateScanner(std::string_view text) : text_(text::lower(text::narrow(text::trim(text)))), rest_(text_) {}

    std::optional<double> scan(DateOrder order) {
        while (!rest_.empty()) {
            if (!step()) {
                return std::nullopt;
            }
        }
        const auto day = calendar_day(order);
        return day ? std::optional(*day + clock_) : std::nullopt;
    }

private:
    static int number(std::string_view digits) {
        return static_cast<int>(text::whole_number(digits.substr(0, 6)).value_or(0));
    }

    std::string_view take(std::string_view letters) {
        const auto taken = rest_.substr(0, rest_.find_first_not_of(letters));
        rest_.remove_prefix(taken.size());
        return taken;
    }
    std::string_view digits() { return take("0123456789"); }
    bool skip(char letter) {
        const bool found = rest_.starts_with(letter);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    bool step() {
        if (text::is_digit(rest_[0])) {
            return numeric();
        }
        if (std::isalpha(static_cast<unsigned char>(rest_[0])) != 0) {
            return word(take("abcdefghijklmnopqrstuvwxyz"));
        }
        if (has_clock_ && (rest_[0] == '+' || rest_[0] == '-')) {
            return zone();
        }
        return !take(" ,-/._").empty() && (!has_clock_ || restore_sign());
    }

    /// A minus sign after the time of day starts the zone, and is no separator.
    bool restore_sign() {
        const auto at = text_.size() - rest_.size() - 1;
        if (text_[at] == '-') {
            rest_ = std::string_view(text_).substr(at);
        }
        return true;
    }

    bool numeric() {
        auto run = digits();
        if (skip(':')) {
            const int minute = number(digits());
            return clock(number(run), minute, skip(':') ? number(digits()) : 0);
        }
        if (parts_.empty() && (run.size() == 8 || run.size() == 14)) {
            parts_ = {run.substr(0, 4), run.substr(4, 2), run.substr(6, 2)};
            run.remove_prefix(8);
        }
        if (parts_.size() == 3 && run.size() == 6) {
            return clock(number(run.substr(0, 2)), number(run.substr(2, 2)), number(run.substr(4)));
        }
        if (!run.empty()) {
            parts_.push_back(run);
        }
        return run.size() <= 4 && parts_.size() <= 3;
    }

    bool clock(int hour, int minute, int second) {
        hour_ = hour;
        clock_ = hour * 3600.0 + minute * 60.0 + second;
        if (skip('.') || skip(',')) {
            const auto fraction = digits().substr(0, 6);
            clock_ += number(fraction) / std::pow(10.0, static_cast<double>(fraction.size()));
        }
        return !std::exchange(has_clock_, true) && hour <= 24 && minute < 60 && second <= 60;
    }

    bool zone() {
        const double sign = rest_[0] == '-' ? -1 : 1;
        rest_.remove_prefix(1);
        const auto run = digits();
        const int minutes = skip(':') ? number(digits()) : number(run.substr(std::min<std::size_t>(2, run.size())));
        clock_ -= sign * (number(run.substr(0, 2)) * 3600.0 + minutes * 60.0);
        return !run.empty() && run.size() <= 4;
    }

    bool word(std::string_view name) {
        static constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                                 "may",       "june",     "july",     "august",
                                                                 "september", "october",  "november", "december"};
        for (std::size_t i = 0; i < months.size(); ++i) {
            if (name.size() >= 3 && months[i].starts_with(name)) {
                month_ = static_cast<int>(i) + 1;
                return true;
            }
        }
        if (name == "am" || name == "pm") {
            clock_ += 12 * 3600 * ((name == "pm" ? 1 : 0) - (hour_ == 12 ? 1 : 0));
            return has_clock_;
        }
        return text::is_one_of(name, {"t", "z", "utc", "gmt", "at", "st", "nd", "rd", "th"}) ||
               text::is_one_of(name.substr(0, 3), {"mon", "tue", "wed", "thu", "fri", "sat", "sun"});
    }

    [[nodiscard]] std::optional<double> calendar_day(DateOrder order) const {
        if (parts_.size() != (month_ == 0 ? 3U : 2U)) {
            return std::nullopt;
        }
        const bool year_first = parts_[0].size() == 4;
        int year = number(year_first ? parts_.front() : parts_.back());
        int day = number(year_first ? parts_.back() : parts_.front());
        int month = month_ == 0 ? number(parts_[1]) : month_;
        if (!year_first && month_ == 0) {
            if (order == DateOrder::unknown && day <= 12 && month <= 12 && day != month) {
                return std::nullopt;
            }
            if (order == DateOrder::month_first || (order == DateOrder::unknown && month > 12)) {
                std::swap(day, month);
            }
        }
        if (!year_first && parts_.back().size() == 2) {
            year += year < 69 ? 2000 : 1900; // POSIX's rule
        }
        const auto date = std::chrono::year(year) / month / day;
        if (year < 1900 || month > 12 || day > 31 || !date.ok()) {
            return std::nullopt;
        }
        return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) * 86400;
    }

    std::string text_;
    std::string_view rest_;
    std::vector<std::string_view> parts_;
    int month_ = 0;
    int hour_ = 0;
    double clock_ = 0;
    bool has_clock_ = false;
};

} // namespace

std::optional<double> parse_date(std::string_view text, DateOrder order) {
    return DateScanner(text).scan(order);
}

} // namespace regress
