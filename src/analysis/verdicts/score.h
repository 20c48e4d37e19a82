#pragma once

#include "config/settings.h"
#include "model/run.h"

/// TorchBench's Score V2.
namespace regress::analysis {

struct ScoreReference {
    double threshold = 0.07;
    double target = 1000;
    std::map<std::string, double> norms; ///< of the stable tests
};

[[nodiscard]] ScoreReference reference_from(const config::Yaml& document);
[[nodiscard]] ScoreReference reference_from(const Run& run);

struct Score {
    std::string file;
    std::string version;
    double total = 0;
    double delta = 0;
    std::vector<std::pair<std::string, std::optional<double>>> domains;
};

/// Throws if a stable test is missing. `domains` lists each domain's models.
[[nodiscard]] Score score(const Run& run, const ScoreReference& reference, const config::Choices& domains);

} // namespace regress::analysis
