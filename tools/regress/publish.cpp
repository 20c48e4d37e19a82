#include "github/publish.h"

#include "common.h"
#include "ingest/json.h"
#include "support/text.h"

#include <algorithm>

namespace regress::cli {
namespace {

struct Options {
    Common common;
    std::vector<std::string> files;
    github::ClientOptions client;
    github::PublishOptions publish;
    std::string workflow, ref;
    std::string bisection_root = ".";
    std::optional<double> pause = client.pause;
    std::optional<double> max_wait = client.max_wait;
};

std::string first_of(std::initializer_list<std::string> choices) {
    const auto* found = std::ranges::find_if(choices, [](const std::string& choice) { return !choice.empty(); });
    return found == choices.end() ? "" : *found;
}

std::string pull_request_of_event() {
    const auto event = environment_variable("GITHUB_EVENT_PATH");
    return event.empty() ? "" : ingest::Json::parse(read_file(event))["pull_request"]["number"].text();
}

/// These become parts of an address.
void require_plain(const std::string& value, const std::string& what, std::string_view allowed) {
    if (text::lower(value).find_first_not_of(allowed) != std::string::npos || text::contains(value, "..")) {
        throw input_error("'" + value + "' is not " + what);
    }
}

Exit run(Options& options) {
    const auto settings = options.common.settings();
    auto& client = options.client;
    client.api_url = first_of({environment_variable("GITHUB_API_URL"), "https://api.github.com"});
    client.api_url.erase(client.api_url.find_last_not_of('/') + 1);
    client.repository =
        first_of({client.repository, settings.github.repository, environment_variable("GITHUB_REPOSITORY")});
    client.token = text::trim(first_of({environment_variable("REGRESS_GITHUB_TOKEN"),
                                        environment_variable("GITHUB_TOKEN"), environment_variable("GH_TOKEN")}));
    client.pause = *options.pause;
    client.max_wait = *options.max_wait;
    if (!client.dry_run && client.repository.empty()) {
        throw input_error("no repository is known", "Pass --repository OWNER/NAME.");
    }
    if (!client.dry_run && text::words(client.token).size() != 1) {
        throw input_error("no token is known", "Set GITHUB_TOKEN in the environment, or try --dry-run.");
    }

    auto& publish = options.publish;
    publish.settings = settings.github;
    publish.settings.bisection_workflow = first_of({options.workflow, settings.github.bisection_workflow});
    publish.settings.ref =
        first_of({options.ref, settings.github.ref, environment_variable("GITHUB_REF_NAME"), "main"});
    publish.webhook = environment_variable("REGRESS_WEBHOOK_URL");
    publish.pull_request = first_of({publish.pull_request, pull_request_of_event()});
    publish.bisection_root = options.bisection_root;
    publish.run_id = first_of({environment_variable("GITHUB_RUN_ID"), "0"});
    require_plain(client.repository + publish.settings.bisection_workflow, "a repository or workflow name",
                  "abcdefghijklmnopqrstuvwxyz0123456789-_./");
    require_plain(publish.pull_request + publish.issue, "a number", "0123456789");
    github::Client connection(client);
    for (const auto& file : options.files) {
        github::publish(connection, file, publish);
    }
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
    command.option("--ref", options.ref, "The branch on which to dispatch it");
    command.option("--bisection-root", options.bisection_root, "Where to put bisection-gh<ID>/config.yaml");
    command.flag("--dry-run", options.client.dry_run, "Print what would be sent, and use no network");
    command.option("--pause", options.pause, "Seconds between writes, and before the first retry", 0, 3600,
                   Suffix::time);
    command.option("--max-wait", options.max_wait, "The most seconds to wait for a rate limit", 0, 86400, Suffix::time);
    command.option("--settings", options.common.settings_file, "The settings file; regress.yaml by default");
}

} // namespace regress::cli
