#include "bisect/fitter.h"

#include "support/parallel.h"

#include <algorithm>
#include <utility>

namespace regress::bisect {
namespace {

std::optional<stats::StepFit> fit_with(stats::StepModel& model, const TestRuns& test, const Cuts& cuts) {
    std::vector<bool> seen(cuts.size() + 1);
    for (const auto& run : test.runs) {
        seen[stats::segment_of(run.position, cuts)] = true;
    }
    if (std::find(seen.begin(), seen.end(), false) != seen.end()) {
        return std::nullopt;
    }
    if (test.is_share) {
        return stats::fit_shares(test.runs, cuts);
    }
    while (model.runs() < test.runs.size()) {
        model.add(test.runs[model.runs()]);
    }
    return model.fit();
}

bool continues(const TestRuns& later, const TestRuns& earlier) {
    return later.threshold == earlier.threshold && later.worse == earlier.worse && later.is_exact == earlier.is_exact &&
           std::ranges::mismatch(earlier.runs, later.runs).in1 == earlier.runs.end();
}

} // namespace

std::optional<stats::StepFit> fit_test(const TestRuns& test, const Cuts& cuts) {
    stats::StepModel model(cuts, test.threshold, test.worse, test.is_exact);
    return fit_with(model, test, cuts);
}

std::optional<stats::StepFit> fit_ends(const TestRuns& test, std::size_t last) {
    return fit_test(test.at_ends(last), {last});
}

void Fitter::begin_step(const Evidence& evidence) {
    earlier_models_ = std::exchange(models_, {});
    if (!std::ranges::equal(evidence.tests, tests_, continues)) {
        earlier_models_.clear();
    }
    tests_ = evidence.tests;
}

std::vector<std::optional<stats::StepFit>> Fitter::fit(std::span<const Request> requests) {
    std::vector<stats::StepModel*> models;
    for (const auto& request : requests) {
        const auto& test = tests_[request.test];
        models_.insert(earlier_models_.extract(request));
        models.push_back(
            &models_.try_emplace(request, request.cuts, test.threshold, test.worse, test.is_exact).first->second);
    }
    std::vector<std::optional<stats::StepFit>> fits(requests.size());
    parallel_for(requests.size(), 32,
                 [&](std::size_t i) { fits[i] = fit_with(*models[i], tests_[requests[i].test], requests[i].cuts); });
    return fits;
}

} // namespace regress::bisect
