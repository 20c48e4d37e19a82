#pragma once

#include "bisect/evidence.h"

#include <map>

namespace regress::bisect {

using stats::Cuts;

/// One test's levels. Nothing if it has no run in some segment.
[[nodiscard]] std::optional<stats::StepFit> fit_test(const TestRuns& test, const Cuts& cuts);

/// The same for its runs at the two ends alone.
[[nodiscard]] std::optional<stats::StepFit> fit_ends(const TestRuns& test, std::size_t last);

/// `fit_test` for a search, in which each step only adds runs: it keeps the models, and shows them what is new.
class Fitter {
public:
    struct Request {
        std::size_t test = 0;
        Cuts cuts;
        bool operator<(const Request& other) const { return std::tie(test, cuts) < std::tie(other.test, other.cuts); }
    };

    /// Drops the models that the last step did not use, and those whose runs are no longer the evidence's first.
    void begin_step(const Evidence& evidence);

    /// The requests must differ.
    [[nodiscard]] std::vector<std::optional<stats::StepFit>> fit(std::span<const Request> requests);

private:
    std::vector<TestRuns> tests_;
    std::map<Request, stats::StepModel> models_;
    std::map<Request, stats::StepModel> earlier_models_;
};

} // namespace regress::bisect
