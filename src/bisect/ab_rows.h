#pragma once

#include "bisect/ab.h"
#include "bisect/paired_estimate.h"

/// The rows of an A/B test, from the runs on record.
namespace regress::bisect {

[[nodiscard]] Aim aim_of(const AbOptions& options);

/// The runs in which a revision's harness said anything, if only that benchmarks failed.
[[nodiscard]] std::size_t reports_of(const Records& records, const Revision& revision);

/// Whether a revision cannot be measured. A harness that says which benchmarks failed has given a verdict, and no
/// error.
[[nodiscard]] bool is_broken(const Records& records, const Revision& revision);

/// Whether the base works, and the new side never has. To a gate that is an answer.
[[nodiscard]] bool has_crashed(const Records& records, const Sides& sides, const AbOptions& options);

struct AbRows {
    ComparisonReport report;
    bool need_builds = false;
};

/// Until the base has been run whole, its history stands in for it where there are no pairs.
[[nodiscard]] AbRows ab_rows(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
                             const AbOptions& options);

} // namespace regress::bisect
