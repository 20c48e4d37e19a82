#include "ingest/packages.h"

#include "ingest/clean_text.h"
#include "ingest/packages/lists.h"
#include "support/bounds.h"
#include "support/console.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace regress::ingest {
namespace {

bool has_line_starting(std::string_view content, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) {
        return content.starts_with(start) || text::contains(content, std::string("\n").append(start));
    });
}

/// A list is often copied to a name such as `packages.txt`, so only its content says what it is.
packages::Listing listing_in(const std::string& content) {
    const auto start = text::trim(content);
    if (start.starts_with("version https://git-lfs.")) {
        throw input_error("is a pointer of Git LFS, and not the file itself", "Fetch it with `git lfs pull`.");
    }
    if (start.starts_with('{') || (start.starts_with('[') && text::trim(start.substr(1)).starts_with('{'))) {
        return packages::read_json_list(content);
    }
    check_lines(content);
    if (has_line_starting(content, {"[[package", "lock-version"})) {
        return packages::read_toml_lock(content);
    }
    if (has_line_starting(content, {"dependencies:", "environments:", "package:", "packages:"})) {
        return packages::read_yaml_list(content);
    }
    return packages::read_lines(content);
}

void warn_of_build_stamps(const PackageList& list, const fs::path& file) {
    // Each night of a folder may bring such a list.
    static std::atomic_flag has_warned;
    const auto count = std::ranges::count_if(
        list, [](const auto& package) { return package.second.front().version.starts_with(build_stamp); });
    if (count > 0 && !has_warned.test_and_set()) {
        console::warn(fmt::format("{}: has no version for {} that conda installed, so `bisect` cannot try a change "
                                  "there. `pip list --format=freeze` and `conda list` have the versions",
                                  file.string(), text::count(static_cast<std::size_t>(count), "package")));
    }
}

} // namespace

PackageList read_packages(const fs::path& file) {
    auto content = read_file(file);
    try {
        clean_text(content);
        auto listing = listing_in(content);
        if (!listing.names_any() && !text::is_one_of(text::trim(content), {"", "[]"})) {
            throw input_error("lists no package with its version",
                              "Give what `pip freeze` or `conda list` prints, or a lock file.");
        }
        auto list = std::move(listing).finish();
        warn_of_build_stamps(list, file);
        return list;
    } catch (const Error& error) {
        throw error.at(file.string());
    }
}

} // namespace regress::ingest
