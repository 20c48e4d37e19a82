#include "ingest/formats/table_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace regress::ingest {
namespace {

// A column's kind shows within this many rows, taken from all over the table.
constexpr std::size_t rows_to_sample = 24;

enum class Content { nothing, numbers, words };

std::vector<Content> classify_columns(const Grid& grid) {
    std::vector<int> figures(grid.header().size());
    std::vector<int> words(figures.size());
    for (std::size_t i = 0; i < grid.rows().size(); i += 1 + grid.rows().size() / rows_to_sample) {
        const auto cells = grid.cells(grid.rows()[i]);
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (Grid::is_figure(cells[column])) {
                ++figures[column];
            } else if (!Grid::is_blank(cells[column])) {
                ++words[column];
            }
        }
    }
    std::vector<Content> contents(figures.size(), Content::nothing);
    for (std::size_t column = 0; column < contents.size(); ++column) {
        if (figures[column] + words[column] > 0) {
            contents[column] = figures[column] >= words[column] ? Content::numbers : Content::words;
        }
    }
    return contents;
}

TableLayout::Column value_column(const Grid& grid) {
    for (std::size_t i = 0; i < grid.header().size(); ++i) {
        const auto& title = grid.header()[i];
        if (text::lower(title.substr(0, 5)) == "value" && text::lower(unit_in_name(title).name) == "value") {
            return i;
        }
    }
    return std::nullopt;
}

DateOrder find_date_order(std::span<const std::string_view> cells) {
    for (const auto cell : cells) {
        const bool day_first = parse_date(cell, DateOrder::day_first).has_value();
        if (day_first != parse_date(cell, DateOrder::month_first).has_value()) {
            return day_first ? DateOrder::day_first : DateOrder::month_first;
        }
    }
    // No country writes the month first with dots.
    return !cells.empty() && text::matches("*.*.*", cells[0].substr(0, 8)) ? DateOrder::day_first : DateOrder::unknown;
}

/// A spreadsheet saves a date that has lost its format as days since 1899-12-30.
void convert_spreadsheet_days(std::span<double> times) {
    constexpr double year_1970 = 25'569;
    constexpr double year_2000 = 36'526;
    constexpr double year_2100 = 73'051;
    if (std::ranges::all_of(times, [](double days) { return days >= year_2000 && days < year_2100; })) {
        std::ranges::transform(times, times.begin(),
                               [](double days) { return std::round((days - year_1970) * 86'400); });
    }
}

} // namespace

bool is_remark(const std::string& title) {
    return title.empty() ||
           (title.size() < 16 &&
            text::is_one_of(text::join(text::tokens(title), ""),
                            {"id",      "index",       "unnamed0", "row",   "note", "notes",    "comment", "comments",
                             "message", "subject",     "author",   "url",   "link", "trial",    "runid",   "build",
                             "buildid", "buildnumber", "job",      "jobid", "host", "hostname", "date"}));
}

TableLayout find_layout(const Grid& grid, const Input& input) {
    TableLayout layout{
        .time = grid.column({"time", "timestamp", "datetime", "date"}),
        .commit = grid.column({"commit", "commitid", "commithash", "commitsha", "gitcommit", "sha", "revision"}),
        .branch = grid.column({"branch"}),
        .run = grid.column({"run"}),
        .benchmark = grid.column({"benchmark", "benchmarkname", "name", "test"}),
        .metric = grid.column({"metric"}),
        .unit = grid.column({"unit", "units"}),
        .better = grid.column({"better"}),
        .status = grid.column({"status"})};
    const auto contents = classify_columns(grid);
    const auto value = value_column(grid);
    // Beside a date, a numeric `time` is a figure.
    if (const auto date = grid.column({"timestamp", "datetime", "date"});
        date && !value && contents[*layout.time] == Content::numbers) {
        layout.time = date;
    }
    layout.is_long = value.has_value();
    std::vector<std::string> unused;
    for (std::size_t i = 0; i < contents.size(); ++i) {
        const std::array roles{layout.time,   layout.commit, layout.branch, layout.run,   layout.benchmark,
                               layout.metric, layout.unit,   layout.better, layout.status};
        const auto& title = grid.header()[i];
        if (std::ranges::find(roles, i) != roles.end()) {
            continue;
        }
        if (text::lower(title).starts_with("env:")) {
            layout.facts.push_back(i);
        } else if (value ? i == *value : contents[i] != Content::words && !is_remark(title)) {
            layout.values.push_back(i);
        } else if (!is_remark(title) &&
                   (layout.is_long || layout.benchmark ||
                    text::is_one_of(text::lower(title), {"machine", "device", "os"})) &&
                   !text::is_one_of(text::lower(title),
                                    {"stddev", "std", "stdev", "min", "max", "error", "iterations", "samples"})) {
            layout.dimensions.push_back(i);
        } else if (!title.empty() && contents[i] != Content::nothing) {
            unused.push_back(title);
        }
    }
    if (layout.values.empty() && layout.time && layout.benchmark && contents[*layout.time] == Content::numbers) {
        layout.values = {*std::exchange(layout.time, std::nullopt)};
    }
    if (layout.values.empty()) {
        throw input_error("has no column of figures",
                          "A table needs a 'value' column, or a numeric column for each benchmark.");
    }
    if (!unused.empty()) {
        input.warn(fmt::format("did not use the columns: {}", text::shorten(text::join(unused, ", "), 200)));
    }
    return layout;
}

std::vector<double> read_times(const Grid& grid, std::size_t column, std::span<const std::string_view> cells,
                               DateOrder order) {
    std::vector<double> times(cells.size());
    bool searched = order != DateOrder::unknown;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const auto cell = cells[i];
        if (i > 0 && cell == cells[i - 1]) {
            times[i] = times[i - 1];
            continue;
        }
        const auto number = parse_plain_number(cell);
        auto time = number && cell.size() != 8 && cell.size() != 14 ? std::nullopt : parse_date(cell, order);
        if (!time && !number && !std::exchange(searched, true)) {
            order = find_date_order(cells);
            time = parse_date(cell, order);
        }
        time = time ? time : parse_number(cell, decimal_mark_of(cell));
        if (!time && order == DateOrder::unknown && parse_date(cell, DateOrder::day_first)) {
            throw Grid::error(grid.rows()[i], fmt::format("'{}' may have the day or the month first", cell),
                              "Say which with --dates day-first or --dates month-first.");
        }
        if (!time) {
            throw Grid::error(grid.rows()[i],
                              fmt::format("the time '{}' is neither a date nor a number", text::shorten(cell, 40)),
                              "Write dates as 2024-03-12.");
        }
        times[i] = epoch_seconds(*time);
    }
    // Under any other title, such numbers may well count builds.
    if (column == grid.column({"datetime", "date"})) {
        convert_spreadsheet_days(times);
    }
    return times;
}

} // namespace regress::ingest
