#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace regress::ingest::packages {

/// That one package depends on another, where a marker holds.
struct Need {
    std::string name;
    std::string marker;
};

/// uv marks only the dependencies, so a package that Windows alone needs and can install looks like any other. This
/// gives each package that `roots` lead to the marker under which they do. It is empty if they always do, or in too
/// many ways to spell out.
[[nodiscard]] std::map<std::string, std::string> markers_from(const std::set<std::string>& roots,
                                                              const std::map<std::string, std::vector<Need>>& needs);

} // namespace regress::ingest::packages
