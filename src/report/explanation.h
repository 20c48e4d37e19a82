#pragma once

#include "model/view.h"
#include "report/document.h"

namespace regress::report {

/// For a trace, where a step's time went and what changed. Then the functions that account for the difference, and the
/// files that changed.
void add_explanation(Document& document, const Explanation& explanation);

/// The same for a signal, or one sentence if the profiles do not show its change.
void add_signal_profile(Document& document, const SignalProfile& profile);

/// "Where the difference lies: a step, 10.0 ms to 12.0 ms (+20.0%)".
[[nodiscard]] std::string explanation_title(const Explanation& explanation);

/// What the figures rest on, and how far they can be trusted.
[[nodiscard]] std::string explanation_basis(const Explanation& explanation);

/// What a reader must know before believing the figures.
[[nodiscard]] std::vector<std::string> explanation_cautions(const Explanation& explanation);

/// The few callers that tell a person most about where a function ran, innermost first.
[[nodiscard]] std::vector<std::string> telling_callers(const FunctionChange& function, const Explanation& explanation);

/// Whether a trace's idle time, or else its work, has enough of the difference to deserve a table.
[[nodiscard]] bool is_worth_a_table(const Attribution& part, const Explanation& explanation);

} // namespace regress::report
