#include "ingest/formats/table_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::ingest {
namespace {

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

std::vector<double> read_times(const Grid& grid, TableLayout::Column column, std::span<const std::string_view> cells,
                               DateOrder order) {
    const auto row_of = [&](std::size_t i) { return column ? grid.rows()[i] : grid.header_row(); };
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
            throw Grid::error(row_of(i), fmt::format("'{}' may have the day or the month first", cell),
                              "Say which with --dates day-first or --dates month-first.");
        }
        if (!time) {
            throw Grid::error(row_of(i),
                              fmt::format("the time '{}' is neither a date nor a number", text::shorten(cell, 40)),
                              "Write dates as 2024-03-12.");
        }
        times[i] = epoch_seconds(*time);
    }
    // Under any other title, such numbers may well count builds.
    if (column && column == grid.column({"datetime", "date"})) {
        convert_spreadsheet_days(times);
    }
    return times;
}

} // namespace regress::ingest
