#include "support/numbers.h"

#include "support/text.h"

#include <charconv>
#include <cmath>

namespace regress {
namespace {

constexpr std::size_t longest_number = 400;

/// With one spelling each for the minus sign and for the spaces and apostrophes that group digits.
std::string unify(std::string_view text) {
    std::string result = text::replace_all(text::narrow(text::trim(text)), "\u2212", "-");
    for (const auto* space : {"\u00a0", "\u202f", "\u2009", "\u2019", "'", "_"}) {
        result = text::replace_all(result, space, " ");
    }
    return std::string(text::trim(result).substr(text::trim(result).starts_with('+') ? 1 : 0));
}

bool ends_in_digit(std::string_view text) {
    const auto wide = text.substr(text.size() - std::min<std::size_t>(3, text.size()));
    return text::is_digit(text.back()) || (wide >= "\uff10" && wide <= "\uff19");
}

/// Groups of three digits; those before the last may have two, as in India.
bool is_grouped(std::string_view whole, char separator) {
    const auto groups = text::split(whole.substr(whole.starts_with('-') ? 1 : 0), separator);
    for (std::size_t i = 1; i < groups.size(); ++i) {
        if (groups[i].size() != 3 && (groups[i].size() != 2 || i + 1 == groups.size() || separator != ',')) {
            return false;
        }
    }
    return groups.size() == 1 || (!groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0');
}

} // namespace

std::optional<double> parse_plain_number(std::string_view text) {
    double value = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    return failure == std::errc{} && end == text.data() + text.size() && std::isfinite(value) ? std::optional(value)
                                                                                              : std::nullopt;
}

std::optional<double> parse_number(std::string_view text, DecimalMark mark) {
    if (mark != DecimalMark::comma) {
        if (const auto plain = parse_plain_number(text)) {
            return plain;
        }
    }
    if (text.size() > longest_number) {
        return std::nullopt;
    }
    const char decimal = mark == DecimalMark::comma ? ',' : '.';
    const auto spelled = unify(text);
    const auto end = std::min(spelled.find_first_of(std::string{decimal, 'e', 'E'}), spelled.size());
    auto whole = spelled.substr(0, end);
    const char other = decimal == '.' ? ',' : '.';
    const char separator = text::contains(whole, " ") ? ' ' : other;
    if (!is_grouped(whole, separator)) {
        return std::nullopt;
    }
    std::erase(whole, separator);
    auto rest = spelled.substr(end);
    if (rest.starts_with(decimal)) {
        rest[0] = '.';
    }
    return parse_plain_number(whole + rest);
}

DecimalMark decimal_mark_of(std::string_view text) {
    const bool point = parse_number(text, DecimalMark::point).has_value();
    if (point == parse_number(text, DecimalMark::comma).has_value()) {
        return DecimalMark::unknown;
    }
    return point ? DecimalMark::point : DecimalMark::comma;
}

Quantity split_quantity(std::string_view text) {
    for (const std::string_view sign : {"\u00b1", "+-", "+/-"}) {
        if (const auto at = text.find(sign); at != std::string_view::npos && at > 0 && text.size() < longest_number) {
            const auto mean = split_quantity(text.substr(0, at));
            const auto unit = split_quantity(text.substr(at + sign.size())).unit;
            return {mean.number, mean.unit.empty() && unit != "%" ? unit : mean.unit};
        }
    }
    text = text::trim(text);
    auto end = text.size();
    while (end > 0 && !ends_in_digit(text.substr(0, end))) {
        --end;
    }
    auto unit = text::trim(text.substr(end));
    for (const std::string_view space : {"\u00a0", "\u202f"}) {
        unit.remove_prefix(unit.starts_with(space) ? space.size() : 0);
    }
    return {text.substr(0, end), unit};
}

} // namespace regress
