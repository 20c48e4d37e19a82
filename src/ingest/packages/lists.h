#pragma once

#include "model/packages.h"

#include <set>

/// The readers of lists of packages, one for each syntax.
namespace regress::ingest::packages {

/// A package as a list has it.
struct Entry {
    std::string name;
    std::string version; ///< as in `PinnedVersion`; empty for a package that is installed from a folder
    std::string marker;
};

class Listing {
public:
    /// Passes over an entry that could not be installed by its name and version. Throws past the limits.
    void add(Entry entry);

    /// Also one that was left out for having no version.
    [[nodiscard]] bool names_any() const { return names_any_; }

    [[nodiscard]] PackageList finish() &&;

private:
    PackageList list_;
    std::set<std::string> chosen_by_extras_;
    bool names_any_ = false;
};

/// A marker that holds where any of some does. An empty one holds everywhere.
[[nodiscard]] std::string any_marker(const std::vector<std::string>& markers);

/// A line of a requirements file, of `pip list` or of `conda list`. It has no name if it is anything else.
[[nodiscard]] Entry entry_on(std::string_view line);

[[nodiscard]] Listing read_lines(std::string_view content);

/// What pip and conda print as JSON, and the lock files of Pipenv and npm.
[[nodiscard]] Listing read_json_list(const std::string& content);

/// The lock files of uv, Poetry, PDM and Cargo, and `pylock.toml`.
[[nodiscard]] Listing read_toml_lock(std::string_view content);

/// `conda env export`, and the lock files of conda-lock and pixi.
[[nodiscard]] Listing read_yaml_list(const std::string& content);

} // namespace regress::ingest::packages
