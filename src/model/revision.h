#pragma once

#include "model/key.h"

#include <array>
#include <optional>

namespace regress {

/// One point that can be measured: all that is checked out and installed.
struct Revision {
    std::string commit; ///< of the repository under test
    Labels others;      ///< the commits of listed and pinned repositories, by name
    Labels submodules;  ///< those that are not where the commit has them, by path
    std::optional<std::string> value;
    std::optional<std::size_t> packages; ///< how many of the config's packages are at their later version
    std::optional<std::string> prebuilt; ///< what is installed in place of a build

    auto operator<=>(const Revision&) const = default;
};
using Sides = std::array<Revision, 2>;

} // namespace regress
