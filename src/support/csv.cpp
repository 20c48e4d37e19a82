#include "support/csv.h"

#include "support/bounds.h"
#include "support/text.h"

#include <algorithm>

namespace regress {

std::size_t closing_quote(std::string_view text, std::size_t open) {
    auto at = text.find('"', open + 1);
    while (at != std::string_view::npos && text.substr(at + 1).starts_with('"')) {
        at = text.find('"', at + 2);
    }
    return at;
}

void split_cells(std::string_view row, char separator, std::vector<std::string_view>& cells) {
    for (std::size_t at = 0; at <= row.size();) {
        while (at < row.size() && row[at] == ' ') {
            ++at;
        }
        at += row.substr(at).starts_with("=\"") ? 1U : 0U; // a spreadsheet's way to keep text as it is
        const auto close = at < row.size() && row[at] == '"' ? closing_quote(row, at) : std::string_view::npos;
        const bool quoted = close != std::string_view::npos;
        const auto end = std::min(row.find(separator, quoted ? close : at), row.size());
        cells.push_back(text::trim(quoted ? row.substr(at + 1, close - at - 1) : row.substr(at, end - at)));
        require_at_most(cells.size(), limits::series_per_file, "columns");
        at = end + 1;
    }
}

} // namespace regress
