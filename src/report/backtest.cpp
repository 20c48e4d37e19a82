#include "report/backtest.h"

#include "model/names.h"
#include "report/figures.h"
#include "report/signals.h"
#include "support/text.h"
#include "support/time.h"

#include <fmt/format.h>

#include <cmath>

namespace regress::report {
namespace {

std::string when(const RunInfo& run) {
    return has_date(run) ? format_date(run.time.value_or(0)) : run_name(run);
}

void add_plain_steps(Document& document, const Backtest& backtest) {
    constexpr std::size_t most_rows = 40;
    auto missed = backtest.plain_steps;
    std::erase_if(missed, [](const PlainStep& step) { return step.is_in_time; });
    std::ranges::stable_sort(missed, {}, [](const PlainStep& step) {
        return std::tuple(step.told_run.has_value(), !step.move.worse,
                          -std::abs(distance(step.move.before, step.move.after)));
    });
    const auto lost =
        static_cast<std::size_t>(std::ranges::count_if(missed, [](const PlainStep& step) { return !step.told_run; }));
    const auto total = backtest.plain_steps.size();
    document.paragraph(
        {total == 0
             ? "No benchmark has a plain step."
             : fmt::format("Of {}, it would have told {} by their third result, {} later, and {} not at all.",
                           text::count(total, "plain step"), total - missed.size(), missed.size() - lost, lost)});
    std::vector<Line> rows;
    for (const auto& step : std::span(missed).first(std::min(most_rows, missed.size()))) {
        rows.push_back(
            {name_span(step.key),
             {run_name(backtest.runs[step.previous_run]) + ".." + run_name(backtest.runs[step.run]), Style::name},
             when(backtest.runs[step.run]),
             human(step.move.before, step.key),
             human(step.move.after, step.key),
             change_span(step.move, step.key->unit),
             step.told_run ? Span(when(backtest.runs[*step.told_run])) : Span("never", Style::bad)});
    }
    document.table({"missed", "between", "began", ">before", ">after", ">change", "told"}, std::move(rows));
    if (missed.size() > most_rows) {
        document.paragraph({fmt::format("… and {} more; the JSON has them all.", missed.size() - most_rows)});
    }
}

void add_calibration(Document& document, const Backtest& backtest) {
    std::vector<Line> rows;
    for (const auto& band : backtest.calibration) {
        if (const auto count = static_cast<double>(band.signals); count > 0) {
            rows.push_back({fmt::format("up to {:.0f}%", 100 * band.up_to), std::to_string(band.signals),
                            fmt::format("{:.0f}%", 100 * band.stated / count),
                            fmt::format("{:.0f}%", 100 * static_cast<double>(band.held) / count)});
        }
    }
    document.table({"chance given", ">signals and suspicions", ">on average", ">held"}, std::move(rows));
}

} // namespace

Document backtest_document(const Backtest& backtest) {
    std::vector<Line> rows;
    std::size_t regressions = 0;
    for (const auto& [signal, run, recovered_run, fate] : backtest.told) {
        regressions += signal.episodes[0].move.worse && signal.cause != Cause::environment ? 1U : 0U;
        rows.push_back({when(backtest.runs[run]),
                        signal.title,
                        {run_name(signal.start) + ".." + run_name(signal.end), Style::name},
                        {std::string(name(fate)) +
                             (recovered_run ? "; recovered after " + text::count(*recovered_run - run, "run") : ""),
                         fate == Fate::faded ? Style::bad : Style::plain}});
    }
    Document document;
    document.table({"told", "what", "between", "later"}, std::move(rows));
    const auto faded = std::ranges::count(backtest.told, Fate::faded, &ToldSignal::fate);
    document.paragraph({fmt::format(
        "In {} of {} series, `nightly` would have told {}, or {:.1f} in 100 runs: {} in the code, and {} that faded.",
        text::count(backtest.runs.size(), "run"), backtest.series, text::count(backtest.told.size(), "signal"),
        100.0 * static_cast<double>(backtest.told.size()) /
            static_cast<double>(std::max<std::size_t>(1, backtest.runs.size())),
        text::count(regressions, "regression"), faded)});
    add_plain_steps(document, backtest);
    add_calibration(document, backtest);
    document.paragraph(
        {{"A signal has faded if, in most of its benchmarks, the next six results kept less than half of the change. "
          "It was "
          "noise, or was soon reverted. A step is plain if it is 5% or more, and the six results on each "
          "side lie apart by at least half of it.",
          Style::faint}});
    return document;
}

} // namespace regress::report
