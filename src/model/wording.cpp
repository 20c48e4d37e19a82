#include "model/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress {
namespace {

std::string three_digits(double value) {
    const double size = std::abs(value);
    if (size == 0 || size < 0.1 || size >= 1e6) {
        return fmt::format("{:.3g}", value);
    }
    return fmt::format("{:.{}f}", value, (size < 99.95 ? 1 : 0) + (size < 9.995 ? 1 : 0) + (size < 0.9995 ? 1 : 0));
}

} // namespace

std::string human(double value, const std::string& unit) {
    constexpr std::array<const char*, 9> prefixes{"p", "n", "µ", "m", "", "k", "M", "G", "T"};
    const bool prefixed = unit == "s" || unit == "B" || unit == "B/s";
    int step = value == 0 ? 0 : static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005) / 3));
    step = unit == "s" ? std::clamp(step, -4, 0) : std::clamp(step, 0, 4);
    const bool whole = unit != "s" && value == std::round(value) && std::abs(value) < (prefixed ? 1e3 : 1e5);
    const auto number = whole ? fmt::format("{:.0f}", value) : three_digits(value / std::pow(1000, step));
    const std::string prefix = whole ? "" : prefixes.at(static_cast<std::size_t>(step) + 4);
    if (prefixed) {
        return fmt::format("{} {}{}", number, prefix, unit);
    }
    return number + prefix + (unit.empty() || unit == "count" ? "" : (unit == "x" || unit == "%" ? "" : " ") + unit);
}

std::string human(double value, Key key) {
    const bool is_bare = (key->unit.empty() || key->unit == "count") && key->metric != "value" && key->metric != "time";
    return human(value, key->unit) + (is_bare ? " " + key->metric : "");
}

std::string percent(double share) {
    return fmt::format("{:.{}f}%", 100 * share, std::abs(share) < 0.00995 ? 2 : 1);
}

std::string signed_percent(double change) {
    return change >= 1 ? "×" + three_digits(1 + change) : fmt::format("{:+.1f}%", 100 * change);
}

std::string change_text(const Move& move, const std::string& unit) {
    if (move.change) {
        return signed_percent(*move.change);
    }
    return (move.after > move.before ? "+" : "") + human(move.after - move.before, unit);
}

} // namespace regress
