#include "app/publish.h"

#include "app/history_source.h"
#include "github/actions.h"
#include "signals/life_cycle.h"
#include "store/decisions.h"
#include "store/signals.h"
#include "support/text.h"

#include <algorithm>

namespace regress::app {
namespace {

std::string first_of(std::initializer_list<std::string> choices) {
    const auto* found = std::ranges::find_if(choices, [](const std::string& choice) { return !choice.empty(); });
    return found == choices.end() ? "" : *found;
}

/// These become parts of an address.
void require_plain(const std::string& value, const std::string& what, std::string_view allowed) {
    if (text::lower(value).find_first_not_of(allowed) != std::string::npos || text::contains(value, "..")) {
        throw input_error("'" + value + "' is not " + what);
    }
}

github::Ledger ledger_of(const std::shared_ptr<store::Database>& database) {
    const auto note = [database](const std::string& signal, const std::string& name, const std::string& value) {
        database->write([&] { store::note(*database, signal, name, value); });
    };
    const auto recall = [database](const std::string& signal, const std::string& name) {
        std::string value;
        database->read([&] { value = store::notes(*database, signal)[name]; });
        return value;
    };
    return {.recall = recall,
            .remember = note,
            .remember_issue = [note](const std::string& signal,
                                     const std::string& url) { note(signal, store::issue_note, url); },
            .remember_bisection = [note](const std::string& signal,
                                         const std::string& result) { note(signal, store::bisection_note, result); },
            .recall_bisection = [recall](const std::string& signal) { return recall(signal, store::bisection_note); },
            .decision_on =
                [database](const std::string& signal) {
                    std::optional<Decision> decision;
                    database->read([&] {
                        decision = signals::decision_on(
                            {.id = signal, .former_ids = store::ids_merged_into(*database, signal)},
                            store::facts(*database));
                    });
                    return decision;
                },
            .state = [database](const Fact& fact) { database->write([&] { store::state_fact(*database, fact); }); }};
}

} // namespace

void publish(PublishRequest request, const config::Settings& settings) {
    auto& client = request.client;
    client.api_url = first_of({environment_variable("GITHUB_API_URL"), "https://api.github.com"});
    client.api_url.erase(client.api_url.find_last_not_of('/') + 1);
    client.repository =
        first_of({client.repository, settings.github.repository, environment_variable("GITHUB_REPOSITORY")});
    client.token = text::trim(first_of({environment_variable("REGRESS_GITHUB_TOKEN"),
                                        environment_variable("GITHUB_TOKEN"), environment_variable("GH_TOKEN")}));
    if (!client.dry_run && client.repository.empty()) {
        throw input_error("no repository is known", "Pass --repository OWNER/NAME.");
    }
    if (!client.dry_run && text::words(client.token).size() != 1) {
        throw input_error("no token is known", "Set GITHUB_TOKEN in the environment, or try --dry-run.");
    }

    auto& publish = request.publish;
    publish.settings = settings.github;
    publish.settings.bisection_workflow = first_of({request.workflow, settings.github.bisection_workflow});
    publish.settings.send_config |= request.send_config;
    publish.settings.ref =
        first_of({request.ref, settings.github.ref, environment_variable("GITHUB_REF_NAME"), "main"});
    publish.webhook = environment_variable("REGRESS_WEBHOOK_URL");
    const auto event = github::current_event();
    publish.pull_request = first_of({publish.pull_request, event.pull_request});
    publish.followed_head = event.followed_head;
    publish.run_id = first_of({environment_variable("GITHUB_RUN_ID"), "0"});
    require_plain(client.repository + publish.settings.bisection_workflow, "a repository or workflow name",
                  "abcdefghijklmnopqrstuvwxyz0123456789-_./");
    require_plain(publish.pull_request + publish.issue, "a number", "0123456789");
    github::Client connection(client);
    for (const auto& file : request.files) {
        github::publish(connection, file, publish, [&](const std::string& named) -> std::optional<github::Ledger> {
            // The database that a file names may be on another machine, and then publishing does without.
            if (request.db.empty() ? !store::Database::is_writable(named)
                                   : fs::exists(request.db) && !store::Database::is_writable(request.db)) {
                return std::nullopt;
            }
            return ledger_of(std::make_shared<store::Database>(
                open_history(first_of({request.db, named}), store::Access::write, settings)));
        });
    }
}

} // namespace regress::app
