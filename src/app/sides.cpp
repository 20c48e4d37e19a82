#include "app/sides.h"

#include "analysis/verdicts/compare.h"
#include "app/history_source.h"
#include "ingest/runs.h"

#include <algorithm>
#include <cmath>

namespace regress::app {
namespace {

/// Repeats and nights differ in their numbers.
std::string pattern_of(const fs::path& file) {
    auto name = file.filename().string();
    std::erase_if(name, text::is_digit);
    return name;
}

/// Whether a setting's name says that it sets how much work is done.
bool sets_the_work(std::string_view name) {
    return text::has_any(text::tokens(name), {"n", "batch", "batchsize", "bs", "size", "len", "length", "seqlen",
                                              "prompts", "tokens", "questions", "rows", "elements", "width", "height"});
}

/// Any count may set the amount of work, whatever it is called. 0 and 1 are a switch.
bool is_another_count(const Difference& difference) {
    // So little more or less work hides no more than `unchanged` allows. It is how the numbers of builds differ.
    constexpr double slight = 1 + analysis::small_move;
    const auto before = parse_number(difference.before);
    const auto after = parse_number(difference.after);
    if (!before || !after || *before != std::floor(*before) || *after != std::floor(*after)) {
        return false;
    }
    return std::max(*before, *after) > std::max(1.0, slight * std::min(*before, *after));
}

} // namespace

Mismatches match_series(std::span<const Lifetime> known, Run& side) {
    Mismatches mismatches;
    for (const auto& succession : continue_series(known, side.measurements)) {
        std::vector<std::string> fields;
        bool is_resized = false;
        bool may_be_resized = false;
        for (const auto& difference : succession.differences) {
            const auto& [name, before, after] = difference;
            fields.push_back(after.empty() ? "no " + name : name + "=" + after);
            is_resized |=
                sets_the_work(name) && !before.empty() && !after.empty() && parse_number(before) != parse_number(after);
            may_be_resized |= succession.why == Why::setting && is_another_count(difference);
        }
        const auto listed = text::shorten(text::join(fields, ", "), 100);
        if (is_resized) {
            mismatches[succession.from] = {Concern::other_work, listed};
        } else if (succession.is_by_value) {
            mismatches[succession.from] = {Concern::namesake, listed};
        } else if (!fields.empty()) {
            mismatches[succession.from] = {may_be_resized ? Concern::maybe_other_work : Concern::other_setting, listed};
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
