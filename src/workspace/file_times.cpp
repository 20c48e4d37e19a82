#include "workspace/file_times.h"

#include <fstream>
#include <thread>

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

void postdate(const fs::path& folder, Time from, Time to, Time date) {
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
         entry != end; ++entry) {
        if (entry->path().filename() == ".git") {
            entry.disable_recursion_pending();
        } else if (entry.depth() > 0 && fs::is_regular_file(entry->symlink_status())) {
            if (const auto time = entry->last_write_time(); time >= from && time <= to && time < date) {
                fs::last_write_time(entry->path(), date);
            }
        }
    }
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

} // namespace regress::workspace
