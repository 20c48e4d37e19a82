#pragma once

#include "config/settings.h"
#include "model/view.h"

namespace regress::config {

/// `bisection.yaml`.
struct Bisection {
    std::string start;
    std::string end;
    std::optional<double> threshold; ///< as a share
    Direction direction = Direction::both;
    double timeout = 0; ///< seconds for the whole bisection; 0 for none
    std::vector<std::string> tests;
    std::map<std::string, double> details;                  ///< each test's expected change
    std::map<std::string, double> noise;                    ///< each test's, from night to night, as a share
    static constexpr std::size_t results_behind_noise = 20; ///< at least
    std::map<std::string, double> suspects;                 ///< the scores of the commits that rank first
    bool is_of_noise = false;                               ///< whether it is the spread of the runs that changed
    std::string signal;
    std::vector<Difference> packages; ///< at the start and at the end; empty for one that is not installed
    std::vector<std::string> values;  ///< to search in place of commits
    Recipe recipe;
    Labels prebuilt; ///< what the recipe's list gave: what to install for each commit
};

/// Reads `bisection.yaml`, or TorchBench's `regression-*.yaml`. What it lacks of the recipe comes from `defaults`.
[[nodiscard]] Bisection read_bisection(const Yaml& document, Recipe defaults);

/// TorchBench's bisector ignores changes under the threshold, so it is half of the smallest change.
[[nodiscard]] double threshold_for(const std::map<std::string, double>& details);

/// The config that bisects a signal. One with no episodes gives only the range.
[[nodiscard]] Bisection bisection_for(const SignalView& signal, Recipe recipe);

/// The same as a file, with TorchBench's keys.
[[nodiscard]] std::string bisection_yaml(const SignalView& signal, const Recipe& recipe);

/// The same for another machine, which has the recipe in its own regress.yaml. It fits a workflow's input.
[[nodiscard]] std::string portable_bisection_yaml(SignalView signal, const Recipe& recipe);

/// Only the recipe's keys, as far as they differ from the defaults.
[[nodiscard]] std::string recipe_yaml(const Recipe& recipe);

/// A signal as TorchBench's `regression-*.yaml`.
[[nodiscard]] std::string regression_yaml(const SignalView& signal);

} // namespace regress::config
