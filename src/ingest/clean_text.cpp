#include "ingest/clean_text.h"

#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace regress::ingest {
namespace {

void strip_escapes(std::string& text) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\x1b' && (text[i + 1] == '[' || text[i + 1] == '(')) {
            for (i += 2; i < text.size() && (text[i] < '@' || text[i] > '~');) {
                ++i;
            }
        } else {
            text[kept++] = text[i];
        }
    }
    text.resize(kept);
}

/// Windows ends a line with CR LF, a file converted twice with CR CR LF, and old Macs and progress bars with CR.
void unify_line_ends(std::string& text) {
    auto kept = text.find('\r');
    for (auto at = kept; at < text.size();) {
        if (text[at + 1] != '\n' && text[at + 1] != '\r') {
            text[kept++] = '\n';
        }
        const auto next = std::min(text.find('\r', at + 1), text.size());
        std::string::traits_type::move(&text[kept], &text[at + 1], next - at - 1);
        kept += next - at - 1;
        at = next;
    }
    text.resize(std::min(kept, text.size()));
}

/// The length of a prefix such as GitHub's `2024-03-12T04:15:00.1234567Z ` or Jenkins's `[2024-03-12T04:15:00.123Z] `.
std::size_t stamp_length(std::string_view line) {
    const bool bracketed = line.starts_with('[');
    const std::string_view shape = bracketed && line.size() > 3 && line[3] == ':'
                                       ? "[00:00:00"
                                       : std::string_view("[0000-00-00T00:00:00").substr(bracketed ? 0 : 1);
    for (std::size_t i = 0; i < shape.size(); ++i) {
        if (i >= line.size() ||
            (shape[i] == '0' ? !text::is_digit(line[i]) : line[i] != shape[i] && (line[i] != ' ' || !bracketed))) {
            return 0;
        }
    }
    const auto end = std::min(line.find_first_not_of(".0123456789Z]", shape.size()), line.size());
    if (!bracketed && line[end - 1] != 'Z') {
        return 0;
    }
    return end == line.size() || line[end] == ' ' ? std::min(end + 1, line.size()) : 0;
}

/// Only a file whose first line has a stamp is a log; in a table, the header has none.
void strip_stamps(std::string& text) {
    const auto start = text::trim(std::string_view(text).substr(0, 200));
    if (stamp_length(start.substr(0, start.find('\n'))) == 0) {
        return;
    }
    std::string result;
    for (const auto line : text::split(text, '\n')) {
        result.append(line.substr(stamp_length(line))).append("\n");
    }
    text = std::move(result);
}

} // namespace

void clean_text(std::string& bytes) {
    bytes = text::from_bytes(std::move(bytes));
    bytes.erase(bytes.find_last_not_of(std::string_view("\0\x1a", 2)) + 1); // padding, and DOS's end-of-file mark
    if (bytes.find('\0') != std::string::npos) {
        throw input_error("holds binary data, not benchmark results");
    }
    if (bytes.find('\x1b') != std::string::npos) {
        strip_escapes(bytes);
    }
    unify_line_ends(bytes);
    strip_stamps(bytes);
}

} // namespace regress::ingest
