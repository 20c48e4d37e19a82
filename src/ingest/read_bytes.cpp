#include "ingest/read_bytes.h"

#include "ingest/clean_text.h"
#include "ingest/formats/table.h"
#include "ingest/grid.h"
#include "ingest/logs.h"
#include "ingest/pickle.h"
#include "ingest/runs.h"
#include "ingest/unpack.h"
#include "support/parallel.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::ingest {
namespace {

struct Context {
    const Options& options;
    std::size_t budget = limits::unpacked_bytes;
    Loaded loaded;
};

/// Whether a name is not hidden, unfinished, or plainly that of something else.
bool is_worth_opening(const fs::path& name) {
    const auto text = name.filename().string();
    if (is_markdown(name)) {
        return !text.starts_with('.') && !text::has_any(text::tokens(text), {"readme", "changelog", "issue", "notes"});
    }
    return !text.starts_with('.') && text != "__MACOSX" &&
           !text::is_one_of(
               text, {"signals.json", "mlperf_log_detail.txt", "mlperf_log_accuracy.json", "mlperf_log_trace.json"}) &&
           !text::is_one_of(text::lower(name.extension().string()),
                            {".tmp", ".yaml", ".yml", ".html", ".svg", ".png", ".jpg", ".pdf", ".db", ".db-journal",
                             ".py", ".sh", ".pte"});
}

/// Beside other results, a Markdown file is a report of them, or no result at all.
bool outranks_markdown(const fs::path& name) {
    return is_worth_opening(name) && !is_markdown(name) && name.extension() != ".log";
}

bool looks_like_json(std::string_view text) {
    text = text::trim(text.substr(0, 4096));
    if (text.empty() || (text[0] != '{' && text[0] != '[')) {
        return text.starts_with("//");
    }
    const auto next = text::trim(text.substr(1)).substr(0, 1);
    return next.empty() || text::contains(text[0] == '{' ? "\"}/" : "{[]/", next);
}

struct Recognised {
    std::string_view format; ///< empty if none fits
    std::vector<Run> runs;
};

/// The first reader that recognises the input reads it. A log goes to all that recognise a part of it, and if they find
/// nothing, their marks were only a part of some other file's text.
Recognised recognise(const Input& input) {
    std::vector<const Reader*> fitting;
    std::ranges::copy_if(readers(), std::back_inserter(fitting), [&](const Reader* reader) {
        if (!input.options.format.empty()) {
            return reader->name == input.options.format;
        }
        return (fitting.empty() || fitting.back()->reads_logs) && reader->recognises(input);
    });
    const auto other = std::ranges::find(fitting, false, &Reader::reads_logs);
    if (other != fitting.begin()) {
        auto runs = read_log(input, {fitting.begin(), other});
        if (runs.empty() || !runs[0].measurements.empty() || other == fitting.end()) {
            return {fitting[0]->name, std::move(runs)};
        }
    }
    return other == fitting.end() ? Recognised{} : Recognised{(*other)->name, (*other)->read(input)};
}

void supply_defaults(Run& run, const Options& options) {
    auto& info = run.info;
    info.commit = info.commit.empty() ? options.commit : info.commit;
    info.branch = branch_or_none(info.branch).empty() ? options.branch : info.branch;
    info.time = info.time ? info.time : options.time;
    for (auto& measurement : options.machine.empty() ? std::span<Measurement>() : run.measurements) {
        auto key = *measurement.key;
        key.dimensions.emplace("machine", options.machine);
        measurement.key = intern(std::move(key));
    }
}

/// Nothing if the text is in no known format.
std::optional<std::vector<Run>> read_text(const fs::path& path, std::string text, const Neighbours& neighbours,
                                          Origin origin, Context& context) {
    if (text.starts_with("SQLite format 3")) {
        throw input_error("is a database, not a result file", "Pass a history with --db, or see `regress history`.");
    }
    if (is_pickle(text)) {
        text = pickle_as_json(text);
    }
    clean_text(text);
    if (text::trim(text).empty()) {
        throw input_error("is empty", "The run may have died before it wrote its results.");
    }
    if (text::trim(text).starts_with("window.BENCHMARK_DATA")) {
        text.erase(0, text.find('=') + 1);
        text.erase(text.find_last_not_of("; \n") + 1);
    }
    // `perf stat -j -o` puts a line of its own above its JSON.
    if (text.starts_with("# started on ") && text::contains(text, "\n{")) {
        text.erase(0, text.find('\n'));
    }
    Input input{path,
                text,
                looks_like_json(text) || path.filename() == "tukey.json" ? Json::parse(text) : Json(),
                context.options,
                origin == Origin::named,
                [&](const fs::path& other) {
                    auto content = neighbours(other);
                    if (content) {
                        clean_text(*content);
                    }
                    return content;
                },
                [&](const std::string& message) {
                    context.loaded.warnings.push_back(fmt::format("{}: {}", path.string(), message));
                }};
    if (!input.json) {
        check_lines(text);
        input.titles = titles_in(input);
    }
    const SeriesCount count;
    auto found = recognise(input);
    // A harness's JSON may follow its log lines on standard output.
    if (const auto start = std::min(text.find("\n{"), text.find("\n["));
        found.format.empty() && !input.json && start != std::string::npos && looks_like_json(text.substr(start, 100))) {
        text.replace(0, start, static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n')), '\n');
        input.text = text;
        input.json = Json::parse(text);
        input.titles.clear();
        found = recognise(input);
    }
    if (found.format.empty()) {
        return std::nullopt;
    }
    auto& runs = found.runs;
    const bool index_file = runs.empty() && origin == Origin::found;
    std::erase_if(runs, [](const Run& run) { return run.measurements.empty(); });
    if (runs.empty() && !index_file) {
        throw input_error(fmt::format("reads as {}, but holds no results", found.format),
                          "The benchmarks may not have run.");
    }
    parallel_for(runs.size(), 64, [&](std::size_t i) {
        auto& run = runs[i];
        run.info.source = path.string();
        run.info.format = run.info.format.empty() ? found.format : run.info.format;
        supply_defaults(run, context.options);
        complete(run, context.options.keep_iterations);
    });
    return std::move(runs);
}

void read_any(const fs::path& path, std::string bytes, const Neighbours& neighbours, Origin origin, std::size_t depth,
              Context& context);

void read_archive(const fs::path& path, std::string_view bytes, std::size_t depth, Context& context) {
    const auto files = unpack(bytes, context.budget);
    const Neighbours inside = [&](const fs::path& other) {
        const auto found = files.find(other.lexically_relative(path).string());
        return found == files.end() ? std::nullopt : std::optional(found->second);
    };
    std::vector<std::string> names;
    for (const auto& file : files) {
        const fs::path name = file.first;
        if (std::all_of(name.begin(), name.end(), is_worth_opening)) {
            names.push_back(file.first);
        }
    }
    if (std::ranges::any_of(names, outranks_markdown)) {
        std::erase_if(names, is_markdown);
    }
    std::ranges::sort(names, text::natural_less);
    for (const auto& name : names) {
        const auto first = context.loaded.runs.size();
        read_any(path / name, files.at(name), inside, Origin::found, depth + 1, context);
        for (const auto& folder : fs::path(name).parent_path()) {
            for (auto& run :
                 workflow_run(folder.string()) ? std::span(context.loaded.runs).subspan(first) : std::span<Run>()) {
                run.info.id = folder.string();
            }
        }
    }
}

void read_any(const fs::path& path, std::string bytes, const Neighbours& neighbours, Origin origin, std::size_t depth,
              Context& context) {
    try {
        const bool packed = is_gzip(bytes) || is_archive(bytes);
        if (packed && depth > limits::archive_nesting) {
            throw input_error(fmt::format("is packed deeper than the limit of {} archives", limits::archive_nesting));
        }
        if (is_gzip(bytes)) {
            auto inner = gunzip(bytes, context.budget);
            const bool keeps_name = is_archive(inner) || path.extension() != ".gz";
            read_any(keeps_name ? path : path.parent_path() / path.stem(), std::move(inner), neighbours, origin,
                     depth + 1, context);
        } else if (packed) {
            read_archive(path, bytes, depth, context);
        } else if (auto runs = read_text(path, std::move(bytes), neighbours, origin, context)) {
            context.loaded.append({std::move(*runs)});
        } else {
            context.loaded.foreign.push_back(path.string());
        }
    } catch (const Error& error) {
        context.loaded.failures.push_back(error.at(path == "-" ? "standard input" : path.string()));
        context.loaded.broken.push_back(path);
    }
}

template <typename Item>
void move_onto(std::vector<Item>& into, std::vector<Item>& from) {
    if (into.empty()) {
        into = std::move(from);
    } else {
        std::ranges::move(from, std::back_inserter(into));
    }
}

} // namespace

void Loaded::append(Loaded other) {
    move_onto(runs, other.runs);
    move_onto(warnings, other.warnings);
    move_onto(failures, other.failures);
    move_onto(broken, other.broken);
    move_onto(foreign, other.foreign);
}

std::optional<std::string> neighbour_on_disk(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) ? std::optional(read_file(path)) : std::nullopt;
}

Loaded read_bytes(const fs::path& path, std::string bytes, const Options& options, Origin origin,
                  const Neighbours& neighbours) {
    Context context{options};
    read_any(path, std::move(bytes), neighbours, origin, 0, context);
    return std::move(context.loaded);
}

bool may_hold_results(const fs::path& entry) {
    if (!is_worth_opening(entry)) {
        return false;
    }
    if (!is_markdown(entry)) {
        return true;
    }
    std::error_code failure;
    for (fs::directory_iterator other(entry.parent_path(), failure); !failure && other != fs::directory_iterator();
         other.increment(failure)) {
        if (outranks_markdown(other->path())) {
            return false;
        }
    }
    return !failure;
}

std::vector<std::string> format_names() {
    std::vector<std::string> names;
    for (const auto* reader : readers()) {
        names.emplace_back(reader->name);
    }
    return names;
}

} // namespace regress::ingest
