#pragma once

#include "analysis/history/machine.h"
#include "analysis/levels/segment.h"

namespace regress::analysis {

/// Segments the series of one machine, on the cuts that hindsight proposes from its whole history.
class MachineLevels {
public:
    MachineLevels(const Machine& machine, const Timeline& timeline);
    MachineLevels(const MachineLevels&) = delete;
    MachineLevels& operator=(const MachineLevels&) = delete;

    /// Of the results up to the run `last`. It may be called from several threads.
    [[nodiscard]] Segmentation of(std::size_t benchmark, RunIndex last = RunIndex::last()) const;

    /// The part of a benchmark's noise that it shares with the rest of its run.
    [[nodiscard]] double shared_noise(std::size_t benchmark) const;

    [[nodiscard]] const Origins& origins() const { return origins_; }

private:
    const Machine& machine_;
    stats::Suite suite_;
    stats::Hindsight hindsight_;
    Origins origins_;
};

} // namespace regress::analysis
