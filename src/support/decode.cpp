#include "support/decode.h"

#include "support/error.h"
#include "support/text.h"

#include <simdjson.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <limits>

namespace regress {
namespace {

/// Excel and PowerShell save Windows-1252, in which a `µ` or an `é` is a byte that UTF-8 has no use for.
void read_as_windows(const void* /*context*/, UConverterToUnicodeArgs* target, const char* bytes, std::int32_t length,
                     UConverterCallbackReason reason, UErrorCode* status) {
    if (reason <= UCNV_IRREGULAR) {
        const icu::UnicodeString text(bytes, length, "windows-1252");
        *status = U_ZERO_ERROR;
        ucnv_cbToUWriteUChars(target, text.getBuffer(), text.length(), 0, status);
    }
}

/// ICU's detector is trusted to find UTF-16 and UTF-32, from a text's start. It is not asked to choose among the
/// others, since it takes UTF-8 with one stray byte for Latin-1.
std::string decoded(std::string bytes) {
    constexpr std::size_t sample = 64;
    const auto length = [&](std::size_t most) { return static_cast<std::int32_t>(std::min(bytes.size(), most)); };
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), bytes.data(), length(sample), &status);
    const auto* match = ucsdet_detect(detector.getAlias(), &status);
    const std::string_view name = match == nullptr ? "" : ucsdet_getName(match, &status);
    const bool is_wide = (name.starts_with("UTF-16") || name.starts_with("UTF-32")) && bytes.find('\0') < sample;
    if (!is_wide && simdjson::validate_utf8(bytes)) {
        return bytes;
    }
    status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(is_wide ? std::string(name).c_str() : "UTF-8", &status));
    ucnv_setToUCallBack(converter.getAlias(), read_as_windows, nullptr, nullptr, nullptr, &status);
    std::string text;
    icu::UnicodeString(bytes.data(), length(std::numeric_limits<std::int32_t>::max()), converter.getAlias(), status)
        .toUTF8String(text);
    return U_SUCCESS(status) != 0 ? text
                                  : throw input_error(std::string("cannot be read as text: ") + u_errorName(status));
}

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
    bytes = decoded(std::move(bytes));
    bytes.erase(bytes.find_last_not_of(std::string_view("\0\x1a", 2)) + 1); // padding, and DOS's end-of-file mark
    if (bytes.find('\0') != std::string::npos) {
        throw input_error("holds binary data, not benchmark results");
    }
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::size_t marks = 0;
    while (std::string_view(bytes).substr(marks).starts_with(byte_order_mark)) {
        marks += byte_order_mark.size();
    }
    bytes.erase(0, marks);
    if (bytes.find('\x1b') != std::string::npos) {
        strip_escapes(bytes);
    }
    unify_line_ends(bytes);
    strip_stamps(bytes);
}

} // namespace regress
