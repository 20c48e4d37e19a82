#include "model/meaning.h"

#include "support/numbers.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace regress {
namespace {

using Name = std::string_view;
constexpr std::array<Name, 11> sorts{"",         "speed", "tail", "ratio", "size", "count",
                                     "failures", "check", "load", "work",  "other"};
constexpr std::array<Name, 2> directions{"lower", "higher"};
constexpr std::array<Name, 7> ranges{"any", "unknown", "not_negative", "share", "percent", "positive", "sampled"};
constexpr std::array<Name, 4> standings{"side", "headline", "vital", "row_rate"};

template <typename Enum>
std::optional<Enum> named(std::span<const Name> names, Name word) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) {
        return std::nullopt;
    }
    return static_cast<Enum>(found - names.begin());
}

} // namespace

std::string_view name(Sort sort) {
    return sorts.at(static_cast<std::size_t>(sort));
}

std::string_view name(Range range) {
    return ranges.at(static_cast<std::size_t>(range));
}

std::string text_of(const Meaning& meaning) {
    const Name better = meaning.better ? directions.at(static_cast<std::size_t>(*meaning.better)) : "unknown";
    return fmt::format("{} {} {} {} {}", name(meaning.sort), better, name(meaning.range),
                       standings.at(static_cast<std::size_t>(meaning.standing)), meaning.resolution);
}

Meaning meaning_from(std::string_view text) {
    constexpr std::size_t parts = 5;
    const auto words = text::words(text);
    if (words.size() != parts) {
        return {};
    }
    const auto sort = named<Sort>(sorts, words[0]);
    const auto range = named<Range>(ranges, words[2]);
    const auto standing = named<Standing>(standings, words[3]);
    const auto resolution = parse_plain_number(words[4]);
    if (!sort || !range || !standing || !resolution || *resolution < 0) {
        return {};
    }
    return {*sort, named<Better>(directions, words[1]), *range, *standing, *resolution};
}

} // namespace regress
