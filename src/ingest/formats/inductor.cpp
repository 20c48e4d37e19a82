#include "ingest/formats/inductor.h"

#include "ingest/grid.h"
#include "ingest/identity.h"

#include <algorithm>
#include <deque>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    if (is_inductor_breakdown(input)) {
        return has_columns(input, {"dev", "name"});
    }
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
            {"mode", first_in(file, {"inference", "inference-with-freezing", "training"})},
            {"config", first_in(file, {"no_cudagraphs", "with_cudagraphs", "dynamic", "cpp_wrapper", "max_autotune",
                                       "aot_inductor"})}};
}

std::string metric_of(const std::string& title) {
    return text::join(text::tokens(title), "_");
}

/// One table: of speed, of accuracy, or of both.
class Report {
public:
    explicit Report(const Input& input)
        : grid_(input), speedup_(grid_.column({"speedup"})),
          accuracy_(grid_.column({"accuracy"})), file_{.dimensions = dimensions_of(input.path),
                                                       .scope = {{"variant", inductor_variant(input.path)}}} {
        grid_.require_whole();
        const auto device = grid_.column({"dev"});
        const auto model = grid_.column({"name"});
        if (!device || !model) {
            throw input_error("has no 'dev' or no 'name' column");
        }
        device_ = *device;
        model_ = *model;
        for (std::size_t column = 0; column < grid_.header().size(); ++column) {
            const auto role = fields_.emplace_back(field_of(column)).role;
            if (role == Role::result) {
                results_.push_back(column);
            }
            if (role != Role::parameter || column == device_) {
                no_settings_.push_back(column);
            }
        }
        grid_.learn_decimal_mark(results_);
    }

    [[nodiscard]] Run read(RunInfo info) const {
        Run run{.info = std::move(info), .fields = fields_};
        for (const auto& row : grid_.rows()) {
            read_row(row, run);
        }
        add_eager_latency(run);
        return run;
    }

private:
    [[nodiscard]] Field field_of(std::size_t column) const {
        const auto& title = grid_.header()[column];
        const char* own = "Inductor's own column";
        if (column == model_) {
            return {title, Role::name, own};
        }
        if (column == accuracy_) {
            return {title, Role::status, own};
        }
        if (text::is_one_of(letters(title), {"dev", "batchsize", "tag"})) {
            return {title, Role::parameter, own};
        }
        if (title.empty()) {
            return {title, Role::remark, "it has no title"};
        }
        if (inductor_meaning(metric_of(title)).sort != Sort::unstated) {
            return {title, Role::result, own};
        }
        if (grid_.holds_words(column)) {
            return {title, Role::parameter, "it holds words"};
        }
        return {title, Role::result, "it holds numbers"};
    }

    [[nodiscard]] static Subject with_metric(Subject subject, std::string metric) {
        subject.unit = inductor_unit(metric, subject.dimensions["device"]);
        subject.meaning = inductor_meaning(metric);
        subject.metric = std::move(metric);
        return subject;
    }

    void read_row(const Grid::Row& row, Run& run) const {
        const auto cells = grid_.cells(row);
        auto subject = file_;
        subject.benchmark = Grid::unescape(cells[model_]);
        subject.dimensions["device"] = text::lower(cells[device_]);
        auto settings = grid_.other_cells(cells, no_settings_);
        // The harness fills the row of a model that did not load with zeros.
        std::erase_if(settings, [](const auto& cell) { return cell.second == "0"; });
        add_settings(subject, settings, run.info);
        auto status = Status::ok;
        if (accuracy_) {
            auto check = with_metric(subject, "accuracy");
            const auto outcome = inductor_status(cells[*accuracy_]);
            run.measurements.push_back(outcome == Status::ok ? measured(std::move(check), 1)
                                                             : unmeasured(std::move(check), outcome));
        }
        if (accuracy_ && !speedup_) {
            // The table of speed has the same columns, from a run that compiles the model another way.
            subject.scope["test"] = "accuracy";
            status = status_of_counts(cells[*accuracy_]);
        }
        // The row of a model that failed may end after its speedup of 0.
        const bool is_short =
            speedup_ && (Grid::is_blank(cells[*speedup_]) || grid_.number(cells[*speedup_], row) == 0);
        for (const auto column : results_) {
            auto figure = with_metric(subject, metric_of(grid_.header()[column]));
            if (status != Status::ok) {
                run.measurements.push_back(unmeasured(std::move(figure), status));
            } else if (is_short || !Grid::is_blank(cells[column])) {
                run.measurements.push_back(
                    grid_.measure(std::move(figure), is_short && column == speedup_ ? "0" : cells[column], row));
            }
        }
    }

    Grid grid_;
    std::optional<std::size_t> speedup_;
    std::optional<std::size_t> accuracy_;
    Subject file_; ///< what the file's name says
    std::size_t device_ = 0;
    std::size_t model_ = 0;
    std::vector<Field> fields_;
    std::vector<std::size_t> results_;
    std::vector<std::size_t> no_settings_;
};

std::vector<Run> read(const Input& input) {
    if (is_inductor_breakdown(input)) {
        return {};
    }
    return only(Report(input).read(inductor_job(input)));
}

} // namespace

Unit inductor_unit(std::string_view metric, std::string_view device) {
    if (metric.starts_with("speedup") || metric == "baseline" || metric == "compression_ratio") {
        return {"x", 1, Better::higher};
    }
    if (metric == "abs_latency" || metric == "eager_latency") {
        return parse_unit("ms");
    }
    // This one comes from PyTorch's profiler.
    if (metric == "cache_lookup_latency") {
        return parse_unit("us");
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

Meaning inductor_meaning(std::string_view metric) {
    if (metric == "speedup") {
        return {.sort = Sort::ratio, .better = Better::higher, .range = Range::positive, .standing = Standing::vital};
    }
    if (text::is_one_of(metric, {"baseline", "speedup_vs_baseline"})) {
        return {.sort = Sort::ratio, .better = Better::higher, .range = Range::positive};
    }
    if (text::is_one_of(metric, {"abs_latency", "eager_latency", "compilation_latency", "cache_lookup_latency"})) {
        return meanings::side_duration;
    }
    if (metric == "compression_ratio") {
        return {.sort = Sort::size, .better = Better::higher, .range = Range::sampled};
    }
    if (text::is_one_of(metric, {"eager_peak_mem", "dynamo_peak_mem"})) {
        return meanings::footprint;
    }
    // These rise when the compiler takes more of the model.
    if (text::is_one_of(metric, {"calls_captured", "autograd_captures"})) {
        return meanings::work;
    }
    if (text::is_one_of(metric, {"unique_graphs", "graph_breaks", "unique_graph_breaks", "fallbacks_to_eager",
                                 "autograd_compiles", "cudagraph_skips"})) {
        return meanings::cost;
    }
    return metric == "accuracy" ? meanings::check : Meaning{};
}

Status inductor_status(std::string_view word) {
    const auto plain = text::lower(word);
    if (plain == "pass") {
        return Status::ok;
    }
    if (plain == "pass_due_to_skip") {
        return Status::skipped;
    }
    return plain == "timeout" ? Status::timeout : Status::failed;
}

Status status_of_counts(std::string_view word) {
    return text::lower(word) == "fail_accuracy" ? Status::ok : inductor_status(word);
}

bool is_inductor_breakdown(const Input& input) {
    return !input.named && input.path.stem().string().ends_with("_compilation_metrics");
}

RunInfo inductor_job(const Input& input) {
    constexpr int deepest = 3; // the file lies in <suite>/<dtype>
    Labels env;
    auto folder = input.path;
    for (int up = 0; up < deepest && !env.contains("TIMESTAMP"); ++up) {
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
        } else if (key.ends_with("_VERSION") || text::is_one_of(key, {"GPU_DEVICE", "OS"})) {
            info.environment[text::lower(key)] = value;
        }
    }
    if (const auto tested = info.sources.find(info.sources.contains("triton") ? "triton" : "pytorch");
        tested != info.sources.end()) {
        info.commit = tested->second.commit;
    }
    return info;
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
