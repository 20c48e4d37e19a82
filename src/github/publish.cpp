#include "github/publish.h"

#include "github/acceptance.h"
#include "github/actions.h"
#include "github/dispatch.h"
#include "github/triage.h"
#include "github/waits.h"
#include "support/bounds.h"
#include "support/console.h"
#include "support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace regress::github {
namespace {

using nlohmann::json;

// An older signal gets no issue unless one was due, so that starting to publish brings no flood.
constexpr int runs_of_grace = 7;

Error not_publishable(const fs::path& file) {
    return input_error(file.string() + ": is not a file to publish",
                       "Make one with --save on nightly, compare, ab or validate, or use a bisection's result.json.");
}

/// Whether people have decided; a link to an issue or a culprit is no decision.
bool is_decided(const json& signal) {
    return !signal.at("decision").is_null() && signal.at("decision").at("verdict") != "linked";
}

/// TorchBench has one bisection a night; any further one gets a folder of its own.
std::string folder_for(const json& signal, const json& document, const std::string& run_id) {
    const auto& run = document.at("run").at("id");
    const bool numbered = run.is_string() && run.get<std::string>().starts_with("gh") &&
                          text::whole_number(run.get<std::string>().substr(2));
    const auto name = "bisection-" + (numbered ? run.get<std::string>() : "gh" + run_id);
    return &signal == &document.at("signals").front()
               ? name
               : name + "-" + text::join(text::tokens(signal.at("id").get<std::string>()), "");
}

class Publisher {
public:
    Publisher(Client& client, const PublishOptions& options, const Ledger* ledger)
        : client_(client), options_(options), ledger_(ledger), issues_(client, ledger),
          dispatcher_(client, issues_, options), waits_(issues_, ledger, options.settings.wait_for_bisection),
          acceptances_(client, issues_) {}

    void signals(const json& document) {
        const auto& all = document.at("signals");
        for (const auto& signal : all) {
            if (is_due(signal)) {
                issues_.remember(signal.at("id"), "due", "yes");
            }
        }
        if (!all.empty()) {
            issues_.load(); // if GitHub is down, there is no use in trying each signal
        }
        std::vector<Error> failures;
        for (const auto& signal : all) {
            try {
                publish_signal(signal, document);
            } catch (const Error& error) {
                failures.push_back(error.at("signal " + signal.at("id").get<std::string>()));
            }
        }
        for (const auto& id : document.value("withdrawn", std::vector<std::string>{})) {
            try {
                withdraw(id);
            } catch (const Error& error) {
                failures.push_back(error.at("signal " + id));
            }
        }
        for (std::size_t i = 1; i < failures.size(); ++i) {
            console::warn(failures[i].what());
        }
        if (!failures.empty()) {
            throw Error(failures[0]);
        }
    }

    void bisection(const json& result) {
        const auto signal = result.at("signal").is_string() ? result.at("signal").get<std::string>() : "";
        const bool is_paused = result.value("paused", false);
        if (ledger_ != nullptr && !signal.empty() && !is_paused) {
            auto kept = result;
            kept.erase("markdown");
            const auto& culprits = result.at("culprits");
            if (!culprits.empty() && culprits[0].at("commit").is_string() && culprits[0].at("candidates").size() == 1) {
                const auto commit = culprits[0].at("commit").get<std::string>();
                if (ledger_->decision_on(signal).value_or(Decision{}).culprit != commit) {
                    ledger_->state({signal, Topic::culprit, commit});
                }
            }
            ledger_->remember_bisection(signal, dump(kept));
        }
        auto number = options_.issue;
        if (number.empty() && !signal.empty()) {
            number = issues_.find({signal}).value_or(Item{client_.options().dry_run ? "NEW" : ""}).id;
        }
        if (number.empty() && (signal.empty() || !waits_.are_possible())) {
            throw input_error("no issue belongs to this bisection", "Publish its signal first, or pass --issue.");
        }
        if (is_paused) {
            dispatcher_.carry_on({number, signal, result.value("config", "")}, result.at("runs"));
        } else if (number.empty()) {
            end_wait(signal, result);
        } else {
            if (issues_.keep_comment(number, marker("bisection", result.at("end")), result.at("markdown"))) {
                notify(fmt::format("{} (issue {})", result.at("title").get<std::string>(), number), "");
            }
            tell_pull_requests(result, number);
        }
    }

    void comparison(const json& report) {
        if (options_.pull_request.empty()) {
            throw input_error("a comparison is published on a pull request, and none is known", "Pass --pull-request.");
        }
        try {
            comment(options_.pull_request, report, report.at("markdown"));
        } catch (const Forbidden&) {
            console::warn(
                "the token cannot comment, as on a pull request from a fork; the comparison is in the step summary");
        }
    }

    /// One that a pull request's own code may have written. It says neither where it goes nor whom it mentions.
    void comparison_of_stranger(const json& report) {
        const auto all = client_.list("pulls?state=open");
        const auto own = std::ranges::find(all, options_.followed_head, &Item::head);
        if (own == all.end()) {
            console::note("No open pull request is at that commit any more, so there is no comment.");
            return;
        }
        auto words = report.at("markdown").get<std::string>();
        // A word joiner keeps a sign from starting a mention, a tag, a link or a reference.
        for (const std::string sign : {"@", "<", "]", ":/", "www", "&"}) {
            words = text::replace_all(words, sign, sign + "\u2060");
        }
        // A heading starts with this sign too, and must stay one.
        for (char digit = '0'; digit <= '9'; ++digit) {
            words = text::replace_all(words, std::string{'#', digit}, std::string("#\u2060") + digit);
        }
        comment(own->id, report, words);
    }

private:
    void comment(const std::string& number, const json& report, const std::string& words) {
        issues_.keep_comment(number, marker("comparison", options_.comment_key),
                             acceptance_marker(report.value("accepted", json::array())) + words);
    }

    /// Records the decision too.
    bool was_accepted(const json& signal) {
        const auto numbers = text::join(acceptances_.of(signal), ", ");
        if (numbers.empty()) {
            return false;
        }
        const auto id = signal.at("id").get<std::string>();
        if (ledger_ != nullptr) {
            ledger_->state({id, Topic::verdict, "accepted", "accepted on pull request " + numbers});
        }
        waits_.end(id);
        issues_.report(fmt::format("Signal {} was accepted on pull request {}, and gets no issue", id, numbers));
        return true;
    }

    /// Whether a signal should get an issue and a bisection, if it has none. The culprit of one that waits is no reason
    /// to withhold its issue.
    [[nodiscard]] bool is_due(const json& signal) const {
        const auto& decision = signal.at("decision");
        return signal.at("state") != "suspected" && signal.at("state") != "recovered" &&
               (decision.is_null() || !waits_.signal_of(signal.at("id")).is_null()) &&
               (!options_.settings.only_regressions || signal.value("regression", true)) &&
               (signal.at("age") < runs_of_grace || !issues_.recall(signal.at("id"), "due").empty());
    }

    /// Whether a signal that is due gets no issue tonight. Starts its bisection if need be.
    bool waits(const json& signal, const json& document, const json& result) {
        const auto id = signal.at("id").get<std::string>();
        if (!waits_.are_possible() || signal.value("urgent", true) || signal.at("config").is_null() ||
            options_.settings.bisection_workflow.empty()) {
            return false;
        }
        if (!result.is_null()) {
            return is_cleared(signal, result);
        }
        if (const auto note = waits_.signal_of(id); !note.is_null()) {
            return !waits_.is_overdue(note) && !dispatcher_.has_failed({"", id});
        }
        try {
            dispatch("", signal, document);
        } catch (const Error& error) {
            console::warn(fmt::format("signal {} cannot wait for its bisection: {}", id, error.what()));
            return false;
        }
        waits_.begin(signal);
        return true;
    }

    /// If this clone has not heard of the wait, the next night opens the issue.
    void end_wait(const std::string& id, const json& result) {
        const auto signal = waits_.signal_of(id);
        if (signal.is_null() || is_cleared(signal, result)) {
            issues_.report(fmt::format("The history has the bisection of signal {}. No issue was opened", id));
        } else {
            open(signal, result);
        }
    }

    Item open(const json& signal, const json& result) {
        const auto [title, body] = words_of(signal, result);
        auto issue = issues_.open(signal.at("id"), title, body, options_.settings.labels);
        waits_.end(signal.at("id"));
        set_outputs({{"issue", issue.id}});
        notify(title, issue.url);
        tell_pull_requests(result, issue.id);
        return issue;
    }

    /// The issue has all of it too, so a pull request that takes no comment costs only a warning.
    void tell_pull_requests(const json& result, const std::string& issue) {
        for (const auto& culprit : result.is_null() ? json::array() : result.at("culprits")) {
            if (!culprit.contains("note")) {
                continue;
            }
            const auto number = std::to_string(culprit.at("pull_request").get<std::uint64_t>());
            try {
                issues_.keep_comment(number, marker("culprit", culprit.at("commit")),
                                     fmt::format("{}\nSee #{}.\n", culprit.at("note").get<std::string>(), issue));
            } catch (const Error& error) {
                console::warn(fmt::format("pull request {} got no comment: {}", number, error.what()));
            }
        }
    }

    void dispatch(const std::string& issue, const json& signal, const json& document) {
        const auto id = signal.at("id").get<std::string>();
        if (options_.settings.send_config) {
            dispatcher_.send_config(
                {issue, id, signal.value("portable_config", signal.at("config").get<std::string>())}, is_due(signal));
        } else if (is_due(signal)) {
            dispatcher_.send_folder({issue, id, signal.at("config")}, folder_for(signal, document, options_.run_id));
        }
    }

    void withdraw(const std::string& id) {
        waits_.end(id);
        if (const auto issue = issues_.find({id}); issue && issue->open && issues_.recall(id, "withdrawn").empty()) {
            issues_.keep_comment(
                issue->id, marker("withdrawn", id),
                "Withdrawn: runs behind this signal were removed or marked bad, and the rest do not show it.");
            issues_.close(*issue);
            issues_.remember(id, "withdrawn", "yes");
        }
    }

    void publish_signal(const json& signal, const json& document) {
        const auto id = signal.at("id").get<std::string>();
        auto ids = signal.value("former_ids", std::vector<std::string>{});
        ids.insert(ids.begin(), id);
        auto issue = issues_.find(ids);
        if (issue && ledger_ != nullptr) {
            take_triage(*issue, id, issues_, *ledger_);
        }
        if (issue) {
            issues_.close_duplicates(*issue, std::span(ids).subspan(1));
        }
        if (issue && signal.at("state") == "ongoing" && !issues_.recall(id, "withdrawn").empty()) {
            issues_.keep_comment(issue->id, marker("withdrawn", id),
                                 "This signal was withdrawn, but the runs show it again.");
            issues_.reopen(*issue);
            issues_.remember(id, "withdrawn", "");
            issue->open = true;
        }
        if (issue ? !issue->open : !is_due(signal)) {
            waits_.end(id);
            return;
        }
        const auto result = waits_.result_of(id);
        if (!issue) {
            if (was_accepted(signal) || waits(signal, document, result)) {
                return;
            }
            issue = open(signal, result);
        } else if (signal.at("state") == "recovered") {
            issues_.keep_comment(issue->id, marker("recovered", id), "The benchmarks are back where they were.");
            issues_.close(*issue);
            notify("Recovered: " + signal.at("title").get<std::string>(), issue->url);
            return;
        } else if (signal.value("open", true)) {
            const auto [title, body] = words_of(signal, result);
            issues_.rewrite(*issue, id, title, body);
        }
        if (!options_.settings.bisection_workflow.empty() && !signal.at("config").is_null() && !is_decided(signal) &&
            verdict_of(*issue).empty() && result.is_null()) {
            dispatch(issue->id, signal, document);
        }
    }

    void notify(const std::string& words, const std::string& url) {
        // Slack makes mentions and links only of what stands in angle brackets.
        const auto plain =
            text::replace_all(text::replace_all(text::replace_all(words, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
        try {
            if (!options_.webhook.empty()) {
                client_.notify(options_.webhook, dump({{"text", text::trim(plain + " " + url)}, {"mrkdwn", false}}));
            }
        } catch (const Error& error) {
            console::warn(error.what());
        }
    }

    Client& client_;
    const PublishOptions& options_;
    const Ledger* ledger_;
    Issues issues_;
    Dispatcher dispatcher_;
    Waits waits_;
    Acceptances acceptances_;
};

} // namespace

void publish(Client& client, const fs::path& file, const PublishOptions& options, const LedgerFor& ledger_for) {
    const auto content = read_file(file);
    try {
        check_json(content);
    } catch (const Error& error) {
        throw error.at(file.string());
    }
    try {
        const auto document = json::parse(content);
        if (!options.followed_head.empty() && options.pull_request.empty()) {
            Publisher(client, options, nullptr).comparison_of_stranger(document);
            return;
        }
        const auto ledger = client.options().dry_run ? std::nullopt : ledger_for(document.value("db", ""));
        Publisher publisher(client, options, ledger ? &*ledger : nullptr);
        if (document.contains("signals")) {
            publisher.signals(document);
        } else if (document.contains("outcome")) {
            publisher.bisection(document);
        } else if (document.contains("markdown")) {
            publisher.comparison(document);
        } else {
            throw not_publishable(file);
        }
    } catch (const json::exception&) {
        throw not_publishable(file);
    }
}

} // namespace regress::github
