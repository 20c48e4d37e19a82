#pragma once

#include "github/issues.h"

namespace regress::github {

/// Makes what people did with an issue its signal's decision: a label such as `regress:false-alarm`, or closing it as
/// not planned. Undoing that on GitHub undoes the decision. Each change is taken once, so a later `regress triage`
/// stands.
void take_triage(const Item& issue, const std::string& signal, Issues& issues, const Ledger& ledger);

/// `accepted`, `false-alarm`, `fixed`, or empty.
[[nodiscard]] std::string verdict_of(const Item& issue);

} // namespace regress::github
