#include "report/caveats.h"

#include "model/names.h"
#include "model/wording.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::report {
namespace {

std::string of_unknown_direction(const Comparison& row) {
    return row.move.worse ? "if lower is better, which nothing says"
                          : "it fell, and nothing says whether that is better";
}

std::string of_job_errors(const Comparison& row) {
    if (row.shown != Shown::broken) {
        return "runs of the base exit with an error";
    }
    return row.failed_before() ? "runs of both sides exit with an error" : "most of its runs exit with an error";
}

} // namespace

std::string sentence_of(const Caveat& caveat, const Comparison& row) {
    const auto& [concern, detail, figures] = caveat;
    const auto change = 100 * figures[0];
    switch (concern) {
    case Concern::most_repeats_failed:
    case Concern::most_repeats_failed_before:
        return std::string(name(Flaw::most_failed));
    case Concern::some_repeats_failed:
        return std::string(name(Flaw::some_failed));
    case Concern::against_history:
        return row.shown == Shown::worse ? "only against the history; the base was not run" : "";
    case Concern::one_side_ran:
        return "only one side has run";
    case Concern::one_side_on_device:
        return "only one side has a result on this device";
    case Concern::failed_before:
        return row.next || row.has(Concern::job_errors) ? "" : "as before";
    case Concern::main_fails_too:
        return "the base's branch fails too, in its next run";
    case Concern::not_asked_for:
        return "only a part of the suite was run";
    case Concern::load_not_sampled:
        return "";
    case Concern::other_work:
    case Concern::maybe_other_work:
    case Concern::other_setting:
        return "the new side has " + detail;
    case Concern::other_length:
        return fmt::format("the amount of work differs: {} moved {:+.0f}%", detail, change);
    case Concern::namesake:
        return "several results could be this one, and the nearest in value is shown" +
               (detail.empty() ? "" : ": " + detail);
    case Concern::pooled:
        return std::string(name(Flaw::pooled));
    case Concern::one_row_worse:
        return fmt::format("row {:.0f} of it is {:.0f}% worse, and {}", figures[0], 100 * figures[1],
                           name(Flaw::unnumbered));
    case Concern::main_moved_too:
        return "the base's branch moved so too, in its next run";
    case Concern::crosses_budget:
    case Concern::past_budget:
        return "past its budget";
    case Concern::no_cost:
        return "follows the speed or is no cost, so it is not judged";
    case Concern::ignored_direction:
        return "moved in a direction that the settings ignore";
    case Concern::failures_on_both_sides:
        return "there were failures on both sides";
    case Concern::reference_moved:
        return row.move.worse ? "mostly because its reference got better" : "mostly because its reference got worse";
    case Concern::rose_with_rate:
        return "rose with " + detail;
    case Concern::within_rounding:
        return "within the rounding of its figures";
    case Concern::main_gained:
    case Concern::against_later_run:
        return fmt::format("{:+.1f}% against the next run of the base's branch", change);
    case Concern::base_strayed:
        return fmt::format("the base's newest result moved too, to {}, and it is too early to say if that lasts",
                           human(figures[0], row.key));
    case Concern::too_early:
        return "only the newest runs show it, and it is too early to say if it lasts";
    case Concern::stale_base:
        return "it may be from the commits that the base lacks";
    case Concern::no_lasting_change:
        return "the runs show no lasting change";
    case Concern::own_spikes:
        return fmt::format("it rests on one run, and this benchmark has had spikes of {:.0f}%", change);
    case Concern::build_luck:
        return fmt::format("the luck of {:.0f} builds could make this", figures[0]);
    case Concern::some_runs_worse:
        return fmt::format(
            "{:.0f} of {:.0f} new runs are far worse than the rest, and {:.0f} of {:.0f} before; `bisect` tests that",
            figures[0], figures[1], figures[2], figures[3]);
    case Concern::suite_moved:
        return "the whole suite got worse, which may be the machine";
    case Concern::mean_much_worse:
    case Concern::mean_moved:
        return fmt::format("the typical iteration held, but the harness's figure moved {:+.0f}%", change);
    case Concern::trials_differ:
        return "its trials differ severalfold";
    case Concern::guessed_direction:
        return of_unknown_direction(row);
    case Concern::several_commits:
        return "";
    case Concern::failure_cause:
        return detail;
    case Concern::crashes_earlier:
        return "stops earlier than before";
    case Concern::job_errors:
        return of_job_errors(row);
    case Concern::had_no_result:
        return "had no result before";
    case Concern::judged_by_mean:
        return fmt::format("the mean of its iterations; their median moved {:+.1f}%", change);
    case Concern::own_run_apart:
        return fmt::format("the {} side's own run is {:+.0f}% from this", detail, change);
    case Concern::late_shift:
        return fmt::format("{} shifts {:+.0f}% at iteration {:.0f}", detail, change, figures[1]);
    case Concern::rests_on_one_run:
        return "it rests on one run";
    case Concern::base_rests_on_one_run:
        return "the base rests on one run";
    case Concern::paired_questions:
        return fmt::format("of {:.0f} questions, {:.0f} got worse and {:.0f} better", figures[0], figures[1],
                           figures[2]);
    case Concern::unpaired_questions:
        return fmt::format(
            "by the sampling error of {:.0f} questions; with each one's result on both sides, less would show",
            figures[0]);
    }
    return "";
}

std::string note_of(const Comparison& row) {
    std::vector<std::string> sentences;
    for (const auto& caveat : row.ruling.caveats) {
        sentences.push_back(sentence_of(caveat, row));
    }
    std::erase(sentences, "");
    return text::join(sentences, "; ");
}

} // namespace regress::report
