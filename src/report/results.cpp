#include "report/results.h"

#include "analysis/history/history.h"
#include "model/names.h"
#include "report/figures.h"
#include "report/signals.h"
#include "support/quantile.h"
#include "support/text.h"
#include "support/time.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::report {
namespace {

constexpr std::size_t chart_width = 72;

Line measurement_row(const Measurement& measurement) {
    std::size_t samples = 0;
    std::uint32_t warmup = 0;
    std::string note = measurement.key->meaning.better ? "" : "direction guessed";
    for (const auto& trial : measurement.trials) {
        samples += trial.iterations.size();
        warmup = std::max(warmup, trial.warmup);
        if (const auto shift = analysis::late_shift(trial)) {
            note = fmt::format("shifts {} at iteration {}", signed_percent(shift->change), shift->index + 1);
        }
    }
    if (measurement.status != Status::ok) {
        return {name_span(measurement.key),         {std::string(name(measurement.status)), Style::bad}, "", "", "", "",
                std::string(name(measurement.flaw))};
    }
    const auto number = [](std::size_t count) { return count == 0 ? "" : std::to_string(count); };
    return {name_span(measurement.key),
            human(measurement.value, measurement.key->unit),
            std::string(name(better_of(*measurement.key))),
            number(std::max<std::size_t>(1, measurement.trials.size())),
            number(samples),
            number(warmup),
            note};
}

/// The series, and under it a mark at each change.
void draw(Document& document, const Series& series, const SeriesFindings& findings) {
    const auto values = analysis::values_of(series);
    const auto width = std::min(chart_width, values.size());
    std::string marks(width, ' ');
    for (const auto& change : findings.changes) {
        marks[std::min(width - 1, (change.first * width + width - 1) / values.size())] = '^';
    }
    const auto unit = series.key->unit;
    document.paragraph(
        {{sparkline(values, width), Style::name},
         {fmt::format("  {} to {}", human(std::ranges::min(values), unit), human(std::ranges::max(values), unit)),
          Style::faint}});
    document.paragraph({{marks.substr(0, marks.rfind('^') + 1), Style::name}});
}

} // namespace

Document runs_document(std::span<const Run> runs) {
    Document document;
    for (const auto& run : runs) {
        const auto& info = run.info;
        document.heading({{info.source == "-" ? "standard input" : info.source, Style::name}});
        document.paragraph({{fmt::format("{}, {}{}{}", info.format, text::count(run.measurements.size(), "measurement"),
                                         info.commit.empty() ? "" : ", commit " + commit_span(info.commit).text,
                                         has_date(info) ? ", " + format_time(*info.time) : ""),
                             Style::faint}});
        if (!run.fields.empty()) {
            std::vector<Line> columns;
            for (const auto& field : run.fields) {
                columns.push_back({{field.title, Style::name}, std::string(name(field.role)), field.why});
            }
            document.table({"column", "read as", "why"}, std::move(columns));
        }
        std::vector<Line> rows;
        std::ranges::transform(run.measurements, std::back_inserter(rows), measurement_row);
        document.table({"benchmark", ">value", "better", ">trials", ">samples", ">warm-up", "note"}, std::move(rows));
    }
    return document;
}

Document changes_document(const History& history, std::span<const SeriesFindings> findings,
                          std::span<const SignalView> causes) {
    Document document;
    std::vector<Line> cause_rows;
    for (const auto& cause : causes) {
        const auto& onset = history.runs[cause.onset_run];
        cause_rows.push_back({has_date(onset) ? format_date(onset.time.value_or(0)) : "",
                              {run_name(cause.start) + ".." + run_name(cause.end), Style::name},
                              cause.title,
                              std::string(name(cause.cause))});
    }
    document.table({"date", "between", "what", "cause"}, std::move(cause_rows));
    // More charts than this would push the causes off the screen.
    constexpr std::size_t most_drawn = 10;
    const auto changed = static_cast<std::size_t>(
        std::ranges::count_if(findings, [](const SeriesFindings& one) { return !one.changes.empty(); }));
    if (changed > most_drawn) {
        document.paragraph({{"To see a benchmark's own changes, name it with --filter.", Style::faint}});
    }
    for (const auto& one : findings) {
        if (one.changes.empty() || changed > most_drawn) {
            continue;
        }
        document.heading({name_span(one.key), {"  noise " + percent(one.noise), Style::faint}});
        draw(document, history.series[one.series], one);
        std::vector<Line> rows;
        for (const auto& found : one.changes) {
            const auto& change = found.episode;
            const auto figure = [&](double value) {
                return change.kind == Kind::variance ? percent(value) : human(value, one.key->unit);
            };
            const auto& start = history.runs[change.start_run];
            const auto& end = history.runs[change.end_run];
            std::vector<std::string> facts;
            for (const auto& difference : analysis::environment_changes(history, change)) {
                facts.push_back(fmt::format("{} {} → {}", difference.name, difference.before, difference.after));
            }
            rows.push_back(
                {std::to_string(found.first.value()),
                 std::string(name(change.kind)),
                 change_span(change.move, one.key->unit),
                 figure(change.move.before) + " → " + figure(change.move.after),
                 {run_name(start) + ".." + run_name(end), Style::name},
                 has_date(history.runs[change.onset_run]) ? format_date(*history.runs[change.onset_run].time) : "",
                 text::join(facts, "; ")});
        }
        document.table({">point", "kind", ">change", "level", "between", "date", "environment"}, std::move(rows));
    }
    document.paragraph({fmt::format("{} of {} series changed, over {}.", changed, findings.size(),
                                    text::count(history.runs.size(), "run"))});
    if (history.runs.size() < 3) {
        document.paragraph(
            {{"That is too short a history to tell. For two results, use `regress compare`.", Style::strong}});
    }
    return document;
}

Document noise_document(std::span<const NoiseBudget> budgets, double effect, double iterations) {
    Document document;
    std::vector<Line> rows;
    std::vector<double> gains;
    const auto share = [](std::optional<double> value) { return value ? percent(*value) : "–"; };
    for (const auto& one : budgets) {
        rows.push_back(
            {name_span(one.key),
             {percent(one.total), Style::strong},
             share(one.iteration),
             share(one.trial),
             share(one.night),
             share(one.machine),
             one.spike_share > 0 ? percent(one.spike_share) : "",
             percent(one.detectable),
             one.iteration ? percent(one.detectable_with_iterations) : "",
             fmt::format("{} × {}", text::count(one.plan.runs, "run"), text::count(one.plan.iterations, "iteration"))});
        if (one.iteration && (one.night || one.trial) && one.detectable > 0) {
            gains.push_back(1 - one.detectable_with_iterations / one.detectable);
        }
    }
    document.table({"benchmark", ">noise", ">iteration", ">trial", ">night", ">machine", ">spikes", ">smallest step",
                    fmt::format(">at {:.0f} iterations", iterations), fmt::format("A/B test for {:g}%", 100 * effect)},
                   std::move(rows));
    document.paragraph({{"\"noise\" is one run's standard deviation, and the next four columns say where it arises. "
                         "\"smallest step\" is the smallest change that three nightly runs reveal, first as you "
                         "measure today and then with more iterations. "
                         "The last column is the cheapest way to measure each side of a comparison.",
                         Style::faint}});
    if (const double gain = median(gains); !gains.empty()) {
        document.paragraph(
            {{fmt::format("Would {:.0f} iterations help? {}", iterations, gain > 0.2 ? "Yes." : "No."), Style::strong},
             fmt::format(" The typical benchmark would detect a change {:.0f}% smaller.{}", 100 * std::max(0.0, gain),
                         gain > 0.2 ? "" : " Its noise lies between runs: add runs instead.")});
    }
    if (std::ranges::none_of(budgets, [](const NoiseBudget& one) { return one.night || one.trial; })) {
        document.paragraph(
            {{"One run shows only the noise between iterations, which is usually the least. Pass several runs.",
              Style::strong}});
    }
    return document;
}

} // namespace regress::report
