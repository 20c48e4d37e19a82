#include "workspace/leftovers.h"

#include "ingest/read_bytes.h"
#include "workspace/file_times.h"

namespace regress::workspace {
namespace {

// Larger files are data, and reading them after every run would be slow.
constexpr std::uintmax_t largest_results = 16 * limits::mebibyte;

bool holds_results(const fs::path& file, const fs::path& output, const ingest::Options& reading) {
    const auto size = fs::file_size(file);
    if (size == 0 || size > largest_results) {
        return false;
    }
    if (fs::is_regular_file(output) && fs::file_size(output) == size && read_file(output) == read_file(file)) {
        return true;
    }
    return ingest::may_hold_results(file) &&
           !ingest::read_bytes(file, read_file(file), reading, ingest::Origin::found).runs.empty();
}

} // namespace

void remove_leftover_results(const BuiltTree& tree, const fs::path& output, const ingest::Options& reading) {
    for (const auto& file : files_changed_since(tree.root, tree.built_at)) {
        if (!holds_results(file, output, reading)) {
            continue;
        }
        const auto committed = tree.repository.file_at(tree.commit, file.lexically_relative(tree.root).string());
        if (!committed) {
            fs::remove(file);
        } else if (*committed != read_file(file)) {
            write_file(file, *committed);
        }
    }
}

} // namespace regress::workspace
