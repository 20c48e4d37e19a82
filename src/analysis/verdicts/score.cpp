#include "analysis/verdicts/score.h"

#include "analysis/history/history.h"
#include "stats/robust.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::analysis {
namespace {

/// The median of all rounds, warm-up included, as TorchBench takes it.
std::map<std::string, double> medians_of(const Run& run) {
    std::map<std::string, double> medians;
    for (const auto& measurement : run.measurements) {
        const bool raw = !measurement.trials.empty() && !measurement.trials[0].iterations.empty();
        const double median = regress::median(raw ? measurement.trials[0].iterations : trial_centres(measurement));
        if (measurement.status == Status::ok && median > 0) {
            medians[measurement.key->benchmark] = median;
        }
    }
    return medians;
}

/// Whether `test_<mode>[<model>-<device>-<compiler>]` belongs to a score.
bool belongs(const std::string& test, std::string_view device, std::string_view mode, std::string_view domain,
             const config::Choices& domains) {
    return std::ranges::any_of(domains, [&](const auto& entry) {
        return (domain == "overall" || domain == entry.first) &&
               std::ranges::any_of(entry.second, [&](const std::string& model) {
                   return text::matches(fmt::format("test_{}[{}-{}*]", mode, model, device), test);
               });
    });
}

} // namespace

ScoreReference reference_from(const config::Yaml& document) {
    document.allow({"stable_threshold", "target", "tests"});
    ScoreReference reference;
    reference.threshold = document["stable_threshold"] ? document["stable_threshold"].number() : reference.threshold;
    reference.target = document["target"] ? document["target"].positive() : reference.target;
    for (const auto& test : document["tests"].members()) {
        if (!test["stable"] || test["stable"].truth()) {
            reference.norms[test.key()] = test["norm"].positive();
        }
    }
    if (reference.norms.empty()) {
        throw document.error("has no stable test");
    }
    return reference;
}

ScoreReference reference_from(const Run& run) {
    return {.norms = medians_of(run)};
}

Score score(const Run& run, const ScoreReference& reference, const config::Choices& domains) {
    const auto medians = medians_of(run);
    Score result{run.info.source, run.info.version};
    std::map<std::string, double> logs;
    for (const auto& [test, norm] : reference.norms) {
        if (!medians.contains(test)) {
            throw input_error(fmt::format("{}: lacks the stable test '{}'", run.info.source, test),
                              "A score needs every stable test of its reference.");
        }
        const double gain = (norm - medians.at(test)) / norm;
        const bool moved = std::abs(gain) > reference.threshold;
        logs[test] = moved ? std::log(norm / medians.at(test)) : 0;
        result.delta += moved ? 100 * gain : 0;
    }
    const auto score_of = [&](auto wanted) {
        std::vector<double> chosen;
        for (const auto& [test, log] : logs) {
            if (wanted(test)) {
                chosen.push_back(log);
            }
        }
        return chosen.empty() ? std::nullopt : std::optional(reference.target * std::exp(stats::mean(chosen)));
    };
    result.total = score_of([](const std::string&) { return true; }).value_or(reference.target);
    for (const auto* device : {"cuda", "cpu"}) {
        for (const auto* mode : {"train", "eval"}) {
            for (const auto* domain :
                 {"overall", "nlp", "classification", "segmentation", "speech", "recommendation"}) {
                result.domains.emplace_back(
                    fmt::format("{}-{}-{}", device, mode, domain),
                    score_of([&](const std::string& test) { return belongs(test, device, mode, domain, domains); }));
            }
        }
    }
    return result;
}

} // namespace regress::analysis
