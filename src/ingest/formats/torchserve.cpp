#include "ingest/grid.h"
#include "ingest/identity.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return has_columns(input, {"tsthroughput"});
}

struct Result {
    Unit unit;
    Meaning meaning;
};

/// ApacheBench's percentiles, and the server's times in the queue, are whole milliseconds.
Meaning in_whole_milliseconds(Meaning meaning) {
    meaning.resolution = 1e-3;
    return meaning;
}

/// Unstated for a time that TorchServe does not write.
Meaning meaning_of_time(std::string_view name) {
    if (name == "ts latency p50") {
        return in_whole_milliseconds(meanings::side_duration);
    }
    if (text::is_one_of(name, {"ts latency p90", "ts latency p99"})) {
        return in_whole_milliseconds(meanings::tail);
    }
    if (name == "queue time p50") {
        return in_whole_milliseconds(meanings::lost_time);
    }
    if (text::is_one_of(name, {"queue time p90", "queue time p99"})) {
        return in_whole_milliseconds({.sort = Sort::tail, .better = Better::lower, .range = Range::not_negative});
    }
    if (text::is_one_of(name, {"model p90", "model p99"})) {
        return meanings::tail;
    }
    if (text::is_one_of(name,
                        {"ts latency mean", "model p50", "predict mean", "handler time mean", "worker thread mean",
                         "handler preprocess mean", "handler inference mean", "handler postprocess mean"})) {
        return meanings::side_duration;
    }
    return name == "waiting time mean" ? meanings::lost_time : Meaning{};
}

/// Nothing for the columns that describe the set-up.
std::optional<Result> result_of(const std::string& title) {
    const auto name = text::join(text::tokens(title), " ");
    if (text::is_one_of(name, {"", "benchmark", "model", "input", "batch size", "batch delay", "workers", "concurrency",
                               "requests"})) {
        return std::nullopt;
    }
    if (name == "ts throughput") {
        return Result{parse_unit("req/s"), meanings::rate};
    }
    if (name == "ts failed requests") {
        return Result{{"count"}, meanings::failures};
    }
    if (name == "ts error rate") {
        return Result{{"%"}, {.sort = Sort::failures, .better = Better::lower, .range = Range::percent}};
    }
    if (text::contains(name, "percentage")) {
        return Result{{"%"}, meanings::load};
    }
    if (text::contains(name, "memory used")) {
        return Result{parse_unit("MB"), meanings::footprint};
    }
    return Result{parse_unit("ms"), meaning_of_time(name)};
}

Field field_of(const Grid& grid, std::size_t column) {
    const auto& title = grid.header()[column];
    const char* own = "TorchServe's own column";
    const auto result = result_of(title);
    if (!result) {
        return {title, Role::parameter, own};
    }
    if (result->meaning.sort != Sort::unstated) {
        return {title, Role::result, own};
    }
    if (grid.holds_words(column)) {
        return {title, Role::parameter, "it holds words"};
    }
    return {title, Role::result, "it holds numbers, which are taken for milliseconds"};
}

/// The folder names the benchmark. A file that was moved out of its folder is named by its model and set-up.
std::string name_of(const Input& input, const Grid& grid, const Grid::Cells& cells) {
    auto folder = fs::absolute(input.path).lexically_normal().parent_path().filename().string();
    if (text::matches("*_w*_b*", folder) && grid.rows().size() == 1) {
        return folder;
    }
    const auto cell = [&](std::string_view name) {
        const auto column = grid.column({name});
        const auto written = column ? Grid::unescape(cells[*column]) : "";
        return written.substr(0, written.size() - (written.ends_with(".0") ? 2 : 0));
    };
    auto model = cell("model");
    model = model.substr(model.rfind('/') + 1);
    return model.substr(0, model.find_first_of(".)")) + "_w" + cell("workers") + "_b" + cell("batchsize");
}

std::vector<Run> read(const Input& input) {
    Grid grid(input);
    grid.require_whole();
    Run run;
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < grid.header().size(); ++i) {
        if (run.fields.emplace_back(field_of(grid, i)).role == Role::result) {
            columns.push_back(i);
        }
    }
    grid.learn_decimal_mark(columns);
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        Subject subject{name_of(input, grid, cells)};
        auto settings = grid.other_cells(cells, columns);
        // These are links, to wherever the files lay that night.
        for (const char* title : {"model", "input"}) {
            const auto link = settings.extract(title);
            add_details(subject, {{title, link ? link.mapped().substr(link.mapped().rfind('/') + 1) : ""}}, run.info);
        }
        add_settings(subject, settings, run.info);
        for (const auto column : columns) {
            subject.metric = grid.header()[column];
            const auto result = result_of(subject.metric).value_or(Result{});
            subject.unit = result.unit;
            subject.meaning = result.meaning;
            // Other figures may be missing for want of a log, but `ab` itself gives the throughput.
            const bool has_died = subject.meaning.standing == Standing::headline && Grid::is_blank(cells[column]);
            run.measurements.push_back(has_died ? unmeasured(subject, Status::failed)
                                                : grid.measure(subject, cells[column], row));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader torchserve_reader{"torchserve", recognises, read};

} // namespace regress::ingest
