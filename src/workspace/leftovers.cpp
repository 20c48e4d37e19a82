#include "workspace/leftovers.h"

#include "ingest/load.h"
#include "ingest/read_bytes.h"
#include "workspace/file_times.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::workspace {
namespace {

// Larger files are data, and reading them after every run would be slow.
constexpr std::uintmax_t largest_results = 16 * limits::mebibyte;

/// The first six digits of each figure in a file or a folder, which another unit leaves alone. Round figures are left
/// out, since any table has them.
std::set<std::string> digits_in(const fs::path& path, const ingest::Options& reading) {
    std::set<std::string> all;
    try {
        for (const auto& run : ingest::load_files(path, reading).runs) {
            for (const auto& measurement : run.measurements) {
                const auto digits = fmt::format("{:.5e}", std::abs(measurement.value)).substr(0, 7);
                if (measurement.status == Status::ok && !digits.ends_with("0000")) {
                    all.insert(digits);
                }
            }
        }
    } catch (const Error&) {
        return {}; // it holds no results
    }
    return all;
}

bool holds_results(const fs::path& file, const fs::path& output, const ingest::Options& reading) {
    const auto size = fs::file_size(file);
    if (size == 0 || size > largest_results || !(fs::is_regular_file(output) || fs::is_directory(output))) {
        return false;
    }
    if (fs::is_regular_file(output) && fs::file_size(output) == size && read_file(output) == read_file(file)) {
        return true;
    }
    const auto own = ingest::may_hold_results(file) ? digits_in(file, reading) : std::set<std::string>{};
    const auto reported = own.empty() ? own : digits_in(output, reading);
    const auto shared = static_cast<std::size_t>(
        std::ranges::count_if(own, [&](const std::string& digits) { return reported.contains(digits); }));
    return shared > 0 && 2 * shared >= std::min(own.size(), reported.size());
}

} // namespace

void Leftovers::take_back(const BuiltTree& tree, const fs::path& output, const ingest::Options& reading) {
    for (const auto& file : files_changed_since(tree.root, tree.built_at)) {
        const auto path = file.lexically_relative(tree.root);
        if (!known_.contains(path) && !holds_results(file, output, reading)) {
            continue;
        }
        known_.insert(path);
        const auto committed = tree.repository.file_at(tree.commit, path.string());
        if (!committed) {
            fs::remove(file);
        } else if (*committed != read_file(file)) {
            write_file(file, *committed);
        }
    }
}

} // namespace regress::workspace
