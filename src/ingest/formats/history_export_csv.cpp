#include "ingest/formats/history_export.h"
#include "ingest/grid.h"

/// Our own CSV. A plain table's names and units are interpreted, and these must come back exactly as they were.
namespace regress::ingest {
namespace {

/// Counted from the first after `time`. The dimensions follow, and then `better_guessed` and `run_details`.
enum Column : std::size_t { number, commit, branch, benchmark, metric, unit, better, status, value, first_dimension };
constexpr std::size_t closing_columns = 2;

bool recognises(const Input& input) {
    const auto header =
        input.json
            ? ""
            : text::join(text::tokens(input.text.substr(0, std::min(input.text.find('\n'), limits::mebibyte))), "");
    constexpr std::string_view opening = "runcommitbranchbenchmarkmetricunitbetterstatusvalue";
    return header.ends_with("betterguessedrundetails") &&
           header.substr(header.starts_with("time") ? 4 : 0).starts_with(opening);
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
    const std::size_t first = grid.header()[0] == "time" ? 1 : 0;
    if (grid.header().size() < first + first_dimension + closing_columns) {
        throw input_error("lacks some of the columns that `history export` writes");
    }
    const auto guessed = grid.header().size() - closing_columns;
    grid.learn_decimal_mark(std::array{first + value});
    std::vector<Run> runs;
    std::map<std::array<std::string_view, 3>, std::size_t> places;
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        const auto exact = [&](std::string_view cell) { return text_in(row, cell); };
        const auto at = [&](Column column) { return cells[first + column]; };
        const auto [place, is_new] = places.try_emplace({cells[0], at(number), at(commit)}, runs.size());
        if (is_new) {
            runs.push_back({{.commit = exact(at(commit)),
                             .branch = exact(at(branch)),
                             .time = first == 1 ? grid.number(cells[0], row) : std::nullopt}});
        }
        auto& run = runs[place->second];
        Subject subject{
            exact(at(benchmark)),
            exact(at(metric)),
            {exact(at(unit)), 1, at(better) == "higher" ? Better::higher : Better::lower, !cells[guessed].empty()}};
        for (auto column = first + first_dimension; column < guessed; ++column) {
            subject.dimensions[grid.header()[column]] = exact(cells[column]);
        }
        try {
            if (!cells.back().empty()) {
                read_run_details(exact(cells.back()), run.info);
            }
        } catch (const Error& error) {
            throw Grid::error(row, error.what());
        }
        const auto figure = grid.number(at(value), row);
        if (at(status) == "ok" && !figure) {
            throw Grid::error(row, "has no value");
        }
        run.measurements.push_back(at(status) == "ok" ? measured(std::move(subject), figure)
                                                      : unmeasured(std::move(subject), status_of(at(status))));
    }
    return runs;
}

} // namespace

extern const Reader history_export_csv_reader{"regress-csv", recognises, read};

} // namespace regress::ingest
