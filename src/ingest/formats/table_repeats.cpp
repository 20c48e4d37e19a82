#include "ingest/formats/table_repeats.h"

#include "ingest/identity.h"
#include "ingest/runs.h"
#include "ingest/series_tally.h"
#include "ingest/validity.h"

#include <algorithm>

namespace regress::ingest {
namespace {

void mark_unnumbered(Measurement& row) {
    if (row.status == Status::ok && row.flaw == Flaw::none) {
        row.flaw = Flaw::unnumbered;
    }
}

void append_cells(std::string& text, const Grid::Cells& cells, std::span<const std::size_t> columns) {
    for (const auto column : columns) {
        text.append(cells[column]).push_back('\0');
    }
}

/// Numbers the processes that rows came from, in order of first appearance.
class Processes {
public:
    explicit Processes(const TableLayout& layout) : layout_(layout), naming_(layout.dimensions) {
        naming_.insert(naming_.end(), layout.settings.begin(), layout.settings.end());
        if (const auto name = layout.benchmark ? layout.benchmark : layout.metric) {
            naming_.push_back(*name);
        }
    }

    struct Place {
        std::size_t process = 0;
        bool is_restart = false; ///< its iteration's number has come before, and no column says why
    };

    [[nodiscard]] Place place_of(const Grid::Cells& cells) {
        std::string name;
        append_cells(name, cells, naming_);
        append_cells(name, cells, layout_.trials);
        if (layout_.iterations.empty() && layout_.trials.empty()) {
            if (count_ == 0 || name != last_) {
                last_ = std::move(name);
                ++count_;
            }
            return {count_ - 1};
        }
        std::size_t turn = 0;
        if (!layout_.iterations.empty()) {
            auto iteration = name + std::string(layout_.metric ? cells[*layout_.metric] : "") + '\0';
            append_cells(iteration, cells, layout_.iterations);
            turn = seen_[iteration]++;
        }
        const auto process = numbers_.try_emplace({std::move(name), turn}, count_).first->second;
        count_ = numbers_.size();
        return {process, turn > 0};
    }

    [[nodiscard]] std::size_t count() const { return count_; }

private:
    const TableLayout& layout_;
    TableLayout::Columns naming_;
    std::map<std::pair<std::string, std::size_t>, std::size_t> numbers_;
    std::map<std::string, std::size_t> seen_;
    std::string last_;
    std::size_t count_ = 0;
};

} // namespace

void gather_trials(Run& run, std::span<const RowOfRun> rows, const Grid& grid, const TableLayout& layout) {
    if (rows.size() < 2) {
        return;
    }
    thread_local SeriesTally tally;
    auto& results = run.measurements;
    tally.add(results);
    const bool has_repeats = tally.has_repeats();
    const bool has_numbers = !layout.trials.empty() || !layout.iterations.empty();
    for (auto& one : results) {
        if (has_repeats && (!has_numbers || layout.doubts_iterations) && tally.repeats(one.key)) {
            mark_unnumbered(one);
        }
    }
    tally.clear(results);
    if (!has_repeats) {
        return;
    }

    // These two need the rows as they stand.
    discount_broken_rows(results);
    if (layout.iterations.empty() || layout.doubts_iterations) {
        tell_apart({&run, 1});
    }
    Processes processes(layout);
    std::vector<std::vector<Measurement>> by_process;
    auto next = results.begin();
    for (const auto& row : rows) {
        const auto place = processes.place_of(grid.cells(*row.row));
        by_process.resize(processes.count());
        for (std::size_t i = 0; i < row.results; ++i, ++next) {
            if (place.is_restart) {
                mark_unnumbered(*next);
            }
            by_process[place.process].push_back(std::move(*next));
        }
    }
    results.clear();
    for (auto& own : by_process) {
        make_one_trial(own);
        for (auto& one : own) {
            if (layout.iterations.empty() && !one.trials.empty()) {
                mark_unnumbered(one);
            }
            results.push_back(std::move(one));
        }
    }
}

void mark_unnumbered_runs(std::span<Run> runs, const TableLayout& layout) {
    const bool has_counted_times = layout.time && !runs.empty() && !has_date(runs[0].info);
    if (runs.size() < 2 || layout.run || !layout.trials.empty() || has_counted_times || spans_days(runs) ||
        spans_commits(runs)) {
        return;
    }
    SeriesTally tally;
    std::ranges::for_each(runs, [&](const Run& run) { tally.add(run.measurements); });
    for (auto& run : runs) {
        for (auto& one : run.measurements) {
            if (one.trials.empty() && tally.repeats(one.key)) {
                mark_unnumbered(one);
            }
        }
    }
}

} // namespace regress::ingest
