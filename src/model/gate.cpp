#include "model/gate.h"

namespace regress {

bool Gate::seeks_only_losses() const {
    return exists() && !verdicts.contains(Verdict::improved) && !verdicts.contains(Verdict::inconclusive);
}

bool Gate::excuses(const Comparison& row) const {
    const auto& ruling = row.ruling;
    const bool is_loss = row.shown == Shown::gone || row.move.worse || ruling.verdict == Verdict::regressed;
    const bool matters = ruling.is_open || ruling.is_suspect || ruling.verdict == Verdict::regressed;
    return accepts && is_loss && matters && ruling.verdict != Verdict::failed;
}

bool Gate::fails(const Comparison& row) const {
    return exists() && row.ruling.is_judged && !excuses(row) &&
           (row.verdict() == Verdict::failed || verdicts.contains(row.verdict()));
}

bool Gate::waits_for(const Comparison& row) const {
    const bool judges_moves = verdicts.contains(Verdict::regressed) || verdicts.contains(Verdict::improved) ||
                              verdicts.contains(Verdict::inconclusive);
    // Rows that are pooled may hide a failure too.
    const bool is_pooled = row.ruling.cause == Concern::pooled || row.ruling.cause == Concern::one_row_worse;
    return exists() && row.ruling.is_open && !excuses(row) && (judges_moves || is_pooled);
}

bool Gate::has_nothing_to_judge(const ComparisonReport& report) const {
    return needs_base && !report.is_untouched && std::ranges::none_of(report.rows, [&](const Comparison& row) {
               return row.has_both() || row.failed_before() || excuses(row);
           });
}

Answer Gate::answer(const ComparisonReport& report) const {
    const bool is_unfixed =
        report.fix && report.fix->mending < Mending::unclear && verdicts.contains(Verdict::regressed);
    if (is_unfixed || std::ranges::any_of(report.rows, [&](const Comparison& row) { return fails(row); })) {
        return Answer::failed;
    }
    const bool is_open = std::ranges::any_of(report.rows, [&](const Comparison& row) { return waits_for(row); });
    return exists() && (is_open || has_nothing_to_judge(report)) ? Answer::cannot_judge : Answer::passed;
}

} // namespace regress
