#pragma once

#include "model/culprit.h"
#include "report/document.h"

namespace regress::report {

/// One line without markup: "The culprit is 5986300bb4".
[[nodiscard]] std::string bisection_title(const BisectionResult& result);

/// The culprits or suspects, and the measurements behind them.
[[nodiscard]] Document bisection_document(const BisectionResult& result, const std::string& commit_url);

/// The same without the evidence.
void add_outcome(Document& document, const BisectionResult& result, const std::string& commit_url);

/// What an issue's title names as the cause; empty if nothing was found.
[[nodiscard]] std::string culprit_words(const BisectionResult& result);

/// What an issue starts with once its bisection has ended.
[[nodiscard]] Document issue_opening(const BisectionResult& result, const std::string& commit_url);

[[nodiscard]] Document pull_request_note(const Culprit& culprit, const std::string& commit_url);

} // namespace regress::report
