#pragma once

#include "model/comparison.h"

#include <set>

namespace regress {

enum class Answer { passed, failed, cannot_judge };

/// On a pull request it accepts the slowdown, and on an issue the signal.
constexpr const char* accepting_label = "regress:accepted";

/// The verdicts that fail a job. Any gate also fails on a new failure, and none on one that the base has too.
struct Gate {
    std::set<Verdict> verdicts;       ///< empty for no gate
    bool accepts = false;             ///< a maintainer has accepted what is slower or gone
    bool needs_base = true;           ///< it cannot judge if the two sides share nothing
    std::vector<std::string> notices; ///< of what the change does to its own gate

    [[nodiscard]] bool exists() const { return !verdicts.empty(); }

    /// Whether only a loss or a failure can fail it, so that nothing else needs proof.
    [[nodiscard]] bool seeks_only_losses() const;

    /// Whether a row is a slowdown or a removal that was accepted.
    [[nodiscard]] bool excuses(const Comparison& row) const;
    [[nodiscard]] bool fails(const Comparison& row) const;

    /// Whether a row keeps it from passing.
    [[nodiscard]] bool waits_for(const Comparison& row) const;

    [[nodiscard]] bool has_nothing_to_judge(const ComparisonReport& report) const;
    [[nodiscard]] Answer answer(const ComparisonReport& report) const;
};

} // namespace regress
