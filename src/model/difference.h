#pragma once

#include <string>

namespace regress {

/// A fact about the environment, or a repository's commit, before and after.
struct Difference {
    std::string name;
    std::string before;
    std::string after;
    bool operator==(const Difference&) const = default;
};

} // namespace regress
