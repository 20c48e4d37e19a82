#include "report/document.h"

#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace regress::report {
namespace {

constexpr std::size_t widest_cell = 100;
constexpr std::size_t longest_span = 400;

bool is_right(const Span& title) {
    return title.text.starts_with('>');
}

std::string coloured(const std::string& text, Style style, bool colour) {
    // Blue, not green, so that the two can be told apart without seeing red.
    constexpr std::array<const char*, 7> codes{"", "", "1", "1;31", "1;34", "2", ""};
    const std::string_view code = codes.at(static_cast<std::size_t>(style));
    return colour && !code.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : text;
}

std::string table_text(const std::vector<Line>& lines, bool colour) {
    const auto& titles = lines.front();
    const auto shown = [&](const Line& line, std::size_t i) {
        return text::shorten(text::printable(line[i].text.substr(&line == &titles && is_right(line[i]) ? 1 : 0)),
                             widest_cell);
    };
    std::vector<std::size_t> widths(titles.size());
    for (const auto& line : lines) {
        for (std::size_t i = 0; i < widths.size(); ++i) {
            widths[i] = std::max(widths[i], text::width(shown(line, i)));
        }
    }
    std::string result;
    for (const auto& line : lines) {
        for (std::size_t i = 0; i < widths.size(); ++i) {
            const auto cell = shown(line, i);
            const std::string padding(widths[i] - text::width(cell), ' ');
            const auto painted =
                cell.empty() ? "" : coloured(cell, &line == &titles ? Style::faint : line[i].style, colour);
            result.append(is_right(titles[i]) ? padding + painted : painted + padding).append("  ");
        }
        result.erase(result.find_last_not_of(' ') + 1).append("\n");
    }
    return result;
}

std::string fence_for(const std::string& text, std::size_t shortest) {
    std::string fence(shortest, '`');
    while (text::contains(text, fence)) {
        fence += '`';
    }
    return fence;
}

std::string escaped(const std::string& text) {
    std::string result;
    for (const char letter : text) {
        result += text::contains("\\`*_[]<>|~&!$", {&letter, 1}) ? "\\" : "";
        result += letter;
        // A word joiner keeps GitHub from making a mention or a reference.
        result += letter == '@' || letter == '#' ? "\u2060" : "";
    }
    return text::replace_all(result, "://", ":\u2060//");
}

std::string span_markdown(const Span& span, bool in_table) {
    auto words = text::shorten(text::printable(span.text), longest_span);
    if (words.empty() || span.style == Style::mention) {
        return words;
    }
    auto result = escaped(words);
    if (span.style == Style::name) {
        const auto fence = fence_for(words, 1);
        // A table ends a cell at a bar even within code, and a backslash before the bar would undo its escape.
        const auto code =
            in_table ? text::replace_all(text::replace_all(words, "\\|", "\\\u2060|"), "|", "\\|") : words;
        result = fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", code);
    } else if (span.style == Style::strong || span.style == Style::bad) {
        result = fmt::format("**{}**", result);
    }
    const bool safe_link =
        span.link.starts_with("http") && span.link.find_first_of(" ()<>|\"\n\r\\") == std::string::npos;
    return safe_link ? fmt::format("[{}]({})", result, span.link) : result;
}

} // namespace

void Document::listing(std::string_view text) {
    std::vector<Line> lines;
    for (const auto line : text::split(text.substr(0, text.find_last_not_of('\n') + 1), '\n')) {
        lines.push_back({text::shorten(text::printable(line), longest_span)});
    }
    blocks_.push_back({Kind::listing, std::move(lines)});
}

void Document::table(Line titles, std::vector<Line> rows) {
    if (rows.empty()) {
        return;
    }
    rows.insert(rows.begin(), std::move(titles));
    for (auto column = rows.front().size(); column-- > 1;) {
        if (std::all_of(rows.begin() + 1, rows.end(), [&](const Line& row) { return row[column].text.empty(); })) {
            for (auto& row : rows) {
                row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
            }
        }
    }
    blocks_.push_back({Kind::table, std::move(rows)});
}

std::string Document::text(bool colour) const {
    std::string result;
    const Block* previous = nullptr;
    for (const auto& block : blocks_) {
        const bool follows_on =
            previous == nullptr || (block.kind == Kind::paragraph && previous->kind <= Kind::paragraph);
        result += follows_on ? "" : "\n";
        previous = &block;
        if (block.kind == Kind::table) {
            result += table_text(block.lines, colour);
            continue;
        }
        if (block.kind == Kind::listing) {
            std::ranges::for_each(block.lines, [&](const Line& line) { result += "    " + line[0].text + "\n"; });
            continue;
        }
        result += block.kind == Kind::command ? "    " : "";
        for (const auto& span : block.lines.front()) {
            result +=
                coloured(text::printable(span.text),
                         block.kind == Kind::heading && span.style <= Style::name ? Style::strong : span.style, colour);
        }
        result += '\n';
    }
    return result;
}

std::string Document::markdown_of(const Block& block, std::size_t most_rows) {
    const auto& first = block.lines.front();
    if (block.kind == Kind::command) {
        const auto command = text::printable(first[0].text);
        return fmt::format("{0}sh\n{1}\n{0}\n\n", fence_for(command, 3), command);
    }
    if (block.kind == Kind::listing) {
        std::string lines;
        std::ranges::for_each(block.lines, [&](const Line& line) { lines += line[0].text + "\n"; });
        return fmt::format("{0}\n{1}{0}\n\n", fence_for(lines, 3), lines);
    }
    std::string result = block.kind == Kind::heading ? "### " : "";
    if (block.kind != Kind::table) {
        for (const auto& span : first) {
            result += span_markdown(span, false);
        }
        return result + "\n\n";
    }
    for (const auto& title : first) {
        result += "| " + escaped(text::printable(title.text.substr(is_right(title) ? 1 : 0))) + " ";
    }
    result += "|\n";
    for (const auto& title : first) {
        result += is_right(title) ? "|--:" : "|---";
    }
    result += "|\n";
    const auto rows = block.lines.size() - 1;
    for (std::size_t row = 1; row <= std::min(rows, most_rows); ++row) {
        for (const auto& cell : block.lines[row]) {
            result += "| " + span_markdown(cell, true) + " ";
        }
        result += "|\n";
    }
    return result + (rows > most_rows ? fmt::format("\n… and {} more.\n\n", rows - most_rows) : "\n");
}

std::string Document::markdown(std::size_t limit) const {
    constexpr std::string_view cut_note = "… and more than fits here.\n";
    constexpr std::size_t fewest_rows = 3;
    for (std::size_t most_rows = limit / 16;; most_rows /= 2) {
        std::string result;
        auto block = blocks_.begin();
        for (; block != blocks_.end(); ++block) {
            const auto part = markdown_of(*block, most_rows);
            if (result.size() + part.size() + cut_note.size() > limit) {
                break;
            }
            result += part;
        }
        if (block == blocks_.end()) {
            return result.substr(0, result.size() - 1);
        }
        if (most_rows <= fewest_rows) {
            return result.append(cut_note);
        }
    }
}

} // namespace regress::report
