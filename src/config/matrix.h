#pragma once

#include "config/yaml.h"
#include "model/key.h"

namespace regress::config {

struct Axis {
    std::string name;
    std::vector<std::string> values;
    std::vector<std::string> defaults; ///< every value, if none is given
    Labels aliases;                    ///< what a job gets in place of a value
    std::string dimension;             ///< its name in results, where that differs
};

using Choices = std::map<std::string, std::vector<std::string>>;

struct Matrix {
    std::vector<Axis> axes;
    std::vector<Choices> exclude;
    std::map<std::string, Choices> triggers; ///< by a pattern for a label or tag
};

/// The value of `matrix:` in the settings.
[[nodiscard]] Matrix read_matrix(const Yaml& node);

} // namespace regress::config
