#include "app/triage.h"
#include "app/history.h"
#include "common.h"
#include "history_flags.h"
#include "model/names.h"
#include "report/json.h"
#include "support/console.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::cli {
namespace {

struct Options {
    Common common;
    HistoryFlags source;
    Decision decision;
    std::string subject;
    std::string until;
    bool undo = false;
    const Options* before_subcommand = nullptr;
};

/// For a person, the sentence is a note and no result.
Exit tell(Options& options, const std::string& sentence, const Labels& members) {
    if (options.common.format == "text" && options.before_subcommand != nullptr) {
        options.common.format = options.before_subcommand->common.format;
    }
    options.common.format == "text" ? console::note(sentence) : options.common.tell(sentence, members);
    return Exit::done;
}

void require_db(Options& options) {
    if (options.source.db.empty() && options.before_subcommand != nullptr) {
        options.source = options.before_subcommand->source;
    }
    if (options.source.db.empty()) {
        throw input_error("--db is required", "Decisions are kept in the history database.");
    }
}

Exit list(Options& options) {
    const auto settings = options.common.settings();
    require_db(options);
    const auto triage = app::list_triage(options.source.source(settings), settings);
    const auto& listing = triage.listing;
    const auto& signals = listing.signals;
    report::Document document;
    report::add_signal_table(document, signals);
    document.paragraph({text::count(signals.size(), "signal") + "."});
    report::add_withdrawn(document, listing);
    for (const auto& mute : triage.mutes) {
        document.paragraph({{mute.pattern, report::Style::name},
                            fmt::format(" is muted until {}: {}", format_date(mute.until), mute.reason)});
    }
    options.common.print([&] { return document; }, [&] { return report::signals_json(signals, {listing}); });
    return Exit::done;
}

/// What the flags state, or take back. `link --undo` alone is for both links.
std::vector<Fact> facts_of(const Options& options) {
    const auto& decision = options.decision;
    const bool is_link = decision.verdict == "linked";
    const bool is_bare_link = is_link && decision.issue.empty() && decision.culprit.empty();
    if (!options.undo && (is_link ? is_bare_link : decision.reason.empty())) {
        throw input_error(is_link ? "say what to link: --issue or --culprit" : "--reason is required");
    }
    std::vector<Fact> facts;
    const auto add = [&](Topic topic, const std::string& value, bool is_meant) {
        if (is_meant) {
            facts.push_back(
                {"", topic, options.undo ? "" : value, is_link == (topic != Topic::verdict) ? decision.reason : ""});
        }
    };
    add(Topic::verdict, decision.verdict, !is_link);
    add(Topic::issue, decision.issue, is_bare_link || !decision.issue.empty());
    add(Topic::culprit, decision.culprit, is_bare_link || !decision.culprit.empty());
    return facts;
}

Exit decide(Options& options) {
    require_db(options);
    const auto facts = facts_of(options);
    if (options.decision.verdict == "fixed" && !options.undo) {
        app::warn_unless_fixed(options.source.source({}), options.common.settings(), options.subject);
    }
    const auto id = app::decide(options.source.source({}), options.common.settings(), options.subject, facts,
                                app::Unknown::refused);
    std::vector<std::string> topics(facts.size());
    std::ranges::transform(facts, topics.begin(), [](const Fact& fact) { return name(fact.topic); });
    const auto& verdict = options.decision.verdict;
    return tell(options,
                options.undo ? fmt::format("{} has no {} now.", id, text::join(topics, " or "))
                             : fmt::format("{} is recorded as {}.", id, verdict),
                {{"signal", id}, {"verdict", options.undo ? "" : verdict}});
}

Exit mark_bad(Options& options) {
    require_db(options);
    if (!options.undo && options.decision.reason.empty()) {
        throw input_error("--reason is required");
    }
    std::vector<std::string> numbers;
    for (const auto& run : app::mark_runs({options.source.db, options.common.settings(), false, options.source.repo},
                                          options.subject, options.source.reading.branch,
                                          options.undo ? std::nullopt : std::optional(options.decision.reason))) {
        numbers.push_back(to_string(run.number));
    }
    return tell(options,
                fmt::format("{} {} {} {} the statistics.", numbers.size() > 1 ? "Runs" : "Run",
                            text::join(numbers, ", "), numbers.size() > 1 ? "are" : "is",
                            options.undo ? "in" : "left out of"),
                {{"run", options.subject}, {"bad", options.undo ? "" : options.decision.reason}});
}

Exit mute(Options& options) {
    if (!options.undo && options.until.empty()) {
        throw input_error("--until is required", "To leave a benchmark out for good, set `ignore` in regress.yaml.");
    }
    const double until = options.undo ? 0 : date_of(options.until, "--until");
    if (!options.undo && until < now()) {
        console::warn("--until lies in the past, so nights from now on are not muted");
    }
    require_db(options);
    app::mute(options.source.db, options.common.settings(), {options.subject, until, options.decision.reason});
    return tell(options,
                fmt::format("{} is {}.", options.subject, options.undo ? "not muted" : "muted until " + options.until),
                {{"pattern", options.subject}, {"until", options.undo ? "" : format_time(until)}});
}

} // namespace

void add_triage(const Command& program) {
    const auto triage = program.subcommand("triage", "List signals, and record what people decided about them.",
                                           "regress triage --db history.db\nregress triage accept 3fa9c2d41e --db "
                                           "history.db --reason 'the price of the new checks'");
    const Options* outer = nullptr;
    const auto define = [&outer](const Command& command, Exit (*action)(Options&)) -> Options& {
        auto& options = command.runs(action);
        options.before_subcommand = outer;
        command.option("--db", options.source.db, "The history database");
        command.option("--repo", options.source.repo, "A repository, to order the runs by ancestry as `nightly` did");
        command.option("--branch", options.source.reading.branch, "The branch to look at");
        options.common.add_judging_to(command);
        if (action != list) {
            command.option("--reason", options.decision.reason, "Why");
            command.flag("--undo", options.undo, "Take it back");
        }
        return options;
    };
    outer = &define(triage, list);
    define(triage.subcommand("list", "List the signals.", "regress triage list --db history.db"), list);
    const std::array<std::array<std::string, 3>, 4> verdicts{
        {{"accept", "accepted", "The new level is the baseline."},
         {"false-alarm", "false-alarm", "Nothing really changed."},
         {"fixed", "fixed", "The cause has been mended."},
         {"link", "linked", "Tie a signal to an issue or a culprit."}}};
    for (const auto& [name, verdict, summary] : verdicts) {
        const auto command = triage.subcommand(name, summary,
                                               fmt::format("regress triage {} 3fa9c2d41e --db history.db {}", name,
                                                           name == "link" ? "--issue 812" : "--reason '…'"));
        auto& options = define(command, decide);
        auto& decision = options.decision;
        decision.verdict = verdict;
        command.option("signal", options.subject, "The signal's id", Need::required);
        command.option("--issue", decision.issue, "The issue's number or address");
        command.option("--culprit", decision.culprit, "The commit behind it");
    }
    const auto bad = triage.subcommand("bad-run", "Leave a run out of the statistics.",
                                       "regress triage bad-run gh123 --db history.db --reason 'the fan failed'");
    bad.option("run", define(bad, mark_bad).subject, "Its number, id, tag or commit", Need::required);
    const auto quiet = triage.subcommand("mute", "Raise no signal for some benchmarks until a date.",
                                         "regress triage mute 'test_train*' --db history.db --until 2027-01-31");
    auto& muting = define(quiet, mute);
    quiet.option("pattern", muting.subject, "A name, with * and ? as wildcards", Need::required);
    quiet.option("--until", muting.until, "The date on which they are heard again");
}

} // namespace regress::cli
