#include "workspace/installs.h"

#include "support/text.h"

#include <algorithm>

namespace regress::workspace {
namespace {

void add_entries(InstallTimes& times, const fs::path& folder) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        // Python writes this beside any module that it imports.
        if (entry.path().filename() != "__pycache__") {
            times[entry.path()] = entry.last_write_time(ignored);
        }
    }
}

} // namespace

InstallTimes install_times() {
    InstallTimes times;
    const auto folders_in = [](const char* variable) {
        const auto value = environment_variable(variable);
        std::vector<fs::path> folders;
        std::ranges::copy_if(text::split(value, ':'), std::back_inserter(folders),
                             [](std::string_view folder) { return folder.starts_with('/'); });
        return folders;
    };
    std::vector<fs::path> prefixes{fs::path(environment_variable("HOME")) / ".local"};
    for (const auto& folder : folders_in("PATH")) {
        add_entries(times, folder);
        prefixes.push_back(folder.parent_path());
    }
    for (const auto& prefix : prefixes) {
        add_entries(times, prefix / "lib");
        std::error_code ignored;
        for (const auto& entry : fs::directory_iterator(prefix / "lib", ignored)) {
            if (entry.path().filename().string().starts_with("python")) {
                add_entries(times, entry.path() / "site-packages");
                add_entries(times, entry.path() / "dist-packages");
            }
        }
    }
    for (const auto& target : folders_in("CARGO_TARGET_DIR")) {
        add_entries(times, target / "release");
    }
    // A package's folder also changes when Python first compiles it, but an installer writes its record too.
    std::erase_if(times, [](const auto& entry) {
        std::error_code ignored;
        return fs::is_directory(entry.first, ignored) && !entry.first.extension().string().ends_with("-info") &&
               entry.first.filename() != "deps";
    });
    return times;
}

std::optional<fs::path> installed_since(const InstallTimes& before) {
    for (const auto& [path, time] : install_times()) {
        if (!before.contains(path) || before.at(path) != time) {
            return path;
        }
    }
    return std::nullopt;
}

} // namespace regress::workspace
