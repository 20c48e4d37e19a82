#include "config/bisection.h"

#include "model/packages.h"

#include <algorithm>
#include <cmath>

namespace regress::config {
namespace {

// TorchBench's own default: its fixed rule's percentage.
constexpr double largest_threshold = 0.07;

// TorchBench's own default: five days.
constexpr double nightly_timeout = 120 * 3600;

// A config has six decimals.
constexpr double least_noise = 1e-6;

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

Difference read_package(const Yaml& node) {
    const auto versions = node.texts();
    if (versions.size() != 2 || !is_requirement(node.key(), versions[0]) || !is_requirement(node.key(), versions[1])) {
        throw node.error("must be a package with its versions at the start and at the end",
                         "Write `name: [1.0, 2.0]`, with null for a side that lacks it.");
    }
    return {node.key(), versions[0], versions[1]};
}

/// Where noise has grown, it is how far a run must lie from the rest to be unlike those before: twice the threshold.
double size_to_chase(const Episode& episode) {
    constexpr double far_out = 2 * 2.5;
    return episode.kind == Kind::variance ? far_out * episode.move.before : episode.move.change.value_or(1);
}

std::map<std::string, double> numbers_in(const Yaml& node, double (Yaml::*read)() const) {
    std::map<std::string, double> numbers;
    for (const auto& member : node.members()) {
        if (member) {
            numbers[member.key()] = (member.*read)();
        }
    }
    return numbers;
}

/// Peak memory is measured beside the speed. Whichever of them did not move would only add a test and its noise.
std::set<Measure> measures_for(const SignalView& signal, std::set<Measure> measures) {
    const auto of_memory = std::ranges::count_if(signal.episodes, [](const Episode& episode) {
        return episode.key->benchmark == "run" && episode.key->metric == "peak_memory";
    });
    if (measures.size() < 2 || !measures.contains(Measure::peak_memory) || signal.episodes.empty()) {
        return measures;
    }
    if (of_memory == 0) {
        measures.erase(Measure::peak_memory);
    }
    return of_memory == std::ssize(signal.episodes) ? std::set{Measure::peak_memory} : measures;
}

} // namespace

double threshold_for(const std::map<std::string, double>& details) {
    double threshold = largest_threshold;
    for (const auto& detail : details) {
        threshold = std::min(threshold, detail.second == 0 ? threshold : std::abs(detail.second) / 2);
    }
    return threshold;
}

Bisection bisection_for(const SignalView& signal, Recipe recipe) {
    Bisection config{.start = signal.start_commit,
                     .end = signal.end_commit,
                     .timeout = nightly_timeout,
                     .is_of_noise = is_of_noise(signal.kind),
                     .packages = signal.packages};
    const bool stopped = has_stopped(signal.kind);
    for (const auto& episode : signal.episodes) {
        const auto& test = episode.key->benchmark;
        // One machine runs the test, so it is asked for what that machine showed.
        if ((signal.machines.empty() || signal.machines[0].name.empty() ||
             machine_of(*episode.key) == signal.machines[0].name) &&
            config.details.try_emplace(test, stopped ? 1 : size_to_chase(episode)).second) {
            config.tests.push_back(test);
            config.signal = signal.id;
            const auto results = signal.recent.find(episode.key);
            if (episode.is_of_level() && episode.noise > 0 && results != signal.recent.end() &&
                results->second.size() >= Bisection::results_behind_noise) {
                config.noise[test] = std::max(episode.noise, least_noise);
            }
        }
    }
    config.threshold = threshold_for(config.details);
    if (config.is_of_noise) {
        config.details.clear();
    }
    // Beyond the first few, no suspect is likely enough to change the order of a search.
    constexpr std::size_t suspects_named = 8;
    for (const auto& suspect : std::span(signal.suspects).first(std::min(suspects_named, signal.suspects.size()))) {
        if (suspect.score >= 1) {
            config.suspects[suspect.commit.id] = suspect.score;
        }
    }
    recipe.measures = stopped ? std::set{Measure::failure} : measures_for(signal, std::move(recipe.measures));
    recipe.duet &= !stopped && !config.is_of_noise;
    for (auto& entry : recipe.repositories) {
        const auto commit_in = [&](const RunInfo& run) {
            return run.sources.contains(entry.first) ? run.sources.at(entry.first).commit : "";
        };
        entry.second = {entry.second.path, commit_in(signal.start), commit_in(signal.end)};
    }
    config.recipe = std::move(recipe);
    return config;
}

Bisection read_bisection(const Yaml& document, Recipe defaults) {
    if (document["control_env"]) {
        return read_regression(document, std::move(defaults));
    }
    read_recipe(document,
                {"start", "end", "start_version", "start_git_version", "end_version", "end_git_version", "threshold",
                 "direction", "timeout", "tests", "details", "signal", "machine", "packages", "values", "noise",
                 "suspects", "kind"},
                defaults);
    Bisection config{.start = document["start"].text(),
                     .end = document["end"].text(),
                     .tests = document["tests"].texts(),
                     .signal = document["signal"].text(),
                     .values = document["values"].texts(),
                     .recipe = std::move(defaults)};
    std::ranges::transform(document["packages"].members(), std::back_inserter(config.packages), read_package);
    if (document["threshold"]) {
        config.threshold = document["threshold"].percent();
    }
    if (document["direction"]) {
        config.direction = static_cast<Direction>(document["direction"].choice({"both", "increase", "decrease"}));
    }
    if (document["timeout"]) {
        config.timeout = 3600 * document["timeout"].positive();
    }
    config.details = numbers_in(document["details"], &Yaml::number);
    config.noise = numbers_in(document["noise"], &Yaml::positive);
    config.suspects = numbers_in(document["suspects"], &Yaml::positive);
    config.is_of_noise = document["kind"] && document["kind"].choice({"step", "variance"}) == 1;
    return config;
}

} // namespace regress::config
