#include "config/bisection.h"

#include <algorithm>
#include <cmath>

namespace regress::config {
namespace {

// TorchBench's own default: its fixed rule's percentage.
constexpr double largest_threshold = 0.07;

Bisection read_regression(const Yaml& document, Recipe defaults) {
    read_recipe(document,
                {"name", "control_env", "treatment_env", "details", "control_only_metrics", "treatment_only_metrics",
                 "bisection", "bisection_mode", "bisection_config_file_path"},
                defaults);
    const auto commit_of = [&](const Yaml& environment) {
        const auto& own = environment[document["bisection"].text() + "_git_version"];
        const auto& general = environment["git_commit_hash"];
        return own ? own.text() : (general ? general : environment["pytorch_git_version"]).text();
    };
    Bisection config{commit_of(document["control_env"]), commit_of(document["treatment_env"])};
    for (const auto& detail : document["details"].members()) {
        config.tests.push_back(detail.key());
        if (detail["delta"] && std::isfinite(std::strtod(detail["delta"].text().c_str(), nullptr))) {
            config.details[detail.key()] = std::strtod(detail["delta"].text().c_str(), nullptr);
        }
    }
    config.threshold = threshold_for(config.details);
    config.recipe = std::move(defaults);
    return config;
}

} // namespace

double threshold_for(const std::map<std::string, double>& details) {
    double threshold = largest_threshold;
    for (const auto& detail : details) {
        threshold = std::min(threshold, detail.second == 0 ? threshold : std::abs(detail.second) / 2);
    }
    return threshold;
}

Bisection read_bisection(const Yaml& document, Recipe defaults) {
    if (document["control_env"]) {
        return read_regression(document, std::move(defaults));
    }
    read_recipe(document,
                {"start", "end", "start_version", "start_git_version", "end_version", "end_git_version", "threshold",
                 "direction", "timeout", "tests", "details", "signal", "machine"},
                defaults);
    Bisection config{.start = document["start"].text(),
                     .end = document["end"].text(),
                     .tests = document["tests"].texts(),
                     .signal = document["signal"].text(),
                     .recipe = std::move(defaults)};
    if (document["threshold"]) {
        config.threshold = document["threshold"].percent();
    }
    if (document["direction"]) {
        config.direction = static_cast<Direction>(document["direction"].choice({"both", "increase", "decrease"}));
    }
    if (document["timeout"]) {
        config.timeout = 3600 * document["timeout"].positive();
    }
    for (const auto& detail : document["details"].members()) {
        if (detail) {
            config.details[detail.key()] = detail.number();
        }
    }
    return config;
}

} // namespace regress::config
