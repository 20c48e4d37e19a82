#pragma once

#include "model/gate.h"
#include "report/signals.h"

/// One HTML file that fetches nothing. Its script and styles are in `page/`, and are embedded at build time.
namespace regress::report {

[[nodiscard]] std::string explanation_page(const Explanation& explanation);
[[nodiscard]] std::string comparison_page(const ComparisonReport& report, const Gate& gate);
[[nodiscard]] std::string bisection_page(const BisectionResult& result, const std::string& commit_url);

} // namespace regress::report
