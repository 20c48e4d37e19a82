#pragma once

#include "model/run.h"

#include <algorithm>
#include <span>

/// Joining runs, and their order.
namespace regress {

/// A table's times may be plain numbers, which are no dates.
[[nodiscard]] inline bool has_date(const RunInfo& run) {
    return run.time > 1e8;
}

/// Adds to what is known of a run what another part of it says.
void absorb(RunInfo& into, RunInfo& from);

/// Makes one measurement of those with the same key.
void merge_repeats(std::vector<Measurement>& measurements);

/// Removes from `fresh` the trials and failures that `known` has already.
void drop_known(std::vector<Measurement>& fresh, std::span<const Measurement> known);

/// One run of several: results for the same series become its trials. A series has failed only if all its trials did.
[[nodiscard]] Run merge(std::vector<Run> runs);

/// Empty for what git and harnesses say in place of a branch's name, such as `(detached head)`.
[[nodiscard]] std::string branch_or_none(const std::string& branch);

/// The number in `gh<number>`.
[[nodiscard]] std::optional<std::uint64_t> workflow_run(std::string_view name);

/// Orders anything with an `info`: by run number if all have one, else by time if all have one, else as it came.
template <typename Item>
void put_in_order(std::vector<Item>& runs) {
    const auto sort_by = [&](auto rank) {
        const bool all = std::ranges::all_of(runs, [&](const Item& run) { return rank(run).has_value(); });
        if (all && !std::ranges::is_sorted(runs, {}, rank)) {
            std::ranges::stable_sort(runs, {}, rank);
        }
        return all;
    };
    if (!sort_by([](const Item& run) { return workflow_run(run.info.id); })) {
        sort_by([](const Item& run) { return run.info.time; });
    }
}

} // namespace regress
