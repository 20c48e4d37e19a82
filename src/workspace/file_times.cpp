#include "workspace/file_times.h"

#include <fstream>
#include <thread>

#include <sys/stat.h>

namespace regress::workspace {
namespace {

using Time = fs::file_time_type;

/// The file system's own clock, which may be a server's.
Time touch(const fs::path& probe) {
    std::ofstream(probe) << '.';
    return fs::last_write_time(probe);
}

/// That clock may tick only every second or two.
Time next_tick(const fs::path& probe) {
    const auto first = touch(probe);
    while (touch(probe) == first) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return fs::last_write_time(probe);
}

void for_each_file(const fs::path& folder, const std::function<void(const fs::path&)>& visit) {
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
         entry != end; ++entry) {
        if (entry->path().filename() == ".git") {
            entry.disable_recursion_pending();
        } else if (!entry->is_symlink() && entry->is_regular_file()) {
            visit(entry->path());
        }
    }
}

void postdate(const fs::path& folder, Time from, Time to, Time date) {
    for_each_file(folder, [&](const fs::path& file) {
        if (const auto time = fs::last_write_time(file);
            file.parent_path() != folder && time >= from && time <= to && time < date) {
            fs::last_write_time(file, date);
        }
    });
}

} // namespace

void change_files(const fs::path& folder, const std::function<void()>& change) {
    const auto probe = folder / ".clock";
    const auto latest = folder / ".changed"; // has the latest time that any file was given
    fs::create_directories(folder);
    if (!fs::exists(latest)) {
        touch(latest);
        change();
        touch(latest);
        return;
    }
    const auto last = fs::last_write_time(latest);
    const Time next_second = std::chrono::floor<std::chrono::seconds>(last) + std::chrono::seconds(1);
    auto began = next_tick(probe);
    // Build tools dislike files from the future, so it waits. But a whole second would be many times what a quick
    // script takes, so there the files are dated ahead.
    for (const bool waits = next_second - began <= began - last; waits && began < next_second;
         began = next_tick(probe)) {
        std::this_thread::sleep_for(next_second - began);
    }
    fs::last_write_time(latest, std::max(began, next_second));
    change();
    const auto ended = touch(probe);
    if (began < next_second) {
        postdate(folder, began, ended, next_second);
    }
    fs::last_write_time(latest, std::max(ended, next_second));
}

void write_time_mark(const fs::path& file, std::string_view content) {
    write_file(file, content);
    next_tick(file.parent_path() / ".clock");
}

std::vector<fs::path> files_changed_since(const fs::path& folder, Time time) {
    const auto since = std::chrono::file_clock::to_sys(time).time_since_epoch();
    std::vector<fs::path> files;
    for_each_file(folder, [&](const fs::path& file) {
        struct stat status {};
        if (::lstat(file.c_str(), &status) == 0 &&
            std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec) > since) {
            files.push_back(file);
        }
    });
    return files;
}

} // namespace regress::workspace
