#include "ingest/cells.h"

#include <algorithm>

namespace regress::ingest {

std::size_t filled_width(std::string_view row, char separator) {
    Grid::Cells cells;
    split_cells(row, separator, cells);
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells.size();
}

std::vector<Grid::Row> split_rows(std::string_view text) {
    std::vector<Grid::Row> rows;
    for (std::size_t line = 1; !text.empty();) {
        auto end = std::min(text.find('\n'), text.size());
        const Grid::Row start{line++, text.substr(0, end)};
        for (auto open = start.text.find('"'); open < end; open = text.substr(0, end).find('"', open + 1)) {
            if (open > 0 && !text::contains(",;\t| =", text.substr(open - 1, 1))) {
                continue;
            }
            const auto close = closing_quote(text, open);
            if (close == std::string_view::npos) {
                throw Grid::error(start, "a quote is never closed", "The file may have been cut off.");
            }
            line += static_cast<std::size_t>(std::ranges::count(text.substr(open, close - open), '\n'));
            end = close < end ? end : std::min(text.find('\n', close), text.size());
            open = close;
        }
        const auto row = text.substr(0, end);
        // Blank rows, comments, and the rule under a Markdown table's header.
        if (row.find_first_not_of(" \t,;|\"-:") != std::string_view::npos && !row.starts_with("# ") &&
            !(row.starts_with('#') && rows.empty())) {
            rows.push_back({start.line, row});
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return rows;
}

char likeliest_separator(std::span<const Grid::Row> rows) {
    char best = ',';
    std::size_t best_agreeing = 0;
    for (const char separator : {'\t', ';', '|', ','}) {
        std::map<std::size_t, std::size_t> widths;
        for (const auto& row : rows) {
            Grid::Cells cells;
            split_cells(row.text.substr(0, std::size_t{1} << 22U), separator, cells);
            if (const auto agreeing = cells.size() > 1 ? ++widths[cells.size()] : 0; agreeing > best_agreeing) {
                best_agreeing = agreeing;
                best = separator;
            }
        }
    }
    return best;
}

} // namespace regress::ingest
