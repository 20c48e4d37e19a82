#include "app/ring.h"

#include "ingest/runs.h"
#include "support/interrupt.h"
#include "support/text.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdio>

namespace regress::app {
namespace {

constexpr const char* report_name = "ab_report.csv";

std::vector<std::uint64_t> numbers_in(const fs::path& ring) {
    std::vector<std::uint64_t> numbers;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(ring, absent)) {
        if (const auto number = text::whole_number(entry.path().filename().string())) {
            numbers.push_back(*number);
        }
    }
    return ingest::ring_order(std::move(numbers));
}

void copy_reports(const fs::path& from, const fs::path& to) {
    fs::create_directories(to);
    for (const auto& entry : fs::directory_iterator(from)) {
        if (fs::exists(entry.path() / report_name)) {
            write_file(to / entry.path().filename() / report_name, read_file(entry.path() / report_name));
        }
    }
}

void swap_in_next_ring(const fs::path& ring, const fs::path& report) {
    fs::create_directories(ring);
    const auto real = fs::canonical(ring);
    const auto draft = real.parent_path() / ("." + real.filename().string() + ".tmp");
    const auto lock = try_lock(draft.string() + ".lock");
    if (lock.get() < 0) {
        throw outside_error(ring.string() + ": is being updated by another process");
    }
    const auto numbers = numbers_in(real);
    std::uint64_t gap = 0;
    while (std::ranges::find(numbers, gap) != numbers.end()) {
        ++gap;
    }

    // The next ring is made beside this one, from links, and the two are swapped.
    fs::remove_all(draft);
    fs::copy(real, draft, fs::copy_options::recursive | fs::copy_options::create_hard_links);
    copy_reports(report, draft / std::to_string(gap));
    if (numbers.size() + 1 >= ingest::ring_size) {
        fs::remove_all(draft / std::to_string((gap + 1) % ingest::ring_size));
    }
    if (::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, real.c_str(), RENAME_EXCHANGE) != 0) {
        throw outside_error(ring.string() +
                                ": cannot be replaced in one step: " + std::generic_category().message(errno),
                            "Use a folder inside the mount point, on a local disk.");
    }
    fs::remove_all(draft);
    fs::remove(draft.string() + ".lock");
}

} // namespace

std::vector<fs::path> ring_nights(const fs::path& ring) {
    std::vector<fs::path> nights;
    for (const auto number : numbers_in(ring)) {
        nights.push_back(ring / std::to_string(number));
    }
    return nights;
}

void add_to_ring(const fs::path& ring, const fs::path& report) {
    const InterruptGuard finish_first;
    try {
        swap_in_next_ring(ring, report);
    } catch (const fs::filesystem_error& error) {
        throw cannot_write(ring, error.code().message());
    }
}

} // namespace regress::app
