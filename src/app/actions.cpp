#include "app/actions.h"

#include "github/actions.h"
#include "model/names.h"
#include "report/caveats.h"
#include "report/comparison.h"
#include "report/figures.h"

namespace regress::app {
namespace {

// GitHub shows no more annotations of one kind for a step.
constexpr std::size_t most_shown = 10;

} // namespace

void tell_actions(const ComparisonReport& findings, const Gate& gate, const report::Document& document) {
    const auto answer = gate.answer(findings);
    const bool fails = answer == Answer::failed;
    std::size_t regressed = 0;
    std::size_t failed = 0;
    for (const auto& row : findings.rows) {
        if (row.verdict() == Verdict::regressed && row.ruling.is_judged && ++regressed <= most_shown) {
            github::annotate(fails ? github::Severity::error : github::Severity::warning, "Regression",
                             label(*row.key) + ": " + report::change_span(row.move, row.key->unit).text);
        } else if (row.verdict() == Verdict::failed && row.ruling.is_judged && regressed + ++failed <= most_shown) {
            github::annotate(fails ? github::Severity::error : github::Severity::warning, "New failure",
                             label(*row.key) + (report::note_of(row).empty() ? "" : ": " + report::note_of(row)));
        }
    }
    github::add_summary(document.markdown(github::summary_limit));
    github::set_outputs({{"regressed", std::to_string(regressed)},

                         {"summary", report::verdict_counts(findings)}});
    if (gate.exists()) {
        github::set_outputs({{"gate", std::string(name(answer))}});
    }
}

} // namespace regress::app
