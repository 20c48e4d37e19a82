#include "ingest/fields.h"
#include "ingest/formats/nvbench.h"
#include "ingest/grid.h"

#include <algorithm>

// nvbench adds a column when a row first needs it. So the first benchmark's axes stand before `Skipped`, and those of
// later ones among the summaries, with nothing to mark them. Titles repeat: each time has its own `Noise`.
namespace regress::ingest {
namespace {

enum class Column {
    benchmark,
    device,
    skipped,
    cpu_time,
    gpu_time,
    noise,
    samples,
    batch_time,
    item_rate,
    byte_rate,
    clock,
    clock_share,
    remark,
    own ///< an axis, or a summary that the benchmark adds
};

struct Known {
    std::string_view title; ///< as `letters`
    Column column;
    Role role;
    std::string_view why;
};

constexpr std::array known_columns{
    Known{"benchmark", Column::benchmark, Role::name, "nvbench's own column"},
    Known{"devicename", Column::device, Role::parameter, "the card's model"},
    Known{"skipped", Column::skipped, Role::status, "a failure, since a state that threw is written alike"},
    Known{"cputimesec", Column::cpu_time, Role::result, "a duration, where there is no GPU time"},
    Known{"gputimesec", Column::gpu_time, Role::result, "a duration"},
    Known{"batchgpusec", Column::batch_time, Role::result, "a duration"},
    Known{"elemselemsec", Column::item_rate, Role::result, "a rate"},
    Known{"globalmembwbytessec", Column::byte_rate, Role::result, "a rate"},
    Known{"noise", Column::noise, Role::remark, "weighs the time"},
    Known{"samples", Column::samples, Role::remark, "weighs the time"},
    Known{"clockrate", Column::clock, Role::fact, "the card's clock"},
    Known{"clockscaling", Column::clock_share, Role::fact, "the card's clock"}};

bool recognises(const Input& input) {
    return has_columns(input, {"benchmark", "devicename", "skipped"}) &&
           !has_any_column(input, {"timestamp", "date", "commit"});
}

/// nvbench writes a unit in the title of a summary, and never in that of an axis.
bool is_summary(const std::string& title) {
    const auto plain = text::lower(title);
    return is_titled(title, {"bwutil", "bwpeak", "hbwpeak", "loadeff", "storeeff", "l1hitrate", "l2hitrate"}) ||
           plain.ends_with("sec)") || plain.ends_with("(bytes)");
}

std::vector<Column> columns_of(const Grid& grid, Declarations& declared) {
    std::vector<Column> columns;
    for (const auto& title : grid.header()) {
        const auto known = std::ranges::find(known_columns, letters(title), &Known::title);
        // Older releases call the batch's samples so. Anywhere else it is an axis.
        const bool counts_batch =
            is_titled(title, {"batch"}) && !columns.empty() && columns.back() == Column::batch_time;
        const bool numbers_device =
            is_titled(title, {"device"}) && grid.column({"device"}) == std::optional(columns.size());
        if (known != known_columns.end()) {
            declared.add(title, known->role, known->why);
            columns.push_back(known->column);
        } else if (numbers_device || letters(title).ends_with("pow2")) {
            declared.add(title, Role::remark, "spells another column");
            columns.push_back(Column::remark);
        } else if (counts_batch || is_summary(title)) {
            declared.add(title, Role::remark, "another summary");
            columns.push_back(Column::remark);
        } else {
            columns.push_back(Column::own);
        }
    }
    return columns;
}

using Rows = std::vector<Grid::Cells>;

std::size_t distinct_rows(const Rows& rows, std::span<const std::size_t> columns) {
    std::set<Grid::Cells> seen;
    for (const auto& row : rows) {
        Grid::Cells cells;
        std::ranges::transform(columns, std::back_inserter(cells), [&](std::size_t column) { return row[column]; });
        seen.insert(std::move(cells));
    }
    return seen.size();
}

/// The axes of one benchmark. A late column is one if it tells states apart, which a summary never needs to. One with
/// a single value is an axis too, unless that value was measured.
std::vector<std::size_t> axes_of(const Rows& rows, bool is_first, const Grid& grid, std::span<const Column> columns) {
    const auto skipped = *grid.column({"skipped"});
    std::vector<std::size_t> telling{grid.column({"device"}).value_or(*grid.column({"devicename"}))};
    for (std::size_t column = 0; column < columns.size(); ++column) {
        // Every state has a value on each axis, even a skipped one.
        if (columns[column] != Column::own ||
            std::ranges::any_of(rows, [&](const Grid::Cells& row) { return row[column].empty(); })) {
            continue;
        }
        const auto before = distinct_rows(rows, telling);
        telling.push_back(column);
        const bool is_fixed = distinct_rows(rows, {&column, 1}) == 1 && !looks_measured(rows[0][column]);
        if (column > skipped && distinct_rows(rows, telling) == before && (is_first || !is_fixed)) {
            telling.pop_back();
        }
    }
    return {telling.begin() + 1, telling.end()};
}

nvbench::State read_state(const Grid& grid, const Grid::Row& row, std::span<const Column> columns) {
    const auto cells = grid.cells(row);
    const auto figure_in = [&](std::size_t place) {
        const auto value = grid.number(cells[place], row);
        if (!value && !Grid::is_blank(cells[place]) && !is_titled(cells[place], {"inf", "nan"})) {
            throw Grid::error(row, "'" + text::shorten(cells[place], 40) + "' under " + grid.header()[place] +
                                       " is not a number");
        }
        return value;
    };
    const auto place_of = [&](Column column) {
        std::size_t place = 0;
        while (place < cells.size() && (columns[place] != column || cells[place].empty())) {
            ++place;
        }
        return place;
    };
    const auto figure = [&](Column column) {
        const auto place = place_of(column);
        return place < cells.size() ? figure_in(place) : std::nullopt;
    };
    const auto time = place_of(Column::gpu_time) < cells.size() ? Column::gpu_time : Column::cpu_time;
    const auto after_time = place_of(time) + 1;
    const bool has_noise = after_time < cells.size() && columns[after_time] == Column::noise;
    return {.device = Grid::unescape(cells[*grid.column({"devicename"})]),
            .skip = is_titled(cells[*grid.column({"skipped"})], {"no"}) ? std::nullopt : std::optional(Status::failed),
            .time = figure(time),
            .noise = has_noise ? figure_in(after_time) : std::nullopt,
            .samples = figure(Column::samples),
            .batch_time = figure(Column::batch_time),
            .items_per_second = figure(Column::item_rate),
            .bytes_per_second = figure(Column::byte_rate),
            .clock = figure(Column::clock),
            .clock_share = figure(Column::clock_share)};
}

std::vector<Run> read(const Input& input) {
    Grid grid(input);
    grid.require_whole();
    const auto name = grid.column({"benchmark"});
    if (!name || !grid.column({"devicename"}) || !grid.column({"skipped"})) {
        throw input_error("lacks one of nvbench's columns Benchmark, Device Name and Skipped");
    }
    Declarations declared;
    const auto columns = columns_of(grid, declared);
    std::vector<std::size_t> times;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (columns[column] == Column::cpu_time || columns[column] == Column::gpu_time ||
            columns[column] == Column::batch_time) {
            times.push_back(column);
        }
    }
    grid.learn_decimal_mark(times);
    std::map<std::string_view, Rows> benchmarks;
    for (const auto& row : grid.rows()) {
        auto cells = grid.cells(row);
        benchmarks[cells[*name]].push_back(std::move(cells));
    }
    std::map<std::string_view, std::vector<std::size_t>> axes;
    std::set<std::size_t> any_axes;
    nvbench::States states;
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        if (!axes.contains(cells[*name])) {
            axes.emplace(cells[*name], axes_of(benchmarks.at(cells[*name]), axes.empty(), grid, columns));
        }
        auto state = read_state(grid, row, columns);
        for (std::size_t column = 0; column < columns.size(); ++column) {
            if (columns[column] == Column::own && !Grid::is_figure(cells[column])) {
                state.details[grid.header()[column]] = Grid::unescape(cells[column]);
            }
        }
        for (const auto axis : axes.at(cells[*name])) {
            state.axes[grid.header()[axis]] = Grid::unescape(cells[axis]);
            any_axes.insert(axis);
        }
        states.add({Grid::unescape(cells[*name])}, state);
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (any_axes.contains(column)) {
            declared.add(grid.header()[column], Role::parameter, "an axis");
        } else if (columns[column] == Column::own) {
            declared.add(grid.header()[column], Role::remark, "another summary");
        }
    }
    auto run = states.finish();
    run.fields = declared.fields();
    return only(std::move(run));
}

} // namespace

extern const Reader nvbench_csv_reader{"nvbench-csv", recognises, read};

} // namespace regress::ingest
