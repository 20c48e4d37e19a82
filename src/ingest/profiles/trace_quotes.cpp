#include "ingest/profiles/trace_quotes.h"

#include "support/text.h"

#include <algorithm>

namespace regress::ingest::trace {
namespace {

// DEL: JSON takes it in a string, and Kineto writes no name that has it.
constexpr char hidden_quote = '\x7f';

/// Passes over spaces, and over `sign` if that comes next.
bool take_sign(std::string_view& text, char sign) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    if (!text.starts_with(sign)) {
        return false;
    }
    text.remove_prefix(1);
    return true;
}

/// The place of the next quote that is not escaped, or `npos`.
std::size_t bare_quote(std::string_view text, std::size_t from) {
    const auto is_escaped = [&](std::size_t quote) {
        std::size_t backslashes = 0;
        while (backslashes < quote && text[quote - backslashes - 1] == '\\') {
            ++backslashes;
        }
        return backslashes % 2 == 1;
    };
    auto at = text.find('"', from);
    while (at != std::string_view::npos && is_escaped(at)) {
        at = text.find('"', at + 1);
    }
    return at;
}

/// The key in `"key":`, if the text starts so.
std::optional<std::string_view> leading_key(std::string_view text) {
    const auto end = take_sign(text, '"') ? bare_quote(text, 0) : std::string_view::npos;
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    auto rest = text.substr(end + 1);
    return take_sign(rest, ':') ? std::optional(text.substr(0, end)) : std::nullopt;
}

/// Whether the text closes an event, or the arguments of one and then the event.
bool closes_event(std::string_view text) {
    if (!take_sign(text, '}')) {
        return false;
    }
    take_sign(text, '}');
    return take_sign(text, ']') || (take_sign(text, ',') && (take_sign(text, '{') || take_sign(text, ']')));
}

/// Whether valid JSON may go on so after a member of an object.
bool may_follow_member(std::string_view text) {
    if (take_sign(text, ',') && leading_key(text)) {
        return true;
    }
    return take_sign(text, '}') && (take_sign(text, ',') || take_sign(text, '}') || take_sign(text, ']'));
}

/// What Kineto writes first after a name.
bool is_key_after_name(std::optional<std::string_view> key) {
    return key && text::is_one_of(*key, {"pid", "ph"});
}

} // namespace

void hide_stray_quotes(std::span<char> text) {
    std::string_view name(text.data(), text.size());
    if (!take_sign(name, ':') || !take_sign(name, '"')) {
        return;
    }
    const auto first = bare_quote(name, 0);
    if (first == std::string_view::npos || may_follow_member(name.substr(first + 1))) {
        return;
    }
    const auto letters = text.last(name.size());
    // A key that comes before the name has ended shows other damage, which is left for the parser to report.
    for (auto end = first; end != std::string_view::npos && !is_key_after_name(leading_key(name.substr(end)));
         end = bare_quote(name, end + 1)) {
        auto rest = name.substr(end + 1);
        if (closes_event(rest) || (take_sign(rest, ',') && is_key_after_name(leading_key(rest)))) {
            for (auto at = first; at < end; at = bare_quote(name, at + 1)) {
                letters[at] = hidden_quote;
            }
            return;
        }
    }
}

std::string with_stray_quotes(std::string name) {
    std::ranges::replace(name, hidden_quote, '"');
    return name;
}

} // namespace regress::ingest::trace
