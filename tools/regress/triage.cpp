#include "app/history.h"
#include "app/stored_signals.h"
#include "common.h"
#include "history_flags.h"
#include "report/json.h"
#include "support/console.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::cli {
namespace {

using store::Database;
using store::IfMissing;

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

Database open(Options& options) {
    if (options.source.db.empty() && options.before_subcommand != nullptr) {
        options.source = options.before_subcommand->source;
    }
    if (options.source.db.empty()) {
        throw input_error("--db is required", "Decisions are kept in the history database.");
    }
    return {options.source.db, IfMissing::fail};
}

Exit list(Options& options) {
    const auto settings = options.common.settings();
    auto database = open(options);
    const auto listing = app::list_stored(database, options.source.source(settings), settings);
    const auto& signals = listing.signals;
    report::Document document;
    report::add_signal_table(document, signals);
    document.paragraph({text::count(signals.size(), "signal") + "."});
    for (const auto& mute : database.mutes(now())) {
        document.paragraph({{mute.pattern, report::Style::name},
                            fmt::format(" is muted until {}: {}", format_date(mute.until), mute.reason)});
    }
    options.common.print([&] { return document; }, [&] { return report::signals_json(signals, {listing}); });
    return Exit::done;
}

Exit decide(Options& options) {
    auto database = open(options);
    auto& decision = options.decision;
    if (!options.undo && (decision.verdict == "linked" ? decision.issue + decision.culprit : decision.reason).empty()) {
        throw input_error(decision.verdict == "linked" ? "say what to link: --issue or --culprit"
                                                       : "--reason is required");
    }
    if (options.undo) {
        database.forget(decision.signal);
    } else {
        decision.signal =
            app::decide(options.source.source({}), options.common.settings(), decision, app::Unknown::refused);
    }
    return tell(
        options,
        fmt::format("{} is {}.", decision.signal, options.undo ? "undecided" : "recorded as " + decision.verdict),
        {{"signal", decision.signal}, {"verdict", options.undo ? "" : decision.verdict}});
}

Exit mark_bad(Options& options) {
    open(options);
    if (!options.undo && options.decision.reason.empty()) {
        throw input_error("--reason is required");
    }
    std::vector<std::string> numbers;
    for (const auto number : app::mark_runs(options.source.db, options.subject,
                                            options.undo ? std::nullopt : std::optional(options.decision.reason))) {
        numbers.push_back(std::to_string(number));
    }
    return tell(options,
                fmt::format("Run {} {} the statistics.", text::join(numbers, ", "),
                            options.undo ? "is back in" : "is left out of"),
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
    open(options).mute({options.subject, until, options.decision.reason});
    return tell(
        options,
        fmt::format("{} is {}.", options.subject, options.undo ? "no longer muted" : "muted until " + options.until),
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
        auto& decision = define(command, decide).decision;
        decision.verdict = verdict;
        command.option("signal", decision.signal, "The signal's id", Need::required);
        command.option("--issue", decision.issue, "The issue's number or address");
        command.option("--culprit", decision.culprit, "The commit behind it");
    }
    const auto bad = triage.subcommand("bad-run", "Leave a run out of the statistics.",
                                       "regress triage bad-run gh123 --db history.db --reason 'the fan failed'");
    bad.option("run", define(bad, mark_bad).subject, "Its number, id or commit", Need::required);
    const auto quiet = triage.subcommand("mute", "Raise no signal for some benchmarks until a date.",
                                         "regress triage mute 'test_train*' --db history.db --until 2027-01-31");
    auto& options = define(quiet, mute);
    quiet.option("pattern", options.subject, "A name, with * and ? as wildcards", Need::required);
    quiet.option("--until", options.until, "The date on which they are heard again");
}

} // namespace regress::cli
