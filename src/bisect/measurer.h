#pragma once

#include "bisect/records.h"
#include "config/bisection.h"

#include <algorithm>
#include <functional>

namespace regress::bisect {

/// Builds and runs revisions: in a work folder, or in a simulation.
class Measurer {
public:
    virtual ~Measurer() = default;

    /// Builds what the round needs and runs it. A revision that does not build is passed over.
    virtual void measure(Round round) = 0;

    [[nodiscard]] virtual const Records& records() const = 0;
    [[nodiscard]] virtual const config::Bisection& config() const = 0;
    [[nodiscard]] virtual bool is_built(const Revision& revision) const = 0;

    /// Whether one checkout can go from one revision to the other without a build.
    [[nodiscard]] virtual bool share_build(const Sides& sides) const = 0;

    /// Whether a revision can be run without a build.
    [[nodiscard]] virtual bool is_ready(const Revision& revision) const = 0;

    /// Drops a kept build, so that the revision's next run is on a fresh one.
    virtual void discard_build(const Revision& revision) = 0;

    /// Throws the cause of a revision's latest failure, with the end of its log. A later process tries it again.
    [[noreturn]] virtual void fail(const Revision& revision, std::string_view role) const = 0;

    void discard_builds(const Sides& sides) {
        std::ranges::for_each(sides, [&](const Revision& side) { discard_build(side); });
    }

    /// For a revision that is indispensable.
    void require(const Revision& revision, std::string_view role) const {
        if (records().failure_of(revision)) {
            fail(revision, role);
        }
    }
};

/// Whether two revisions were built, and made the same artifacts.
[[nodiscard]] inline bool are_one(const Records& records, const Sides& sides) {
    const auto made = records.artifacts_of(sides[0]);
    return !made.empty() && made == records.artifacts_of(sides[1]);
}

/// What to try when runs in turn were too noisy; empty if it is being done already.
[[nodiscard]] inline std::string quieter_advice(const config::Recipe& recipe) {
    return recipe.duet || recipe.only_counts() || recipe.measures.contains(config::Measure::failure) ||
                   recipe.runner == config::Runner::remote
               ? ""
               : "If the work is bound by the CPU, `--duet` or `--measure instructions` needs far fewer runs.";
}

} // namespace regress::bisect
