#include "targets.h"

#include "analysis/levels/detect.h"
#include "analysis/levels/noise.h"
#include "analysis/nightly/nightly.h"
#include "analysis/profiles/explain.h"
#include "analysis/profiles/profile_summary.h"
#include "analysis/verdicts/compare.h"
#include "config/bisection.h"
#include "git/conventions.h"
#include "github/matrix.h"
#include "github/publish.h"
#include "ingest/packages.h"
#include "ingest/profile.h"
#include "ingest/profiles/readers.h"
#include "ingest/read_bytes.h"
#include "ingest/runs.h"
#include "report/comparison.h"
#include "report/explanation.h"
#include "report/json.h"
#include "report/results.h"
#include "store/blobs.h"
#include "store/portable.h"
#include "workspace/journal.h"
#include "workspace/work_folder.h"

#include <fmt/format.h>
#include <sys/mman.h>

namespace regress::fuzz {
namespace {

template <typename Work>
void allowing_errors(Work work) {
    try {
        static_cast<void>(work());
    } catch (const Error&) {
        return;
    }
}

/// Some readers learn from the file's name.
fs::path path_for(std::string_view format) {
    const std::map<std::string_view, fs::path> paths{
        {"inductor", "20260102030405-timm/timm/float32/inductor_timm_float32_training_xpu_performance.csv"},
        {"criterion", "sort/new/estimates.json"},
        {"torchbench", "metrics-20260102030405.json"},
        {"csv", "table.csv"}};
    return "/nowhere" / (paths.contains(format) ? paths.at(format) : "input");
}

void feed_reader(const std::string& format, std::string_view bytes) {
    // Archives may hold any byte.
    const auto files = format.empty() ? std::vector{bytes} : text::split(bytes, file_separator);
    const auto neighbour = [&](const fs::path& path) {
        const std::size_t place = path.filename() == "sample.json" ? 2 : 1;
        return place < files.size() ? std::optional<std::string>(files[place]) : std::nullopt;
    };
    const Mapping mapping{"*", "/results", "/command", "", "/mean", "/times", "/unit", "/status"};
    auto loaded =
        ingest::read_bytes(path_for(format), std::string(files[0]),
                           {.format = format, .mappings = {.json = std::vector(format == "mapped" ? 1U : 0U, mapping)}},
                           ingest::Origin::named, neighbour);
    const auto runs = ingest::arrange(std::move(loaded.runs));
    // Showing takes most of the time, and is the same for every format.
    allowing_errors([&] { return format.empty() ? report::runs_document(runs).markdown() : ""; });
}

void feed_yaml(std::string_view bytes) {
    allowing_errors([&] {
        const auto document = config::Yaml::parse(std::string(bytes), "a.yaml");
        allowing_errors([&] { return config::read_bisection(document, {}); });
        allowing_errors([&] { return analysis::reference_from(document); });
        return github::expand(config::read_settings(document).matrix, {});
    });
}

/// The parsers of short texts, and of the database's blobs.
void feed_fields(std::string_view bytes) {
    const auto parts = text::split(bytes, file_separator);
    allowing_errors([&] {
        return std::tuple(
            parse_date(bytes), decimal_mark_of(bytes), parse_number(bytes), parse_number(bytes, DecimalMark::comma),
            split_quantity(bytes), parse_unit(bytes), unit_in_name(bytes), text::shorten(text::printable(bytes), 9),
            text::matches(parts.front(), parts.back()), text::natural_less(parts.front(), parts.back()),
            git::pull_request_of(parts.front(), bytes), git::nightly_source(bytes), git::module_at(bytes, "lib"));
    });
    allowing_errors(
        [&] { return store::read_record([&](const std::string& /*name*/) { return std::string(bytes); }, ""); });
    allowing_errors([&] { return store::decode_points(bytes); });
    allowing_errors([&] { return store::decode_details(bytes, [](store::SeriesId) { return Key{}; }); });
}

/// The JSON that is no result: a journal, a workflow's event, and a file to publish.
void feed_records(std::string_view bytes) {
    const FileDescriptor memory(::memfd_create("records", 0));
    const fs::path file = fmt::format("/proc/self/fd/{}", memory.get());
    write_all(memory.get(), bytes, file);
    allowing_errors([&] {
        github::Client client({.repository = "a/b", .dry_run = true, .pause = 0});
        github::publish(client, file, {.settings = {.bisection_workflow = "bisect.yml"}, .pull_request = "1"}, {});
        return true;
    });
    allowing_errors([&] {
        const config::Matrix matrix{{{"model", {"a", "b"}}}, {}, {{"ciflow/*", {{"model", {"a"}}}}}};
        return github::expand(matrix, github::inputs_from_event(matrix, std::string(bytes)));
    });
    allowing_errors([&] { return ingest::read_packages(file); });
    allowing_errors([&] {
        const workspace::Journal journal(file, {});
        std::string names;
        for (const auto& round : journal.records().rounds) {
            for (const auto& task : round.tasks) {
                names += task.empty() ? "" : workspace::name_of(task.front());
            }
        }
        return names;
    });
}

/// A byte is a result: most are ordinary, and the rest are the figures that break arithmetic.
Measurement measurement_from(unsigned char byte, std::size_t benchmark) {
    constexpr std::array odd{0.0, -1.0, 9e29, -9e29, 1e-308, 5e-324, 1e18, 1e-18, 2.0, 1000.0};
    const auto* key = intern({fmt::format("b{}", benchmark), "time", {}, benchmark % 2 == 0 ? "s" : "count"});
    if (byte == odd.size()) {
        return {.key = key, .status = Status::failed};
    }
    return {key, byte < odd.size() ? odd[byte] : 1 + byte / 256.0};
}

/// Whatever figures a reader lets through, the statistics must take.
void feed_statistics(std::string_view bytes) {
    if (bytes.empty()) {
        return;
    }
    const std::size_t benchmarks = 1 + static_cast<unsigned char>(bytes[0]) % 8U;
    bytes = bytes.substr(1, 40 * benchmarks);
    std::vector<Run> runs(1 + bytes.size() / benchmarks);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (bytes[i] != '\xff') {
            runs[i / benchmarks].measurements.push_back(
                measurement_from(static_cast<unsigned char>(bytes[i]), i % benchmarks));
        }
    }
    const config::Settings settings;
    const auto history = analysis::build_history(runs);
    const auto half = runs.begin() + static_cast<std::ptrdiff_t>(runs.size() / 2);
    allowing_errors([&] {
        const auto comparison = analysis::compare(merge({runs.begin(), half + 1}), merge({half, runs.end()}), settings);
        const auto listing = analysis::judge(history, settings);
        return std::tuple(
            report::comparison_document(comparison, {{Verdict::regressed}}, report::Rows::all).markdown(),
            report::changes_document(history, analysis::detect(history, settings, analysis::Detail::changes), {})
                .markdown(),
            report::nightly_document(listing.signals, {listing}).markdown(),
            report::noise_json(analysis::noise_budgets(runs, settings, {})));
    });
}

Profile read_as_trace(std::string_view bytes) {
    return ingest::read_trace([&](std::span<char> buffer) {
        const auto count = bytes.copy(buffer.data(), buffer.size());
        bytes.remove_prefix(count);
        return count;
    });
}

/// Two profiles with a form feed between them are compared, and any other input with itself.
void explain_each_half(std::string_view bytes, Profile (*read)(std::string_view)) {
    allowing_errors([&] {
        const auto mark = bytes.find("\n\f\n");
        const Profiles base{read(bytes.substr(0, mark))};
        const auto next = mark == std::string_view::npos ? base[0] : read(bytes.substr(mark + 3));
        const auto explanation = analysis::explain(base, {next, analysis::summary_of({next})}, {});
        report::Document document;
        report::add_explanation(document, explanation);
        report::add_explanation(document, analysis::explain(base, {next}, {}));
        return document.markdown() + report::explanation_json(explanation);
    });
}

const std::map<std::string_view, void (*)(std::string_view)> other_targets{
    {"any", [](std::string_view bytes) { feed_reader("", bytes); }},
    {"profile",
     [](std::string_view bytes) {
         explain_each_half(bytes, [](std::string_view half) { return ingest::read_profile(std::string(half)); });
     }},
    {"trace", [](std::string_view bytes) { explain_each_half(bytes, read_as_trace); }},
    {"nsight",
     [](std::string_view bytes) {
         explain_each_half(bytes,
                           [](std::string_view half) { return ingest::read_kernel_summary(half).value_or(Profile{}); });
     }},
    {"yaml", feed_yaml},
    {"fields", feed_fields},
    {"records", feed_records},
    {"statistics", feed_statistics}};

} // namespace

std::vector<std::string> target_names() {
    auto names = ingest::format_names();
    for (const auto& target : other_targets) {
        names.emplace_back(target.first);
    }
    return names;
}

void feed(std::string_view target, std::string_view bytes) {
    other_targets.contains(target) ? other_targets.at(target)(bytes) : feed_reader(std::string(target), bytes);
}

} // namespace regress::fuzz
