#include "app/history.h"
#include "app/export.h"
#include "app/sync.h"
#include "common.h"
#include "history_flags.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/results.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::cli {
namespace {

constexpr const char* tags_help = "The repository in which to look for tags; the working folder by default";

struct Options {
    Common common;
    HistoryFlags source;
    std::vector<std::string> names;
    std::string from, to, before, out;
    std::string format;
    app::Pruning pruning;
    app::SyncRequest sync;
    bool all = false, dry_run = false, undo = false;

    [[nodiscard]] app::Edit edit() const { return {source.db, common.settings(), dry_run, source.repo}; }
};

Exit tell(const Options& options, const std::string& sentence, const std::string& field, std::size_t count) {
    options.common.tell(sentence, {{field, std::to_string(count)}}, {field});
    return Exit::done;
}

Exit add(Options& options) {
    const auto settings = options.common.settings();
    const auto [added, known] =
        app::add_runs(options.source.source_for_tonight(settings), options.source.reading.run, settings);
    return tell(options, fmt::format("Added {}; {} already there.", text::count(added, "run"), known), "added", added);
}

Labels record_of(const app::StoredRun& run) {
    const auto& info = run.info;
    return {{"number", to_string(run.number)},
            {"id", info.id},
            {"commit", info.commit},
            {"branch", info.branch},
            {"time", has_date(info) ? format_time(*info.time) : ""},
            {"measurements", std::to_string(run.measurements)},
            {"bad", run.bad.value_or("")}};
}

std::vector<Labels> records_of(std::span<const app::StoredRun> runs) {
    std::vector<Labels> records(runs.size());
    std::ranges::transform(runs, records.begin(), record_of);
    return records;
}

report::Document table_of(std::span<const app::StoredRun> runs, const std::string& sentence) {
    std::vector<report::Line> rows;
    for (auto& record : records_of(runs)) {
        rows.push_back({record["number"], record["id"], report::commit_span(record["commit"]), record["branch"],
                        record["time"], record["measurements"], record["bad"]});
    }
    report::Document document;
    document.table({">run", "id", "commit", "branch", "time", ">measurements", "marked bad"}, std::move(rows));
    document.paragraph({sentence});
    return document;
}

Exit tell_removed(const Options& options, std::span<const app::StoredRun> runs) {
    const auto sentence =
        fmt::format("{} {}.", options.dry_run ? "Would remove" : "Removed", text::count(runs.size(), "run"));
    options.common.print([&] { return table_of(runs, sentence); },
                         [&] {
                             return report::deleted_json(records_of(runs), {"number", "measurements"}, options.dry_run);
                         });
    return Exit::done;
}

Exit list(Options& options) {
    const auto runs = app::list_runs(options.source.source({}));
    options.common.print([&] { return table_of(runs, text::count(runs.size(), "run") + "."); },
                         [&] {
                             return report::records_json("runs", records_of(runs), {"number", "measurements"});
                         });
    return Exit::done;
}

Exit show(Options& options) {
    const auto runs = app::load_runs(options.source.source({}), options.names);
    options.common.print([&] { return report::runs_document(runs); }, [&] { return report::runs_json(runs); });
    return Exit::done;
}

Exit remove(Options& options) {
    return tell_removed(options, app::remove_runs(options.edit(), options.names,
                                                  options.all ? app::Breadth::one_commit_or_id : app::Breadth::one));
}

Exit rename(Options& options) {
    if (options.undo) {
        app::undo_rename(options.edit(), options.from, options.to);
        return tell(options, options.dry_run ? "Would take the rename back." : "Took the rename back.", "undone", 1);
    }
    const auto count = app::rename_benchmark(options.edit(), options.from, options.to);
    return tell(options, fmt::format("{} {} series.", options.dry_run ? "Would rename" : "Renamed", count), "renamed",
                count);
}

Exit prune(Options& options) {
    if (options.before.empty() && options.pruning.keep == 0) {
        throw input_error("say what to prune: --before DATE, --keep N, or both");
    }
    options.pruning.before = options.before.empty() ? std::nullopt : std::optional(date_of(options.before, "--before"));
    return tell_removed(options, app::prune_runs(options.edit(), options.pruning));
}

Exit export_runs(Options& options) {
    using report::ExportFormat;
    const auto format = options.format.empty() && options.out.ends_with(".json") ? "json" : options.format;
    app::export_runs(
        options.source.source({}), options.names,
        {.format = format == "json" ? ExportFormat::json : (format == "v3" ? ExportFormat::v3 : ExportFormat::csv),
         .repository = options.common.settings().github.repository},
        options.out);
    return Exit::done;
}

Exit exchange(Options& options, const std::string& verb, app::Synced (*action)(const app::SyncRequest&)) {
    options.sync.db = options.source.db;
    options.sync.settings = options.common.settings();
    const auto [runs, others] = action(options.sync);
    options.common.tell(fmt::format("{} {} and {}.", verb, text::count(runs, "run"), text::count(others, "other item")),
                        {{"runs", std::to_string(runs)}, {"others", std::to_string(others)}}, {"runs", "others"});
    return Exit::done;
}

} // namespace

void add_history(const Command& program) {
    const auto history =
        program.subcommand("history", "Keep, query and export results.",
                           "regress history add --db history.db results/gh*\nregress history list --db history.db");
    const auto define = [&](const std::string& name, const std::string& summary, const std::string& example,
                            Exit (*action)(Options&), auto add_flags) {
        const auto command =
            history.subcommand(name, summary, fmt::format("regress history {} --db history.db {}", name, example));
        auto& options = command.runs(action);
        command.option("--db", options.source.db, "The history database", Need::required);
        add_flags(command, options);
        if (action != export_runs) {
            options.common.add_to(command);
        }
    };
    const auto take_runs = [](const Command& command, Options& options) {
        command.option("runs", options.names,
                       "Run numbers, ids, tags or commits; number:4, id:4, tag:4 and commit:4abc say which",
                       Need::required);
        command.option("--repo", options.source.repo, tags_help);
    };
    const auto take_dry_run = [](const Command& command, Options& options) {
        command.flag("--dry-run", options.dry_run, "Say what would happen, and change nothing");
    };
    define("add", "Store runs. Adding one twice changes nothing.", "results/gh*", add,
           [](const Command& command, Options& options) {
               command.option("paths", options.source.paths, "Result files, folders or archives", Need::required);
               command.option("--run", options.source.reading.run,
                              "The id under which the jobs of one night are joined");
               options.source.reading.add_to(command);
           });
    define("list", "List the stored runs.", "", list, [](const Command& command, Options& options) {
        command.option("--repo", options.source.repo, "List the runs that are judged, in order of ancestry");
    });
    define("show", "Print stored runs.", "gh123", show, take_runs);
    define("remove", "Delete runs.", "gh123", remove, [&](const Command& command, Options& options) {
        take_runs(command, options);
        command.flag("--all", options.all, "Delete every run of an id or commit that has several");
        take_dry_run(command, options);
    });
    define("rename", "Rename a benchmark; it keeps its past.", "old_name new_name", rename,
           [&](const Command& command, Options& options) {
               command.option("old", options.from, "The name so far", Need::required);
               command.option("new", options.to, "The name from now on", Need::required);
               command.flag("--undo", options.undo, "Take this rename back");
               take_dry_run(command, options);
           });
    define("prune", "Delete old runs.", "--keep 365", prune, [&](const Command& command, Options& options) {
        command.option("--before", options.before, "Delete runs older than this date");
        command.option("--keep", options.pruning.keep, "Keep this many of each branch's newest good runs", 1);
        command.option("--branch", options.pruning.branch, "Delete only runs of this branch");
        take_dry_run(command, options);
    });
    const auto take_ref = [](const Command& command, Options& options) {
        command.option("--repo", options.sync.repo,
                       "A clone through which to reach the remote; the working folder by default");
        command.option("--remote", options.sync.remote, "A remote's name or address; origin by default");
        command.option("--ref", options.sync.ref,
                       "Where the remote keeps the history; refs/regress/history by default");
    };
    define(
        "push", "Keep runs, signals and decisions on a git ref. Many jobs may push at once.", "",
        [](Options& options) { return exchange(options, "Pushed", app::push); }, take_ref);
    define(
        "pull", "Bring them from there, into a new database or one with changes of its own.", "",
        [](Options& options) { return exchange(options, "Pulled", app::pull); }, take_ref);
    define("export", "Write the history as CSV, JSON, or PyTorch's version 3 records.",
           "--format v3 --out records.json", export_runs, [](const Command& command, Options& options) {
               command.option("runs", options.names,
                              "Run numbers, ids, tags or commits; all but the bad ones by default");
               command.option("--repo", options.source.repo, tags_help);
               command.choice("--format", options.format, {"csv", "json", "v3"},
                              "CSV by default, unless --out ends in .json. Only JSON keeps the iterations");
               command.option("--out", options.out, "The file to write; standard output by default");
               command.option("--settings", options.common.settings_file, "The settings file; regress.yaml by default");
           });
}

} // namespace regress::cli
