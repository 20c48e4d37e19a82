#include "ingest/formats/aiperf.h"
#include "ingest/grid.h"

#include <algorithm>

// The CSV of AIPerf and genai-perf is several tables, one under another: the metrics of each request, those of the
// whole test, and the GPUs' telemetry. It names neither the model nor the load.
namespace regress::ingest {
namespace {

// Both write two decimals.
constexpr double written_step = 0.01;

bool is_header(std::string_view line) {
    const auto plain = letters(line);
    return plain == "metricvalue" || plain == "metricgpuvalue" ||
           (text::contains(plain, "metric") && text::contains(plain, "avg") && text::contains(plain, "p99"));
}

/// A test in which every request failed has only the second table.
bool recognises(const Input& input) {
    const bool has_statistics = has_columns(input, {"metric", "avg", "p99"});
    if (!has_statistics && !(has_columns(input, {"metric", "value"}) && input.titles.size() == 2)) {
        return false;
    }
    const auto plain = text::lower(input.text);
    return text::contains(plain, "error request count") ||
           (has_statistics && text::contains(plain, "request latency (") &&
            !has_any_column(input, {"time", "timestamp", "date", "commit", "benchmark", "timeslice"}));
}

/// Each table, with as many empty lines above it as keep the lines' numbers.
std::vector<std::string> tables_in(std::string_view content) {
    constexpr std::size_t most_tables = 16; // four are written
    std::vector<std::string> tables;
    std::size_t lines_above = 0;
    for (const auto line : text::split(content, '\n')) {
        if (is_header(line)) {
            require_at_most(tables.size() + 1, most_tables, "tables");
            tables.emplace_back(lines_above, '\n');
        }
        if (!tables.empty()) {
            tables.back().append(line).push_back('\n');
        }
        ++lines_above;
    }
    return tables;
}

/// From a title such as `Time to First Token (ms)`.
aiperf::Metric metric_titled(const std::string& title) {
    const auto open = title.ends_with(')') ? title.rfind('(') : std::string::npos;
    if (open == std::string::npos) {
        return {title};
    }
    return {std::string(text::trim(title.substr(0, open))), title.substr(open + 1, title.size() - open - 2)};
}

void read_table(Grid grid, aiperf::LoadTest& test, RunInfo& run) {
    const auto title = grid.column({"metric"});
    std::vector<std::size_t> figures;
    for (std::size_t column = 0; column < grid.header().size(); ++column) {
        if (is_titled(grid.header()[column], {"value", "avg", "p50", "p90", "p95", "p99"})) {
            figures.push_back(column);
        }
    }
    if (!title) {
        throw input_error("has a table with no column Metric");
    }
    grid.learn_decimal_mark(figures);
    // genai-perf groups digits with commas.
    grid.assume(grid.separator() == ',' ? DecimalMark::point : DecimalMark::unknown);
    const bool is_telemetry = grid.column({"gpu", "gpuindex"}).has_value();
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        auto metric = metric_titled(Grid::unescape(cells[*title]));
        for (const auto column : figures) {
            const auto statistic = letters(grid.header()[column]);
            if (const auto value = grid.number(cells[column], row)) {
                metric.statistics[statistic == "value" ? "avg" : statistic] = *value;
            } else if (!Grid::is_blank(cells[column])) {
                throw Grid::error(row, "'" + text::shorten(cells[column], 40) + "' for " + metric.title +
                                           " is not a number");
            }
        }
        if (!is_telemetry) {
            test.metrics.push_back(std::move(metric));
        } else if (metric.statistics.contains("avg")) {
            aiperf::add_telemetry(metric.title, metric.statistics["avg"], run);
        }
    }
}

std::vector<Run> read(const Input& input) {
    Run run;
    aiperf::LoadTest test{.benchmark = {"serving"}, .step = written_step};
    // The tests of a sweep lie in a folder each, or have names of their own.
    test.benchmark.details = {{"folder", input.path.parent_path().filename().string()},
                              {"file", input.path.stem().string()}};
    for (const auto& table : tables_in(input.text)) {
        auto part = input;
        part.text = table;
        read_table(Grid(part), test, run.info);
    }
    Declarations declared;
    aiperf::add_results(test, run, declared);
    run.fields = declared.fields();
    return only(std::move(run));
}

} // namespace

extern const Reader aiperf_csv_reader{"aiperf-csv", recognises, read};

} // namespace regress::ingest
