#include "app/actions.h"

#include "github/actions.h"
#include "report/figures.h"
#include "report/results.h"

namespace regress::app {
namespace {

// GitHub shows no more annotations of one kind for a step.
constexpr std::size_t most_shown = 10;

} // namespace

void tell_actions(const ComparisonReport& findings, const report::Document& document, bool fails) {
    std::size_t regressed = 0;
    std::size_t failed = 0;
    for (const auto& row : findings.rows) {
        if (row.verdict == Verdict::regressed && row.is_judged && ++regressed <= most_shown) {
            github::annotate(fails ? github::Severity::error : github::Severity::warning, "Regression",
                             label(*row.key) + ": " + report::change_span(row.move, row.key->unit).text);
        } else if (row.verdict == Verdict::failed && !row.failed_before && regressed + ++failed <= most_shown) {
            github::annotate(fails ? github::Severity::error : github::Severity::warning, "New failure",
                             label(*row.key) + (row.note.empty() ? "" : ": " + row.note));
        }
    }
    github::add_summary(document.markdown(github::summary_limit));
    github::set_outputs({{"regressed", std::to_string(regressed)}, {"summary", report::verdict_counts(findings)}});
}

} // namespace regress::app
