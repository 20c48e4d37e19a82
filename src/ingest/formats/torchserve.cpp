#include "ingest/grid.h"
#include "ingest/identity.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return has_columns(input, {"tsthroughput"});
}

/// Nothing for the columns that describe the set-up.
std::optional<Unit> unit_of(const std::string& column) {
    const auto name = text::join(text::tokens(column), " ");
    if (text::is_one_of(name, {"", "benchmark", "model", "input", "batch size", "batch delay", "workers", "concurrency",
                               "requests"})) {
        return std::nullopt;
    }
    if (name == "ts throughput") {
        return parse_unit("req/s");
    }
    if (name == "ts failed requests") {
        return Unit{"count"};
    }
    if (name == "ts error rate" || text::contains(name, "percentage")) {
        return Unit{"%"};
    }
    return parse_unit(text::contains(name, "memory used") ? "MB" : "ms");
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
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < grid.header().size(); ++i) {
        if (unit_of(grid.header()[i]) && !grid.holds_words(i)) {
            columns.push_back(i);
        }
    }
    grid.learn_decimal_mark(columns);
    Run run;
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
            subject.unit = *unit_of(subject.metric);
            // Other figures may be missing for want of a log, but `ab` itself gives the throughput.
            const bool has_died = subject.unit.better == Better::higher && Grid::is_blank(cells[column]);
            run.measurements.push_back(has_died ? unmeasured(subject, Status::failed)
                                                : grid.measure(subject, cells[column], row));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader torchserve_reader{"torchserve", recognises, read};

} // namespace regress::ingest
