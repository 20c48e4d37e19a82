#include "app/sides.h"

#include "app/history_source.h"
#include "ingest/runs.h"

#include <algorithm>

namespace regress::app {
namespace {

/// Repeats and nights differ in their numbers.
std::string pattern_of(const fs::path& file) {
    auto name = file.filename().string();
    std::erase_if(name, text::is_digit);
    return name;
}

/// Whether a setting's name says that it sets how much work is done. Any other may number the build, or name the very
/// change under test.
bool sets_the_work(std::string_view name) {
    return text::has_any(text::tokens(name), {"n", "batch", "batchsize", "bs", "size", "len", "length", "seqlen",
                                              "prompts", "tokens", "rows", "elements", "width", "height"});
}

} // namespace

Mismatches match_series(std::span<const Lifetime> known, Run& side) {
    Mismatches mismatches;
    for (const auto& succession : continue_series(known, side.measurements)) {
        std::vector<std::string> fields;
        bool is_resized = false;
        for (const auto& [name, before, after] : succession.differences) {
            fields.push_back(after.empty() ? "no " + name : name + "=" + after);
            is_resized |=
                sets_the_work(name) && !before.empty() && !after.empty() && parse_number(before) != parse_number(after);
        }
        if (succession.is_by_value) {
            mismatches[succession.from] = {"several results could be this one, and the nearest in value is shown",
                                           Obstacle::namesake};
        } else if (!fields.empty()) {
            mismatches[succession.from] = {"the new side has " + text::shorten(text::join(fields, ", "), 100),
                                           is_resized ? Obstacle::arguments : Obstacle::none};
        }
    }
    merge_repeats(side.measurements);
    return mismatches;
}

Side side_of(const fs::path& path, ingest::Results results, const ingest::Options& reading) {
    Side side;
    for (const auto& run : results.runs) {
        side.read.insert(fs::path(run.info.source).lexically_relative(path));
    }
    for (const auto& file : results.unread) {
        side.unread.insert(file.lexically_relative(path));
    }
    results.runs = ingest::only(ingest::merge_files(std::move(results.runs)));
    side.run = std::move(accept(std::move(results), reading).front());
    side.run.info.source = path.string();
    return side;
}

void fail_unread_files(Side& next, std::span<const Side> bases) {
    std::set<std::string> patterns;
    std::ranges::transform(next.read, std::inserter(patterns, patterns.end()), pattern_of);
    for (const auto& base : bases) {
        std::ranges::transform(base.read, std::inserter(patterns, patterns.end()), pattern_of);
    }
    for (const auto& file : next.unread) {
        if (patterns.contains(pattern_of(file)) && (bases.empty() || !bases.back().unread.contains(file))) {
            next.run.measurements.push_back(
                ingest::unmeasured({file.string(), "file"}, Status::failed, Flaw::unreadable));
        }
    }
}

} // namespace regress::app
