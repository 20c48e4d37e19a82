#pragma once

#include "model/runs.h"
#include "model/wording.h"
#include "report/document.h"

#include <span>

/// Figures as parts of a document.
namespace regress::report {

[[nodiscard]] Span change_span(const Move& move, const std::string& unit, bool emphasise = true);
[[nodiscard]] std::string interval_text(const Move& move);

/// Never "100%".
[[nodiscard]] std::string certainty(double probability);

/// At most `width` blocks; longer series are shown by the medians of their stretches.
[[nodiscard]] std::string sparkline(std::span<const double> values, std::size_t width);

[[nodiscard]] Span commit_span(const std::string& id, const std::string& url_prefix = {});
[[nodiscard]] inline Span name_span(Key key) {
    return {label(*key), Style::name};
}

/// The shortest thing that tells a person which run is meant.
[[nodiscard]] std::string run_name(const RunInfo& run);

} // namespace regress::report
