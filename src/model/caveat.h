#pragma once

#include <array>
#include <string>
#include <string_view>

namespace regress {

/// What the figures of a row do not say by themselves. `analysis/verdicts/verdict.cpp` has what each does to a verdict,
/// and `report/caveats.cpp` its sentence.
enum class Concern {
    most_repeats_failed,
    against_history, ///< `ab` has not run the base
    one_side_ran,
    one_side_on_device,
    failed_before,
    main_fails_too,
    not_asked_for,    ///< only a part of the suite was run
    load_not_sampled, ///< monitors miss a short run now and then
    other_work,       ///< detail: the settings of the new side
    other_length,     ///< detail: the metric; figures: its change
    maybe_other_work, ///< detail: the settings
    namesake,         ///< only its value says which of several results it is; detail: the settings
    pooled,           ///< its rows may be different benchmarks
    one_row_worse,    ///< figures: its place from 1, and its change
    main_moved_too,   ///< in the first run after the base
    crosses_budget,
    no_cost,
    ignored_direction,
    failures_on_both_sides,
    reference_moved,
    rose_with_rate, ///< detail: the rate
    within_rounding,
    main_gained,  ///< figures: the change against that run
    base_strayed, ///< figures: the base's newest result
    too_early,
    stale_base,
    no_lasting_change,
    own_spikes,      ///< figures: the largest
    some_runs_worse, ///< figures: how many of how many new runs, and the same of the base's
    suite_moved,
    mean_much_worse, ///< figures: its change
    mean_moved,      ///< figures: its change
    trials_differ,
    guessed_direction,
    several_commits,
    // The rest are only shown.
    failure_cause, ///< detail
    crashes_earlier,
    job_errors,
    had_no_result,
    some_repeats_failed,
    most_repeats_failed_before,
    other_setting, ///< detail
    past_budget,
    build_luck,        ///< figures: the builds
    against_later_run, ///< figures: the change
    judged_by_mean,    ///< figures: the median's change
    own_run_apart,     ///< detail: the side; figures: how far
    late_shift,        ///< detail: the side; figures: how far, and the iteration from 1
    rests_on_one_run,
    base_rests_on_one_run,
    paired_questions,  ///< figures: how many, and how many of them got worse and better
    unpaired_questions ///< figures: how many
};

struct Caveat {
    Concern concern{};
    std::string detail;
    std::array<double, 4> figures{};
};

} // namespace regress
