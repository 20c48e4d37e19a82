#include "report/signals.h"

#include "model/names.h"
#include "model/wording.h"
#include "report/explanation.h"
#include "report/figures.h"
#include "support/text.h"
#include "support/time.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::report {
namespace {

// More rows than this are not read; the JSON and the config have them all.
constexpr std::size_t episodes_shown = 30;
constexpr std::size_t commits_shown = 15;
constexpr std::size_t runs_drawn = 30;

bool is_measured(const SignalView& signal) {
    return !has_stopped(signal.kind);
}

Line episode_row(const SignalView& signal, const Episode& episode) {
    const auto figure = [&](double value) {
        return signal.kind == Kind::variance ? "±" + percent(value) : human(value, episode.key);
    };
    const Span stopped(signal.kind == Kind::missing ? "missing" : std::string(name(episode.status)), Style::bad);
    return {
        name_span(episode.key),
        figure(episode.move.before),
        is_measured(signal) ? Span(figure(episode.move.after)) : stopped,
        is_measured(signal) ? change_span(episode.move, episode.key->unit, !signal.guessed.contains(episode.key))
                            : Span(""),
        interval_text(episode.move),
        !episode.stands() ? Span("back", Style::good)
                          : (episode.has_moved_on() ? change_span(episode.remaining(), episode.key->unit) : Span("")),
        episode.noise > 0 ? "±" + percent(episode.noise) : "",
        {signal.recent.contains(episode.key) ? sparkline(signal.recent.at(episode.key), runs_drawn) : "", Style::name}};
}

/// Of the first benchmark, which is named if there are others.
void add_evidence(Document& document, const SignalView& signal) {
    auto sentences = signal.remarks;
    if (!signal.evidence.empty()) {
        sentences.insert(sentences.begin(), signal.evidence);
    }
    if (sentences.empty()) {
        return;
    }
    Line line{text::join(sentences, " ")};
    if (signal.episodes.size() > 1) {
        line.insert(line.begin(), {name_span(signal.episodes[0].key), ": "});
    }
    document.paragraph(std::move(line));
}

void add_range(Document& document, const SignalView& signal, const std::string& url) {
    const auto end_of = [&](const RunInfo& run, const std::string& commit) {
        return commit.empty() ? Span(run_name(run), Style::name) : commit_span(commit, url);
    };
    const auto date_of = [](const RunInfo& run) { return has_date(run) ? " (" + format_date(*run.time) + ")" : ""; };
    Line line{"It began between ", end_of(signal.start, signal.start_commit), date_of(signal.start) + " and ",
              end_of(signal.end, signal.end_commit), date_of(signal.end)};
    line.emplace_back(signal.commit_count > 0 ? ", which are " + text::count(signal.commit_count, "commit") + " apart."
                                              : ".");
    document.paragraph(std::move(line));
}

/// "It shows on a (+30%) and b (+28%). It is unchanged on c."
void add_machines(Document& document, const SignalView& signal) {
    constexpr std::size_t most_named = 8;
    Line line;
    for (const auto& [showing, opening] : {std::pair{Showing::moved, "It shows on "},
                                           {Showing::unchanged, " It is unchanged on "},
                                           {Showing::unclear, " The results do not yet tell on "}}) {
        const auto count =
            static_cast<std::size_t>(std::ranges::count(signal.machines, showing, &MachineOutcome::showing));
        std::size_t named = 0;
        for (const auto& machine : signal.machines) {
            if (machine.showing == showing && named++ < most_named) {
                line.insert(line.end(), {named == 1 ? opening : (named == count ? " and " : ", "),
                                         {machine.name, Style::name},
                                         machine.change ? " (" + signed_percent(*machine.change) + ")" : ""});
            }
        }
        line.emplace_back(count > most_named ? fmt::format(" and {} more.", count - most_named)
                                             : (count > 0 ? "." : ""));
    }
    if (signal.machines.size() > 1 && is_of_level(signal.kind)) {
        document.paragraph(std::move(line));
    }
}

void add_packages(Document& document, const SignalView& signal) {
    const auto version = [](const std::string& text) { return text.empty() ? Span("–") : Span(text, Style::name); };
    std::vector<Line> rows;
    for (const auto& one : std::span(signal.packages).first(std::min(episodes_shown, signal.packages.size()))) {
        rows.push_back({{one.name, Style::name}, version(one.before), version(one.after)});
    }
    if (!rows.empty()) {
        document.paragraph({fmt::format(
            "{} changed at the same time, and may be the cause{}:", text::count(signal.packages.size(), "package"),
            rows.size() < signal.packages.size() ? fmt::format(". The first {} are", rows.size()) : "")});
    }
    document.table({"package", "before", "after"}, std::move(rows));
}

void add_conditions(Document& document, const SignalView& signal) {
    std::vector<Line> rows;
    for (const auto& [name, before, after] : signal.conditions) {
        rows.push_back({name, {before, Style::name}, {after, Style::name}});
    }
    document.table({"condition", "run before", "run after"}, std::move(rows));
}

void add_causes(Document& document, const SignalView& signal, const std::string& url) {
    std::vector<Line> moved;
    for (const auto& one : signal.repositories) {
        moved.push_back({{one.name, Style::name}, commit_span(one.before), commit_span(one.after)});
    }
    for (const auto& one : signal.environment) {
        if (std::ranges::none_of(signal.packages, [&](const Difference& package) {
                return one.name.starts_with(package.name) && one.after == package.after;
            })) {
            moved.push_back({{one.name, Style::name}, {one.before, Style::name}, {one.after, Style::name}});
        }
    }
    if (!moved.empty()) {
        document.paragraph({moved.size() == signal.repositories.size()
                                ? "These repositories moved at the same time:"
                                : "These changed at the same time, and may be the cause:"});
    }
    document.table({"what", "before", "after"}, std::move(moved));
    add_conditions(document, signal);
    add_packages(document, signal);
    std::vector<Line> commits;
    for (const auto& suspect : std::span(signal.suspects).first(std::min(commits_shown, signal.suspects.size()))) {
        const auto more = suspect.touched_count - suspect.touched.size();
        commits.push_back(
            {commit_span(suspect.commit.id, url),
             {suspect.commit.subject, Style::name},
             suspect.commit.author,
             {text::join(suspect.touched, ", ") + (more > 0 ? fmt::format(" and {} more", more) : ""), Style::name},
             {text::join(suspect.functions, ", "), Style::name}});
    }
    if (signal.commit_count == 1 && !commits.empty()) {
        document.paragraph({"The only commit in the range:"});
    } else if (!commits.empty()) {
        document.paragraph({fmt::format(
            "{} in the range{}:",
            signal.commit_count > commits.size() ? fmt::format("{} of the commits", commits.size()) : "The commits",
            signal.suspects[0].score > signal.suspects.back().score ? ", likeliest first" : "")});
    }
    document.table({"commit", "subject", "author", "files changed", "names from the profile"}, std::move(commits));
}

void add_next_step(Document& document, const SignalView& signal, const std::string& config_path) {
    if (signal.can_be_bisected() && !signal.packages.empty() && !config_path.empty()) {
        document.paragraph({signal.has_new_code() ? "To find the commit or the package:"
                                                  : "The commit did not change. To find the package:"});
        document.command("regress bisect --config " + text::shell_word(config_path));
    } else if (!signal.has_new_code()) {
        document.paragraph(
            {signal.start_commit.empty()
                 ? "These results name no commit, so this cannot be bisected. Pass --commit with each run."
                 : "The commit did not change, so the cause lies outside the repository."});
    } else if (signal.cause == Cause::environment) {
        document.paragraph({"The environment is the likely cause, so no bisection is started. To rule the commits out, "
                            "run `regress ab` on the two ends, on one machine."});
    } else if (signal.can_be_bisected()) {
        document.paragraph(
            {signal.commit_count == 1 && signal.repositories.empty()
                 ? "To confirm that this commit is the cause, and not the machine, measure it against its parent"
                 : "To find the commit",
             signal.machines.size() > 1 ? ", on " : "",
             {signal.machines.size() > 1 ? signal.machines[0].name : "", Style::name},
             ":"});
        const auto lead = std::ranges::find_if(signal.episodes, [&](const Episode& episode) {
            return signal.machines.empty() || machine_of(*episode.key) == signal.machines[0].name;
        });
        const auto flags =
            fmt::format("{} {} --test {}{}", text::shell_word(signal.start_commit), text::shell_word(signal.end_commit),
                        text::shell_word(lead->key->benchmark), is_measured(signal) ? "" : " --measure failure");
        document.command("regress bisect " +
                         (config_path.empty() ? flags : "--config " + text::shell_word(config_path)));
    }
}

void add_findings(Document& document, const SignalView& signal, const std::string& commit_url) {
    document.heading({signal.title});
    add_evidence(document, signal);
    add_range(document, signal, commit_url);
    add_machines(document, signal);
    std::vector<Line> rows;
    for (const auto& episode : std::span(signal.episodes).first(std::min(episodes_shown, signal.episodes.size()))) {
        rows.push_back(episode_row(signal, episode));
    }
    document.table({"benchmark", signal.kind == Kind::budget ? ">budget" : ">before", ">after", ">change",
                    "95% interval", ">remaining", ">usual noise", "recent runs"},
                   std::move(rows));
    if (signal.episodes.size() > episodes_shown) {
        document.paragraph({fmt::format("… and {} more.", signal.episodes.size() - episodes_shown)});
    }
    if (const auto& key = *signal.episodes[0].key; key.unit.empty() && key.metric == "value") {
        document.paragraph({{"The results do not say what these figures measure, or in which unit.", Style::faint}});
    }
    if (!signal.guessed.empty()) {
        document.paragraph({{std::string(note_on_guess), Style::faint}});
    }
    if (signal.profile) {
        add_signal_profile(document, *signal.profile);
    }
}

void add_owners_and_id(Document& document, const SignalView& signal) {
    Line owners{"Owners:"};
    for (const auto& owner : signal.owners) {
        owners.emplace_back(" @" + owner, Style::mention);
    }
    if (!signal.owners.empty()) {
        document.paragraph(std::move(owners));
    }
    document.paragraph({{"Signal ", Style::faint}, {signal.id, Style::name}});
}

} // namespace

Document issue_document(std::span<const SignalView> signals, const SignalContext& context) {
    Document document;
    for (const auto& signal : signals) {
        add_findings(document, signal, context.commit_url);
        add_causes(document, signal, context.commit_url);
        add_next_step(document, signal, &signal == signals.data() ? context.config_path : "");
        add_owners_and_id(document, signal);
    }
    return document;
}

Document findings_document(const SignalView& signal, const std::string& commit_url) {
    Document document;
    add_findings(document, signal, commit_url);
    add_owners_and_id(document, signal);
    return document;
}

void add_signal_table(Document& document, std::span<const SignalView> signals) {
    std::vector<Line> rows;
    for (const auto& signal : signals) {
        const auto& decision = signal.decision;
        std::vector<std::string> notes = decision ? std::vector{decision->verdict, decision->reason, decision->issue,
                                                                commit_span(decision->culprit).text}
                                                  : std::vector<std::string>{};
        notes.push_back(decision && !decision->culprit.empty() ? "" : signal.bisection);
        std::erase(notes, "");
        rows.push_back({{signal.id, Style::name},
                        std::string(name(signal.state)) +
                            (signal.state == SignalState::ongoing && !signal.is_open ? ", settled" : ""),
                        signal.title,
                        {run_name(signal.start) + ".." + run_name(signal.end), Style::name},
                        text::join(notes, "; ")});
    }
    document.table({"signal", "state", "what", "between", "decision"}, std::move(rows));
}

void add_withdrawn(Document& document, const Listing& listing) {
    for (const auto& id : listing.withdrawn) {
        document.paragraph({"Signal ",
                            {id, Style::name},
                            " is withdrawn: runs behind it were removed or marked bad, and the rest do not show it."});
    }
}

Document nightly_document(std::span<const SignalView> signals, const SignalContext& context) {
    const auto fresh = static_cast<std::size_t>(std::ranges::count(signals, SignalState::fresh, &SignalView::state));
    auto document = issue_document(signals.first(fresh), context);
    const auto runs = context.listing.runs.size();
    if (fresh == 0) {
        document.paragraph({runs < 2 ? "No history yet: there is no earlier run to judge tonight against."
                                     : fmt::format("No new signal in {} series, against {}.",
                                                   context.listing.keys.size(), text::count(runs - 1, "earlier run"))});
    }
    // Signals that have become the new normal come last, and are only counted.
    std::vector<SignalView> others;
    std::ranges::copy_if(signals.subspan(fresh), std::back_inserter(others), [](const SignalView& signal) {
        return signal.is_open || signal.state == SignalState::recovered;
    });
    add_signal_table(document, others);
    add_withdrawn(document, context.listing);
    if (const auto settled = signals.size() - fresh - others.size(); settled > 0) {
        document.paragraph({{fmt::format("Not shown: {} that people decided, or that became the new normal.",
                                         text::count(settled, "signal")),
                             Style::faint}});
    }
    for (const auto& signal : signals) {
        Line line{fmt::format("To settle {} tonight, add three more runs of ", signal.id)};
        for (const auto& episode : std::span(signal.episodes).first(std::min<std::size_t>(5, signal.episodes.size()))) {
            line.insert(line.end(), {name_span(episode.key), ", "});
        }
        line.back() = signal.episodes.size() > 5 ? " and the others." : ".";
        if (signal.state == SignalState::suspected && signal.kind == Kind::step) {
            document.paragraph(std::move(line));
        }
    }
    return document;
}

} // namespace regress::report
