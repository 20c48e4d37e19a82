#include "ingest/formats/history_export.h"
#include "ingest/formats/table_words.h"
#include "ingest/grid.h"

#include <fmt/format.h>

#include <set>

/// Our own CSV. A plain table's names and units are interpreted, and these must come back exactly as they were.
namespace regress::ingest {
namespace {

struct Columns {
    std::size_t number, commit, branch, benchmark, metric, unit, better, status, value, guessed, details;
    std::optional<std::size_t> time, meaning;
    std::vector<std::size_t> dimensions;
};

bool recognises(const Input& input) {
    return has_columns(input, {"rundetails", "betterguessed"});
}

/// A dimension may have any name, even that of a column before it. Remarks that somebody added at the end are none.
Columns columns_of(const Grid& grid) {
    std::set<std::size_t> taken;
    const auto find = [&](std::string_view name) {
        const auto column = grid.column({name});
        return column ? *taken.insert(*column).first
                      : throw input_error(fmt::format("lacks the column '{}' of `history export`", name));
    };
    Columns columns{find("run"),
                    find("commit"),
                    find("branch"),
                    find("benchmark"),
                    find("metric"),
                    find("unit"),
                    find("better"),
                    find("status"),
                    find("value"),
                    find("betterguessed"),
                    find("rundetails"),
                    grid.column({"time"}),
                    grid.column({"declaredmeaning"})};
    if (columns.time > columns.value && columns.time < columns.guessed && columns.number == 0) {
        columns.time.reset();
    }
    for (std::size_t column = 0; column < grid.header().size(); ++column) {
        if (!taken.contains(column) && column != columns.time && column != columns.meaning &&
            !(column > columns.details && describes_row(grid.header()[column]))) {
            columns.dimensions.push_back(column);
        }
    }
    return columns;
}

/// A cell with the spaces that its quotes hold, which the grid has trimmed.
std::string text_in(const Grid::Row& row, std::string_view cell) {
    if (!cell.empty()) {
        const auto start = static_cast<std::size_t>(cell.data() - row.text.data());
        const auto open = row.text.substr(0, start).find_last_not_of(" \t\n");
        const auto close = row.text.find_first_not_of(" \t\n", start + cell.size());
        if (open != std::string_view::npos && close != std::string_view::npos && row.text[open] == '"' &&
            row.text[close] == '"') {
            cell = row.text.substr(open + 1, close - open - 1);
        }
    }
    const bool is_guarded = cell.size() > 1 && cell[0] == '\'' && text::contains("=+-@'\t\r", cell.substr(1, 1));
    return text::replace_all(cell.substr(is_guarded ? 1 : 0), "\"\"", "\"");
}

std::vector<Run> read(const Input& input) {
    Grid grid(input);
    const auto at = columns_of(grid);
    grid.learn_decimal_mark(std::array{at.value});
    std::vector<Run> runs;
    std::map<std::array<std::string_view, 3>, std::size_t> places;
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        const auto exact = [&](std::size_t column) { return text_in(row, cells[column]); };
        const auto time = at.time ? cells[*at.time] : "";
        const auto [place, is_new] = places.try_emplace({time, cells[at.number], cells[at.commit]}, runs.size());
        if (is_new) {
            runs.push_back({{.commit = exact(at.commit), .branch = exact(at.branch), .time = grid.number(time, row)}});
        }
        auto& run = runs[place->second];
        try {
            if (!Grid::is_blank(cells[at.details])) {
                read_run_details(exact(at.details), run.info);
            }
        } catch (const Error& error) {
            throw Grid::error(row, error.what());
        }
        const auto better = text::lower(cells[at.better]) == "higher" ? Better::higher : Better::lower;
        Subject subject{
            exact(at.benchmark), exact(at.metric), {exact(at.unit), 1, better, !Grid::is_blank(cells[at.guessed])}};
        subject.meaning = meaning_from(at.meaning ? cells[*at.meaning] : "");
        for (const auto column : at.dimensions) {
            subject.dimensions[grid.header()[column]] = exact(column);
        }
        run.measurements.push_back(text::lower(cells[at.status]) == "ok"
                                       ? grid.measure(std::move(subject), cells[at.value], row)
                                       : unmeasured(std::move(subject), status_of(cells[at.status])));
    }
    return runs;
}

} // namespace

extern const Reader history_export_csv_reader{"regress-csv", recognises, read};

} // namespace regress::ingest
