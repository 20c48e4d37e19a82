#include "app/unused_paths.h"

#include "config/patterns.h"
#include "support/text.h"

#include <sys/stat.h>

#include <algorithm>

namespace regress::app {
namespace {

/// Linux notes the first read of a file after it was written, unless the disk is mounted not to.
bool was_read(const fs::path& file) {
    struct stat status {};
    return ::stat(file.c_str(), &status) == 0 && std::pair(status.st_atim.tv_sec, status.st_atim.tv_nsec) >
                                                     std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

} // namespace

std::vector<std::string> unused_paths_of(const fs::path& root, const config::Recipe& recipe, const fs::path& checkout) {
    std::vector<std::string> patterns{"*.md", "*.rst", ".github/"};
    for (const char* name : {"docs/", "doc/", "LICENSE", "COPYING", "AUTHORS"}) {
        if (fs::exists(root / name)) {
            patterns.emplace_back(name);
        }
    }
    std::erase_if(patterns, [&](const std::string& pattern) {
        return text::contains(recipe.build + " " + recipe.run, text::replace_all(pattern, "*", ""));
    });
    std::error_code absent;
    for (auto at = fs::recursive_directory_iterator(checkout, fs::directory_options::skip_permission_denied, absent);
         at != fs::end(at); ++at) {
        const auto file = at->path().lexically_relative(checkout);
        // What the build made or installed is in no change.
        if (file == ".git" || !fs::exists(root / file, absent)) {
            at.disable_recursion_pending();
        } else if (at->is_regular_file(absent) && was_read(at->path())) {
            std::erase_if(patterns, [&](const std::string& pattern) {
                return config::covers({&pattern, 1}, file.string());
            });
        }
    }
    return patterns;
}

} // namespace regress::app
