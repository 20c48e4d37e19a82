#include "ingest/formats/inductor.h"

#include "ingest/grid.h"
#include "ingest/identity.h"

#include <algorithm>
#include <deque>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return has_columns(input, {"dev", "name"}) && has_any_column(input, {"speedup", "accuracy"}) &&
           (has_columns(input, {"batchsize"}) || !has_any_column(input, {"time", "timestamp", "date", "commit"}));
}

Labels parse_env(std::string_view content) {
    Labels values;
    for (auto line : text::split(content, '\n')) {
        line = text::trim(line);
        line.remove_prefix(line.starts_with("export ") ? 7 : 0);
        const auto equals = line.find('=');
        auto value =
            equals == std::string_view::npos || line.starts_with('#') ? "" : text::trim(line.substr(equals + 1));
        if (value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
            value = value.substr(1, value.size() - 2);
        }
        if (!value.empty()) {
            values[std::string(text::trim(line.substr(0, equals)))] = value;
        }
    }
    return values;
}

/// From the `.env` at the top of the job's report, up to three folders above the table.
RunInfo info_of(const Input& input) {
    Labels env;
    auto folder = input.path;
    for (int up = 0; up < 3 && !env.contains("TIMESTAMP"); ++up) {
        folder = folder.parent_path();
        env = parse_env(input.neighbour(folder / ".env").value_or(""));
    }
    RunInfo info{.time = parse_date(env["TIMESTAMP"])};
    info.id = env.contains("GITHUB_RUN_ID") ? "gh" + env["GITHUB_RUN_ID"] : "";
    constexpr std::string_view commit_suffix = "_COMMIT_ID";
    for (const auto& [key, value] : env) {
        if (key.ends_with(commit_suffix)) {
            const auto name = key.substr(0, key.size() - commit_suffix.size());
            const auto repository = env.find(name + "_REPO");
            info.sources[text::lower(name)] = {repository == env.end() ? "" : repository->second, value};
        } else if (key.ends_with("_VERSION")) {
            info.environment[text::lower(key)] = value;
        }
    }
    if (const auto tested = info.sources.find(info.sources.contains("triton") ? "triton" : "pytorch");
        tested != info.sources.end()) {
        info.commit = tested->second.commit;
    }
    return info;
}

/// Suites and dtypes both hold underscores, so a file's name is searched for the known ones.
std::string first_in(const fs::path& file, std::initializer_list<std::string_view> choices) {
    const auto name = "_" + file.stem().string() + "_";
    const auto* found = std::ranges::find_if(
        choices, [&](std::string_view choice) { return text::contains(name, "_" + std::string(choice) + "_"); });
    return found == choices.end() ? "" : std::string(*found);
}

std::string suite_of(const fs::path& file) {
    return first_in(file, {"huggingface", "timm_models", "torchbench"});
}

Labels dimensions_of(const fs::path& file) {
    return {{"suite", suite_of(file)},
            {"dtype", first_in(file, {"amp_bf16", "amp_fp16", "bfloat16", "float16", "float32", "amp", "quant"})},
            {"mode", first_in(file, {"inference", "training"})},
            {"config", first_in(file, {"no_cudagraphs", "with_cudagraphs", "dynamic", "cpp_wrapper", "max_autotune",
                                       "aot_inductor"})}};
}

std::vector<Run> read(const Input& input) {
    Grid grid(input);
    grid.require_whole();
    const auto device = grid.column({"dev"});
    const auto model = grid.column({"name"});
    const auto speedup = grid.column({"speedup"});
    const auto accuracy = grid.column({"accuracy"});
    if (!device || !model) {
        throw input_error("has no 'dev' or no 'name' column");
    }
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < grid.header().size() && speedup; ++i) {
        if (i != device && i != model && i != accuracy && i != grid.column({"batchsize"}) && !grid.holds_words(i) &&
            !grid.header()[i].empty()) {
            columns.push_back(i);
        }
    }
    grid.learn_decimal_mark(columns);
    Run run{info_of(input)};
    auto used = columns;
    used.insert(used.end(), {*device, *model, accuracy.value_or(*model)});
    for (const auto& row : grid.rows()) {
        const auto cells = grid.cells(row);
        Subject subject{Grid::unescape(cells[*model]),
                        "accuracy",
                        inductor_unit("accuracy", ""),
                        dimensions_of(input.path),
                        {{"variant", inductor_variant(input.path)}}};
        subject.dimensions["device"] = text::lower(cells[*device]);
        auto settings = grid.other_cells(cells, used);
        // A model that fails to load has no batch size. An accuracy table's counts are not judged.
        std::erase_if(settings, [&](const auto& cell) {
            return cell.second == "0" || (cell.first != "batch_size" && parse_plain_number(cell.second));
        });
        add_settings(subject, settings, run.info);
        if (accuracy) {
            const auto word = text::lower(cells[*accuracy]);
            run.measurements.push_back(word == "pass" ? measured(subject, 1) : unmeasured(subject, status_of(word)));
        }
        // The row of a model that failed may end after its speedup of 0.
        const bool is_short = speedup && (Grid::is_blank(cells[*speedup]) || grid.number(cells[*speedup], row) == 0);
        for (const auto column : columns) {
            subject.metric = text::join(text::tokens(grid.header()[column]), "_");
            subject.unit = inductor_unit(subject.metric, subject.dimensions["device"]);
            if (is_short || !Grid::is_blank(cells[column])) {
                run.measurements.push_back(
                    grid.measure(subject, is_short && column == speedup ? "0" : cells[column], row));
            }
        }
    }
    add_eager_latency(run);
    return only(std::move(run));
}

} // namespace

Unit inductor_unit(std::string_view metric, std::string_view device) {
    if (metric.starts_with("speedup") || metric == "baseline" || metric == "compression_ratio") {
        return {"x", 1, Better::higher};
    }
    if (metric == "abs_latency" || metric == "eager_latency") {
        return parse_unit("ms");
    }
    if (metric.ends_with("latency") || metric.ends_with("time")) {
        return {"s"};
    }
    // On a CPU the harness multiplies total memory by a percentage, so its figure is a hundred times the gigabytes.
    if (metric.ends_with("peak_mem")) {
        return {"B", device == "cpu" ? 1e7 : 1e9};
    }
    if (auto unit = unit_in_name(metric).unit; unit.name.ends_with("/s")) {
        return unit;
    }
    return {"count", 1, metric == "accuracy" ? Better::higher : Better::lower};
}

std::string inductor_variant(const fs::path& file) {
    const auto suite = suite_of(file);
    const auto name = "_" + file.stem().string() + "_";
    return suite.empty() ? "" : name.substr(1, std::max<std::size_t>(1, name.find("_" + suite + "_")) - 1);
}

void add_eager_latency(Run& run) {
    const auto has = [](const Measurement& one, const char* metric) { return one.key->metric == metric; };
    if (std::ranges::any_of(run.measurements, [&](const Measurement& one) { return has(one, "eager_latency"); })) {
        return;
    }
    using Model = std::pair<std::string, Labels>;
    std::map<Model, std::deque<const Measurement*>> speedups; // of a model's rows, in order
    for (const auto& one : run.measurements) {
        if (has(one, "speedup")) {
            speedups[{one.key->benchmark, one.key->dimensions}].push_back(&one);
        }
    }
    std::vector<Measurement> eager;
    for (const auto& one : run.measurements) {
        const auto own =
            has(one, "abs_latency") ? speedups.find({one.key->benchmark, one.key->dimensions}) : speedups.end();
        if (own != speedups.end() && !own->second.empty()) {
            const auto* speedup = own->second.front();
            own->second.pop_front();
            auto key = *one.key;
            key.metric = "eager_latency";
            eager.push_back({.key = intern(std::move(key)),
                             .value = speedup->value * one.value,
                             .status = std::max(speedup->status, one.status),
                             .details = one.details});
        }
    }
    std::ranges::move(eager, std::back_inserter(run.measurements));
}

extern const Reader inductor_reader{"inductor", recognises, read};

} // namespace regress::ingest
