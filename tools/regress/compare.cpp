#include "app/findings.h"
#include "app/gating.h"
#include "common.h"
#include "history_flags.h"
#include "verdicts.h"

namespace regress::cli {
namespace {

struct Options {
    Common common;
    Verdicts verdicts;
    HistoryFlags past;
    std::string base;
    std::string next;
    bool partial = false;
};

Exit run(Options& options) {
    auto settings = options.common.settings();
    auto gate = options.verdicts.gate();
    if (gate.exists() && options.common.settings_file.empty()) {
        app::judge_by_base_settings(app::base_of_pull_request(), "HEAD", settings, gate);
        options.common.apply_flags(settings);
    }
    auto past = options.past.source(settings);
    settings.shard = std::exchange(past.shard, {});
    settings.is_partial = options.partial;
    if (options.next.empty() && past.db.empty()) {
        throw input_error("compare needs two results, or one and --db", "See `regress compare --help`.");
    }
    // A folder named like the branch or the tag does not hide it, unless the other side is a path too.
    const auto is_path = [](const std::string& side) { return side == "-" || fs::exists(side); };
    const auto is_file = [&](const std::string& side) { return is_path(side) && !fs::is_directory(side); };
    if (!options.next.empty() && !past.db.empty() && !(is_path(options.base) && is_path(options.next)) &&
        !is_file(options.base) && !is_file(options.next)) {
        return options.verdicts.deliver(app::compare_stored(options.base, options.next, past, settings), gate,
                                        options.common);
    }
    return options.verdicts.deliver(
        options.next.empty() ? app::compare_with_history(
                                   options.base, options.past.reading.options_for_tonight(settings), past, settings)
                             : app::compare(options.base, options.next, past, settings),
        gate, options.common);
}

} // namespace

void add_compare(const Command& program) {
    const auto command = program.subcommand(
        "compare", "Compare two results. Each side is a file, a folder of repeated runs, or with --db a revision.",
        "regress compare before.json after.json\nregress compare base/ new/ --fail-on "
        "regressed\nregress compare branch.json --db history.db --repo .\nregress compare v2.5 main --db history.db "
        "--format markdown");
    auto& options = command.runs(run);
    command.option("base", options.base, "The results before; with --db and no second path, the branch's results",
                   Need::required);
    command.option("new", options.next, "The results after");
    command.option("--history", options.past.paths, "Earlier results to learn the noise from");
    command.option("--db", options.past.db, "A history database to learn the noise from, and to take the base from");
    command.option("--repo", options.past.repo, "The repository in which to find the revisions, or the merge base");
    command.option("--shard", options.past.shard, "I/N: only the machines of job I of N, counted from 1");
    command.flag("--partial", options.partial,
                 "The new side ran only a part of the suite, so what it lacks is no loss");
    options.verdicts.add_to(command);
    options.common.add_judging_to(command);
    options.past.reading.add_to(command);
}

} // namespace regress::cli
