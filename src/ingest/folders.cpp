#include "ingest/folders.h"

#include "ingest/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace regress::ingest {
namespace {

/// Each real folder is entered once, which ends link loops.
void list_files(const fs::path& path, std::set<fs::path>& entered, std::vector<fs::path>& files) {
    if (!is_folder(path)) {
        files.push_back(path);
    } else if (entered.insert(fs::canonical(path)).second) {
        for (const auto& entry : entries_of(path)) {
            list_files(entry, entered, files);
        }
    }
}

} // namespace

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

std::string name_of(const fs::path& path) {
    const auto whole = fs::absolute(path).lexically_normal();
    return (whole.has_filename() ? whole : whole.parent_path()).filename().string();
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
        std::error_code ignored;
        if (may_hold_results(entry->path()) && (entry->is_regular_file(ignored) || entry->is_directory(ignored))) {
            entries.push_back(entry->path());
        }
    }
    if (failure) {
        throw input_error(fmt::format("{}: cannot be read: {}", folder.string(), failure.message()));
    }
    std::ranges::sort(entries, text::natural_less, [](const fs::path& path) { return path.filename().string(); });
    std::vector<std::uint64_t> numbers;
    for (const auto& entry : entries) {
        if (const auto number = text::whole_number(entry.filename().string()); number && *number < ring_size) {
            numbers.push_back(*number);
        }
    }
    if (!numbers.empty() && numbers.size() == entries.size()) {
        std::rotate(entries.begin(),
                    entries.begin() + (std::ranges::find(numbers, ring_order(numbers).front()) - numbers.begin()),
                    entries.end());
    }
    return entries;
}

std::vector<fs::path> nights_in(const fs::path& folder) {
    auto entries = entries_of(folder);
    // Beside numbered runs lie things that are no runs, such as `bisection-gh12`.
    const auto numbered = [](const fs::path& path) { return workflow_run(path.stem().string()).has_value(); };
    if (std::ranges::any_of(entries, numbered)) {
        std::erase_if(entries, std::not_fn(numbered));
    }
    return entries;
}

bool is_report(const fs::path& folder) {
    const auto entries = entries_of(folder);
    return workflow_run(name_of(folder)) || fs::exists(folder / ".env") ||
           std::ranges::any_of(entries, [](const fs::path& entry) {
               return is_folder(entry) &&
                      (fs::exists(entry / "ab_report.csv") || fs::exists(entry / "new" / "estimates.json"));
           });
}

std::vector<fs::path> files_under(const fs::path& path, Origin origin) {
    std::set<fs::path> entered;
    // A link back to the history's own folder must not bring other nights into this one.
    if (origin == Origin::found && is_folder(path)) {
        entered.insert(fs::canonical(path / ".."));
    }
    std::vector<fs::path> files;
    list_files(path, entered, files);
    return files;
}

} // namespace regress::ingest
