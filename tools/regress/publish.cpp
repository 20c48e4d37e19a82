#include "app/publish.h"

#include "common.h"

namespace regress::cli {
namespace {

struct Options : app::PublishRequest {
    Common common;
    std::string bisection_root = ".";
    std::optional<double> pause = client.pause;
    std::optional<double> max_wait = client.max_wait;
};

Exit run(Options& options) {
    options.client.pause = *options.pause;
    options.client.max_wait = *options.max_wait;
    options.publish.bisection_root = options.bisection_root;
    app::publish(options, options.common.settings());
    return Exit::done;
}

} // namespace

void add_publish(const Command& program) {
    const auto command = program.subcommand(
        "publish", "Open or update the GitHub issue or pull-request comment; dispatch the bisection workflow.",
        "regress publish signals.json --workflow bisect.yml\nregress publish work/result.json\nregress publish "
        "comparison.json --pull-request 812 --dry-run");
    auto& options = command.runs(run);
    command.option("files", options.files, "What --save wrote, or a bisection's result.json", Need::required);
    command.option("--repository", options.client.repository, "OWNER/NAME; $GITHUB_REPOSITORY by default");
    command.option("--pull-request", options.publish.pull_request,
                   "The pull request for a comparison; the event's by default");
    command.option("--comment-key", options.publish.comment_key, "Keeps this job's comment apart from other jobs'");
    command.option("--issue", options.publish.issue, "The issue for a bisection that names no signal");
    command.option("--workflow", options.workflow, "The bisection workflow to dispatch for a new signal");
    command.flag("--send-config", options.send_config,
                 "Give that workflow the config as its input `config`, and not in a folder");
    command.option("--db", options.db,
                   "The history that remembers issues and takes decisions; the one that nightly used by default");
    command.option("--ref", options.ref, "The branch on which to dispatch it");
    command.option("--bisection-root", options.bisection_root, "Where to put bisection-gh<ID>/config.yaml");
    command.flag("--dry-run", options.client.dry_run, "Print what would be sent, and use no network");
    command.option("--pause", options.pause, "Seconds between writes, and before the first retry", 0, 3600,
                   Suffix::time);
    command.option("--max-wait", options.max_wait, "The most seconds to wait for a rate limit", 0, 86400, Suffix::time);
    command.option("--settings", options.common.settings_file, "The settings file; regress.yaml by default");
}

} // namespace regress::cli
