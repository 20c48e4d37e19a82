#include "ingest/cells.h"
#include "ingest/formats/declared.h"
#include "ingest/formats/ncu.h"

#include <algorithm>
#include <cmath>

namespace regress::ingest::ncu {
namespace {

bool is_header(std::string_view line) {
    const auto plain = text::lower(line);
    return text::contains(plain, "kernel name") &&
           (text::contains(plain, "process id") || text::contains(plain, "metric value"));
}

struct Table {
    std::string text; ///< with all else blanked, so that lines keep their numbers
    std::string_view units;
};

/// The profiler's notices, and the program's own output, surround the table.
Table table_in(std::string_view content) {
    Table table;
    bool is_inside = false;
    bool follows_header = false;
    bool has_header = false;
    for (const auto line : text::split(content, '\n')) {
        const bool starts_table = is_header(line);
        if (starts_table || (has_header && line.starts_with('"'))) {
            is_inside = true;
        } else if (line.starts_with("==")) {
            is_inside = false;
        }
        // The row of units has no ID.
        const auto start = line.substr(0, line.find_first_of(",;\t|"));
        const bool is_units = follows_header && !letters(line).empty() && letters(start).empty();
        if (is_units && !table.units.empty() && table.units != line) {
            throw input_error("holds several raw pages with different units", "Run ncu with --print-units base.");
        }
        if (is_units) {
            table.units = line;
        } else if (is_inside) {
            table.text.append(line);
        }
        table.text.push_back('\n');
        follows_header = starts_table || (follows_header && !is_units && letters(line).empty());
        has_header |= starts_table;
    }
    return table;
}

/// One side of a unit such as `Gbyte/second`. ncu counts in powers of 1000.
Unit simple_unit(std::string_view spelling) {
    constexpr double thousand = 1000;
    if (text::is_one_of(spelling, {"nsecond", "usecond", "msecond"})) {
        return parse_unit(spelling.substr(0, 2));
    }
    if (text::is_one_of(spelling, {"ns", "us", "ms", "s", "second"})) {
        return parse_unit(spelling);
    }
    Unit unit{std::string(spelling)};
    const auto power = spelling.empty() ? std::string_view::npos : std::string_view("KMGT").find(spelling[0]);
    if (power != std::string_view::npos && text::is_one_of(spelling.substr(1), {"byte", "hz"})) {
        unit = {std::string(spelling.substr(1)), std::pow(thousand, static_cast<double>(power + 1))};
    }
    if (unit.name == "byte") {
        unit.name = "B";
    }
    return unit;
}

Figure figure_in(const Grid& grid, const Grid::Row& row, std::string_view cell, std::string_view spelling) {
    const auto slash = spelling.find('/');
    auto unit = simple_unit(spelling.substr(0, slash));
    if (slash != std::string_view::npos) {
        const auto per = simple_unit(spelling.substr(slash + 1));
        unit = {unit.name + "/" + per.name, unit.factor / per.factor};
    }
    const auto value = grid.number(cell, row);
    return {value ? std::optional(*value * unit.factor) : std::nullopt, unit.name};
}

/// The details page has labels for people.
std::string raw_name(std::string_view label) {
    for (const auto& [own, raw] : {std::pair{"Duration", duration_metric},
                                   {"Elapsed Cycles", cycles_metric},
                                   {"Executed Instructions", instructions_metric},
                                   {"SM Frequency", clock_metric}}) {
        if (label == own) {
            return std::string(raw);
        }
    }
    return std::string(label);
}

void add_figure(Launch& launch, const std::string& name, Figure figure, std::string_view cell, const Grid::Row& row) {
    if (name == duration_metric && !figure.value && !Grid::is_blank(cell)) {
        throw Grid::error(row, "the duration '" + text::shorten(cell, 40) + "' is not a number");
    }
    if (name == duration_metric && figure.value && figure.unit != "s") {
        throw Grid::error(row, "the duration's unit '" + text::shorten(figure.unit, 40) + "' is no unit of time",
                          "A raw page needs its row of units.");
    }
    launch.figures.emplace(name, std::move(figure));
}

/// ncu writes numbers as its locale does. If none shows how, `117.344` nanoseconds still does, since they are whole.
void settle_decimal_mark(Grid& grid, std::span<const std::size_t> figures, const Grid::Cells& units) {
    constexpr std::size_t group = 3;
    grid.learn_decimal_mark(figures);
    const auto unit_column = grid.column({"metricunit"});
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        for (const auto column : figures) {
            const auto point = cells[column].find('.');
            if (text::is_one_of(unit_column ? cells[*unit_column] : units[column], {"ns", "nsecond"}) &&
                point <= group && cells[column].size() == point + 1 + group) {
                grid.assume(DecimalMark::comma);
            }
        }
    }
    grid.assume(DecimalMark::point);
}

} // namespace

std::optional<double> Launch::duration() const {
    const auto found = figures.find(std::string(duration_metric));
    return found == figures.end() ? std::nullopt : found->second.value;
}

bool has_table(std::string_view text) {
    for (auto at = text.find("Kernel Name"); at != std::string_view::npos; at = text.find("Kernel Name", at)) {
        const auto start = text.rfind('\n', at) + 1;
        at = std::min(text.find('\n', at), text.size());
        if (is_header(text.substr(start, at - start))) {
            return true;
        }
    }
    return false;
}

std::vector<Launch> launches_in(const Input& input) {
    const auto table = table_in(input.text);
    auto part = input;
    part.text = table.text;
    Grid grid(part);
    const auto kernel = grid.column({"kernelname"});
    if (!kernel) {
        throw input_error("is not Nsight Compute's CSV", "Write one with `ncu --csv --log-file NAME`.");
    }
    const auto& titles = grid.header();
    Grid::Cells units;
    split_cells(table.units, grid.separator(), units);
    units.resize(titles.size());
    const auto name = grid.column({"metricname"});
    const auto unit = grid.column({"metricunit"});
    const auto value = grid.column({"metricvalue"});
    const auto card = grid.column({"deviceattributedisplayname"});
    std::vector<std::size_t> figures;
    for (std::size_t column = 0; column < titles.size(); ++column) {
        // Each counter is named `unit__quantity`. The card's attributes are many, and some are words or versions.
        const bool is_counter =
            text::contains(titles[column], "__") && !text::lower(titles[column]).starts_with("device__");
        if (value ? column == *value : is_counter) {
            figures.push_back(column);
        }
    }
    settle_decimal_mark(grid, figures, units);
    const auto id = grid.column({"id"});
    const auto process = grid.column({"processid"});
    const auto program = grid.column({"processname"});
    const auto grid_size = grid.column({"gridsize"});
    const auto block_size = grid.column({"blocksize"});
    const auto capability = grid.column({"cc"});
    std::vector<Launch> launches;
    std::map<std::array<std::string, 3>, std::size_t> places;
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        const auto cell = [&](std::optional<std::size_t> column) {
            return column ? Grid::unescape(cells[*column]) : std::string();
        };
        // Rows of advice have no metric.
        if (value && cell(name).empty()) {
            continue;
        }
        if (cell(kernel).empty()) {
            throw Grid::error(row, "names no kernel", "The file may have been cut off.");
        }
        const auto [place, is_new] = places.try_emplace(
            {value && id ? cell(id) : std::to_string(row.line), cell(process), cell(kernel)}, launches.size());
        if (is_new) {
            launches.push_back(
                {cell(kernel), cell(program), cell(grid_size), cell(block_size), cell(capability), cell(card)});
        }
        for (const auto column : figures) {
            add_figure(launches[place->second], value ? raw_name(cell(name)) : text::lower(titles[column]),
                       figure_in(grid, row, cells[column], value ? cell(unit) : std::string(units[column])),
                       cells[column], row);
        }
    }
    return launches;
}

} // namespace regress::ingest::ncu
