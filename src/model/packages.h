#pragma once

#include "model/difference.h"
#include "model/run.h"

/// What was installed for a run, and what a bisection installs to try a change of it.
namespace regress {

/// The list is one fact of the environment, so that a history of years does not parse hundreds for each run.
constexpr const char* packages_fact = "installed_packages";

/// One version of a package. A lock file may have several, for other Pythons or systems or side by side.
struct PinnedVersion {
    std::string version; ///< or `@ ` and an address, as in `pip freeze`, or `build_stamp` and a number
    std::string marker;  ///< where it is installed, in the words of PEP 508; empty if everywhere, or if not known
    bool operator==(const PinnedVersion&) const = default;
};
using PinnedVersions = std::vector<PinnedVersion>;
using PackageList = std::map<std::string, PinnedVersions>;

/// Starts what stands for a version where only the time of the build is known. It shows a change, but names nothing
/// that could be installed.
constexpr std::string_view build_stamp = "build-";

/// The whole list, as a run keeps it: a line of `name==version ; marker` for each version.
[[nodiscard]] std::string requirements_of(const PackageList& packages);

/// Lines that can be installed together, for one side of some differences. Of the versions that no marker tells
/// apart, that is the newest.
[[nodiscard]] std::string requirements_of(const Labels& sides);

/// Whether one side of a difference can be brought about: it is empty, or has more than build stamps.
[[nodiscard]] bool is_installable(std::string_view side);

/// Whether a package can stand on such lines without being taken for an option or for two.
[[nodiscard]] bool is_requirement(std::string_view name, std::string_view side);
[[nodiscard]] bool is_marker(std::string_view marker);

/// The packages that changed, came or went between two runs, less the project itself. A side of such a difference is
/// `version ; marker`, with ` | ` between several, and is empty if it lacks the package. Where the runs have no lists,
/// the versions that their harness recorded stand in.
[[nodiscard]] std::vector<Difference> package_changes(const RunInfo& before, const RunInfo& after);

} // namespace regress
