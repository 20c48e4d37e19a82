#include "report/bisection.h"

#include "model/names.h"
#include "report/explanation.h"
#include "report/figures.h"
#include "support/text.h"
#include "support/time.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::report {
namespace {

// More rows than this are not read; the JSON has them all.
constexpr std::size_t tests_shown = 30;

void add_moves(Document& document, std::span<const TestMove> moves, bool emphasise) {
    std::vector<Line> rows;
    for (const auto& [key, move] : moves.first(std::min(tests_shown, moves.size()))) {
        rows.push_back({name_span(key), human(move.before, key), human(move.after, key),
                        change_span(move, key->unit, emphasise), interval_text(move)});
    }
    document.table({"test", ">before", ">after", ">change", "95% interval"}, std::move(rows));
}

/// A culprit that is a value or a package.
void add_setting(Document& document, const Culprit& culprit) {
    const auto& [package, before, after] = culprit.difference;
    const auto version = [](const std::string& text) {
        return text.empty() ? Span("not installed") : Span(text, Style::name);
    };
    const auto value = [](const std::string& text) {
        return text.empty() ? Span("the empty value") : Span(text, Style::name);
    };
    const auto chance = certainty(culprit.probability);
    if (culprit.candidates.size() > 1) {
        document.paragraph(
            {fmt::format("One of the {}s ", name(culprit.subject)),
             {text::join(culprit.candidates, ", "), Style::name},
             fmt::format(" (probability {} for them together). The runs do not tell them apart.", chance)});
    } else if (culprit.subject == Subject::value) {
        document.paragraph({"The change comes with ", value(after), ", and is not in ", value(before),
                            fmt::format(" (probability {}).", chance)});
    } else {
        document.paragraph({{package, Style::name},
                            " went from ",
                            version(before),
                            " to ",
                            version(after),
                            fmt::format(" (probability {}).", chance)});
    }
}

void add_culprit(Document& document, const Culprit& culprit, const std::string& commit_url) {
    if (culprit.subject != Subject::commit) {
        add_setting(document, culprit);
        return;
    }
    const auto url = culprit.repository.empty() ? commit_url : "";
    const bool is_stretch = culprit.candidates.size() > 1;
    if (is_stretch) {
        document.paragraph({fmt::format("One of the {} commits from ", culprit.candidates.size()),
                            commit_span(culprit.candidates.front(), url), " to ",
                            commit_span(culprit.candidates.back(), url),
                            fmt::format(" (probability {} for them together). The runs do not tell them apart.",
                                        certainty(culprit.probability))});
    }
    Line line{is_stretch ? "Among them is " : "",
              commit_span(culprit.commit.id, url),
              " ",
              {culprit.commit.subject, Style::name},
              " by " + culprit.commit.author};
    if (const auto number = culprit.commit.pull_request) {
        line.insert(line.end(),
                    {", pull request ",
                     {fmt::format("#{}", *number), culprit.repository.empty() ? Style::mention : Style::name}});
    }
    if (!culprit.repository.empty()) {
        line.insert(line.end(), {", in ", {culprit.repository, Style::name}});
    }
    for (const auto& merge : culprit.via) {
        line.insert(line.end(), {", through ", commit_span(merge)});
    }
    line.emplace_back(is_stretch ? "." : fmt::format(" (probability {}).", certainty(culprit.probability)));
    document.paragraph(std::move(line));
}

bool has_single_pair(const Culprit& culprit) {
    return culprit.pairs > 1 && std::ranges::any_of(culprit.moves, [](const TestMove& test) {
               return test.move.change && !test.move.interval;
           });
}

/// What the fresh runs before and after a culprit showed.
void add_proof(Document& document, const Culprit& culprit) {
    if (const auto& counts = culprit.struck) {
        const auto& [runs, struck, test, usual] = *counts;
        Line line{fmt::format("With it, {} of {} ", struck[1], text::count(runs[1], "fresh run"))};
        if (usual) {
            line.insert(line.end(), {"of ", name_span(test),
                                     fmt::format(" lay outside the usual {} to {}", human(usual->low, test),
                                                 human(usual->high, test))});
        }
        line.emplace_back(fmt::format("{}. Before it, {} of {} did.", usual ? "" : "failed", struck[0], runs[0]));
        document.paragraph(std::move(line));
        if (culprit.moves.size() == 1) {
            return;
        }
    }
    add_moves(document, culprit.moves, true);
    document.paragraph(
        {{fmt::format("These figures come from {} of fresh runs, before and after it.{}",
                      text::count(culprit.pairs, "pair"),
                      has_single_pair(culprit) ? " Those without an interval were run only once on each side." : ""),
          Style::faint}});
}

/// The commands that compare the two sides of the first culprit, and a fix with the earlier one.
void add_commands(Document& document, const BisectionResult& result) {
    const auto& culprit = result.culprits.at(0);
    if (culprit.subject != Subject::commit || culprit.moves.empty()) {
        return;
    }
    const bool is_own = culprit.repository.empty();
    const bool fails = culprit.struck && !culprit.struck->usual;
    std::string flags = fails ? " --measure failure" : "";
    if (!fails || !result.tests.empty()) {
        flags += " --test " + text::shell_word(fails ? result.tests[0] : culprit.moves[0].key->benchmark);
    }
    // `ab` compares levels, and not how often runs are struck.
    const auto start = fmt::format("regress {} {:.12} ", culprit.struck ? "bisect" : "ab",
                                   is_own ? culprit.sides[0].commit : result.start);
    document.paragraph({"To reproduce it, with the recipe in ", {"regress.yaml", Style::name}, ":"});
    document.command(fmt::format("{}{:.12}{}", start, is_own ? culprit.sides[1].commit : result.end, flags));
    document.paragraph({"To test a fix in your working tree, which should then ",
                        culprit.struck ? "not reproduce it:" : "be unchanged:"});
    // It takes far more runs to rule out a small change than to tell whether most of a large one is gone.
    const double negligible = std::max(1.0, 100 * size_of(culprit.moves[0].move) / 4);
    document.command(start + "." + flags + (culprit.struck ? "" : fmt::format(" --min-effect {:.0f}", negligible)));
}

void add_evidence(Document& document, const RangeEvidence& range) {
    document.heading(
        {fmt::format("Evidence in {} ({}), for ", range.title,
                     text::count(range.commits + (range.subject == Subject::value ? 1 : 0), name(range.subject))),
         name_span(range.test)});
    std::vector<Line> rows;
    for (const auto& row : range.rows) {
        auto values = row.values;
        std::ranges::sort(values);
        const auto figure = [&](std::size_t i) { return human(values[i], range.test->unit); };
        const auto middle = [&] {
            return range.is_of_shares ? std::to_string(std::ranges::count(values, 1)) : figure(values.size() / 2);
        };
        const bool has_range = !range.is_of_shares && values.size() > 1 && values.front() != values.back();
        rows.push_back({std::to_string(row.position),
                        row.commit.empty() ? Span(row.subject, Style::name) : commit_span(row.commit),
                        values.empty() ? "" : std::to_string(values.size()), values.empty() ? "" : middle(),
                        has_range ? figure(0) + " to " + figure(values.size() - 1) : "",
                        row.probability > 0.005 ? certainty(row.probability) : "", row.failure});
    }
    document.table({">#", std::string(name(range.subject)), ">runs", range.is_of_shares ? ">affected" : ">median",
                    "range", ">chance of a change", "failure"},
                   std::move(rows));
}

std::string names_of(std::span<const Culprit> culprits) {
    std::vector<std::string> ids;
    for (const auto& culprit : culprits) {
        const auto& all = culprit.candidates;
        const auto word = [&](const std::string& whole) {
            return culprit.subject == Subject::commit ? commit_span(whole).text : text::printable(whole);
        };
        const auto sort = culprit.subject == Subject::commit
                              ? ""
                              : fmt::format("the {}{} ", name(culprit.subject), all.size() > 1 ? "s" : "");
        ids.push_back(all.size() > 1 ? fmt::format("one of {}{}..{}", sort, word(all.front()), word(all.back()))
                                     : sort + word(culprit.name()));
    }
    return text::join(ids, ", ");
}

} // namespace

std::string bisection_title(const BisectionResult& result) {
    if (result.is_paused) {
        return "The bisection is paused";
    }
    if (result.outcome != Outcome::found) {
        return result.outcome == Outcome::not_reproduced ? "The change did not reproduce"
                                                         : "The bisection is inconclusive";
    }
    return (result.culprits.size() > 1 ? "The culprits are " : "The culprit is ") + names_of(result.culprits);
}

void add_outcome(Document& document, const BisectionResult& result, const std::string& commit_url) {
    document.heading({bisection_title(result)});
    for (const auto& culprit : result.culprits) {
        add_culprit(document, culprit, commit_url);
        add_proof(document, culprit);
        if (culprit.explanation) {
            add_explanation(document, *culprit.explanation);
        }
    }
    if (!result.unexplained.empty()) {
        document.paragraph({"More remains. Beyond what is named above, the two ends differ by this much, through other "
                            "culprits or many small changes. "
                            "Bisect again on either side of a culprit, or for these tests alone."});
        add_moves(document, result.unexplained, true);
    }
    if (result.outcome == Outcome::found && !result.explanation.empty()) {
        document.paragraph({result.explanation});
    }
    for (const auto& warning : result.warnings) {
        document.paragraph({"Warning: " + warning + "."});
    }
    if (result.outcome == Outcome::found) {
        add_commands(document, result);
    } else {
        document.paragraph(
            {result.explanation +
             (result.more_runs > 0 ? fmt::format(" About {} would finish it; raise the budget and repeat the command.",
                                                 text::count(result.more_runs, "more run"))
                                   : "")});
        add_moves(document, result.overall, false);
        if (!result.suspects.empty()) {
            document.paragraph({"Suspects, none of them proven:"});
        }
        for (const auto& suspect : result.suspects) {
            add_culprit(document, suspect, commit_url);
        }
    }
}

std::string culprit_words(const BisectionResult& result) {
    constexpr std::size_t longest_subject = 60;
    if (result.outcome != Outcome::found || result.culprits.empty()) {
        return "";
    }
    const auto& first = result.culprits[0];
    const bool is_one_commit =
        result.culprits.size() == 1 && first.subject == Subject::commit && first.candidates.size() == 1;
    return names_of(result.culprits) +
           (is_one_commit ? fmt::format(" ({})", text::printable(text::shorten(first.commit.subject, longest_subject)))
                          : "");
}

Document issue_opening(const BisectionResult& result, const std::string& commit_url) {
    Document document;
    add_outcome(document, result, commit_url);
    document.paragraph({"If the change is intended, add the label ",
                        {"regress:accepted", Style::name},
                        " to this issue, or close it as not planned."});
    return document;
}

Document pull_request_note(const Culprit& culprit, const std::string& commit_url) {
    Document document;
    document.paragraph({"A bisection traced a regression to this pull request."});
    add_culprit(document, culprit, commit_url);
    add_proof(document, culprit);
    return document;
}

Document bisection_document(const BisectionResult& result, const std::string& commit_url) {
    Document document;
    add_outcome(document, result, commit_url);
    for (const auto& range : result.evidence) {
        add_evidence(document, range);
    }
    if (!result.evidence.empty() && result.outcome != Outcome::not_reproduced) {
        document.paragraph({{"A row's chance is that of a change since the row above. A range may hold several changes "
                             "or none, so the chances need not add up to 100%.",
                             Style::faint}});
    }
    document.paragraph({{fmt::format("{} and {}, in {}.", text::count(result.runs, "run"),
                                     text::count(result.builds, "build"), format_duration(result.seconds)),
                         Style::faint}});
    return document;
}

} // namespace regress::report
