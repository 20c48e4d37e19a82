#pragma once

#include "model/difference.h"
#include "model/run.h"

/// What was installed for a run. A version that starts with `@` is an address, as in `pip freeze`.
namespace regress {

/// The list is one fact of the environment, so that a history of years does not parse hundreds for each run.
constexpr const char* packages_fact = "installed_packages";

/// A line of `name==version` for each package that has a version.
[[nodiscard]] std::string requirements_of(const Labels& versions);

/// Whether a package can stand on such a line without being taken for an option or for two.
[[nodiscard]] bool is_requirement(std::string_view name, std::string_view version);

/// The packages that changed, came or went between two runs, less the project itself. The side that lacks one has an
/// empty version. Where the runs have no lists, the versions that their harness recorded stand in.
[[nodiscard]] std::vector<Difference> package_changes(const RunInfo& before, const RunInfo& after);

} // namespace regress
