#pragma once

#include <string>
#include <vector>

/// A page of headings, sentences and tables, written once and shown in a terminal or as Markdown. Escaping happens
/// here and nowhere else, so users' text stays text in both.
namespace regress::report {

enum class Style { plain, name, strong, bad, good, faint, mention };

struct Span {
    Span(std::string words, Style look = Style::plain, std::string address = {})
        : text(std::move(words)), style(look), link(std::move(address)) {}
    Span(const char* words) : text(words) {}

    std::string text;
    Style style = Style::plain;
    std::string link;
};
using Line = std::vector<Span>;

class Document {
public:
    void heading(Line line) { blocks_.push_back({Kind::heading, {std::move(line)}}); }
    void paragraph(Line line) { blocks_.push_back({Kind::paragraph, {std::move(line)}}); }
    void command(std::string text) { blocks_.push_back({Kind::command, {{std::move(text)}}}); }

    /// Lines that are shown as they are, such as those of a log.
    void listing(std::string_view text);

    /// A title that starts with `>` is that of a right-aligned column. Columns with no content are left out.
    void table(Line titles, std::vector<Line> rows);

    [[nodiscard]] std::string text(bool colour) const;

    /// Drops rows from the ends of long tables, and then whole blocks, to fit `limit` bytes.
    [[nodiscard]] std::string markdown(std::size_t limit = std::string::npos) const;

private:
    enum class Kind { heading, paragraph, command, listing, table };
    struct Block {
        Kind kind;
        std::vector<Line> lines;
    };
    [[nodiscard]] static std::string markdown_of(const Block& block, std::size_t most_rows);

    std::vector<Block> blocks_;
};

// GitHub takes 65,536 characters in an issue or comment. The rest is room for `publish` to add its marker.
constexpr std::size_t github_body_limit = 64'000;

} // namespace regress::report
