#include "ingest/runs.h"

#include "ingest/formats/table.h"
#include "ingest/identity.h"
#include "ingest/readings.h"
#include "ingest/validity.h"
#include "model/condense.h"
#include "model/means.h"
#include "stats/iterations.h"
#include "stats/robust.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace regress::ingest {
namespace {

void summarise(Trial& trial) {
    if (trial.iterations.empty()) {
        // What independent iterations would give for the means of four quarters.
        trial.wander = trial.spread * std::sqrt(4 / std::max(4.0, static_cast<double>(trial.count)));
        return;
    }
    const auto state = stats::steady_state(trial.iterations);
    trial.centre = state.centre;
    trial.spread = state.spread;
    trial.wander = state.wander;
    trial.warmup = static_cast<std::uint32_t>(state.warmup);
    trial.count = static_cast<std::uint32_t>(trial.iterations.size() - state.warmup);
}

/// Past this, squares of a figure overflow. No real measurement comes near.
bool is_sane(double value) {
    return std::abs(value) < 1e30;
}

/// Merges each run for which `earlier_place` names the place of an earlier one.
template <typename Place>
void merge_where(std::vector<Run>& runs, Place earlier_place) {
    std::map<std::size_t, std::vector<Run>> groups;
    std::size_t kept = 0;
    for (auto& run : runs) {
        if (const std::size_t place = earlier_place(run, kept); place < kept) {
            groups[place].push_back(std::move(run));
        } else if (&runs[kept++] != &run) {
            runs[kept - 1] = std::move(run);
        }
    }
    runs.resize(kept);
    for (auto& [place, group] : groups) {
        group.insert(group.begin(), std::move(runs[place]));
        runs[place] = merge_files(std::move(group));
    }
}

void drop_documents(std::vector<Run>& runs) {
    const auto is_document = [](const Run& run) {
        return run.info.format == "markdown" && is_markdown(run.info.source);
    };
    if (!std::ranges::all_of(runs, is_document)) {
        std::erase_if(runs, is_document);
    }
}

/// Whether two runs are only rows of one table that follow each other, and nothing says that they are separate runs.
bool is_same_process(const Run& earlier, const Run& later) {
    return earlier.info.source == later.info.source &&
           std::ranges::equal(earlier.measurements, later.measurements, {}, &Measurement::key, &Measurement::key) &&
           std::ranges::any_of(later.measurements, [](const Measurement& one) {
               return one.flaw == Flaw::unnumbered && one.trials.empty();
           });
}

/// A table's rows may each have been read as a run. If they are now to be one run, they are its iterations.
std::vector<std::size_t> process_lengths(std::span<const Run> runs) {
    std::vector<std::size_t> lengths;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (i == 0 || !is_same_process(runs[i - 1], runs[i])) {
            lengths.push_back(0);
        }
        ++lengths.back();
    }
    return lengths;
}

void gather_iterations(std::span<Run> process) {
    auto& rows = process[0].measurements;
    for (auto& run : process.subspan(1)) {
        std::ranges::move(std::exchange(run.measurements, {}), std::back_inserter(rows));
    }
    make_one_trial(rows);
}

} // namespace

void make_one_trial(std::vector<Measurement>& rows) {
    merge_repeats(rows);
    for (auto& one : rows) {
        if (one.trials.size() > 1) {
            one.trials = one_trial(trial_centres(one));
            summarise(one.trials[0]);
        }
    }
}

void complete(Run& run, bool keep_iterations) {
    // An export may have only a sample of the iterations from which its summaries were made.
    const bool is_summarised = run.info.format == "regress" && !run.info.identity.empty();
    for (auto& measurement : run.measurements) {
        bool sane = is_sane(measurement.value);
        for (auto& trial : measurement.trials) {
            sane = sane && is_sane(trial.centre) && is_sane(trial.spread) &&
                   std::ranges::all_of(trial.iterations, is_sane);
            if (sane && !is_summarised) {
                summarise(trial);
            }
            if (!keep_iterations) {
                keep_mean(trial);
                trial.iterations = std::vector<double>();
            }
        }
        if (!sane || measurement.status != Status::ok) {
            measurement.status = sane ? measurement.status : Status::failed;
            measurement.value = 0;
            measurement.trials.clear();
        }
    }
    // An export comes back as it was stored.
    if (run.info.identity.empty()) {
        settle_readings(run.info);
        discount_broken_rows(run.measurements);
        discount_inaccurate(run.measurements);
        tell_apart({&run, 1});
    }
    merge_repeats(run.measurements);
}

Run merge_files(std::vector<Run> runs) {
    drop_documents(runs);
    if (runs.size() == 1) {
        return std::move(runs[0]);
    }
    const auto lengths = process_lengths(runs);
    const bool is_one_history =
        !runs.empty() && runs.front().info.source == runs.back().info.source && spans_days(runs);
    tell_apart(runs);
    std::size_t first = 0;
    for (const auto length : lengths) {
        if (length > 1) {
            gather_iterations(std::span(runs).subspan(first, length));
        }
        first += length;
    }
    auto run = merge(std::move(runs));
    // Nothing says that the code was the same on each of its days.
    for (auto& one : run.measurements) {
        if (is_one_history && one.flaw == Flaw::none && one.trials.size() > 1) {
            one.flaw = Flaw::unnumbered;
        }
    }
    discount_inaccurate(run.measurements);
    return run;
}

bool repeats(const RunInfo& run, const RunInfo& earlier) {
    constexpr double same_night = 12 * 3600; // the same commit a night later is a night of its own
    return run.id.empty() && earlier.id.empty() && run.identity.empty() && earlier.identity.empty() &&
           !run.commit.empty() && run.commit == earlier.commit && run.source != earlier.source &&
           (run.branch == earlier.branch || run.branch.empty() || earlier.branch.empty()) &&
           run.time.value_or(0) - earlier.time.value_or(0) < same_night;
}

bool spans_commits(std::span<const Run> runs) {
    std::unordered_map<Key, std::string_view> first;
    return std::ranges::any_of(runs, [&](const Run& run) {
        const std::string_view own = run.info.commit;
        return !own.empty() && std::ranges::any_of(run.measurements, [&](const Measurement& one) {
            const auto other = first.try_emplace(one.key, own).first->second;
            return !own.starts_with(other) && !other.starts_with(own);
        });
    });
}

bool spans_days(std::span<const Run> runs) {
    // A daily job does not start on the minute.
    constexpr double nearly_a_day = 20 * 3600;
    std::unordered_map<Key, double> first;
    return std::ranges::any_of(runs, [&](const Run& run) {
        const double own = run.info.time.value_or(0);
        return has_date(run.info) && std::ranges::any_of(run.measurements, [&](const Measurement& one) {
                   return std::abs(own - first.try_emplace(one.key, own).first->second) >= nearly_a_day;
               });
    });
}

std::vector<Run> arrange(std::vector<Run> runs) {
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    merge_where(runs, [&](const Run& run, std::size_t next) {
        const auto& info = run.info;
        return info.id.empty() || !info.identity.empty()
                   ? next
                   : places.try_emplace({info.id, info.commit}, next).first->second;
    });
    put_in_order(runs);
    merge_where(runs, [&](const Run& run, std::size_t next) {
        return next > 0 && repeats(run.info, runs[next - 1].info) ? next - 1 : next;
    });
    return runs;
}

std::vector<std::uint64_t> ring_order(std::vector<std::uint64_t> numbers) {
    std::ranges::sort(numbers);
    const auto gap = std::ranges::adjacent_find(numbers, [](auto left, auto right) { return right != left + 1; });
    if (gap != numbers.end() && numbers.back() == ring_size - 1) {
        std::rotate(numbers.begin(), gap + 1, numbers.end());
    }
    return numbers;
}

} // namespace regress::ingest
