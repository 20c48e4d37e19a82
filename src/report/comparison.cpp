#include "report/comparison.h"

#include "model/names.h"
#include "report/caveats.h"
#include "report/explanation.h"
#include "report/figures.h"
#include "report/fix.h"
#include "report/gate.h"
#include "support/text.h"

#include <fmt/format.h>

#include <cmath>

namespace regress::report {
namespace {

// Up to this many rows that say nothing fit on a screen beside the others.
constexpr std::size_t quiet_rows_shown = 20;

// Nobody makes more runs than this to settle one row.
constexpr std::size_t most_runs_advised = 20;

/// Those that every row has, where there are several.
Labels shared_dimensions(std::span<const Comparison> rows) {
    auto shared = rows.size() < 2 ? Labels{} : without_scope(*rows[0].key).dimensions;
    for (const auto& row : rows) {
        std::erase_if(shared, [&](const auto& entry) {
            const auto own = row.key->dimensions.find(entry.first);
            return own == row.key->dimensions.end() || own->second != entry.second;
        });
    }
    return shared;
}

Line comparison_row(const Comparison& row, const Gate& gate, const Labels& shared) {
    constexpr std::array styles{Style::bad,   Style::bad,   Style::good, Style::plain,
                                Style::plain, Style::plain, Style::faint};
    const auto figure = [&](std::optional<double> value) { return value ? human(*value, row.key->unit) : "–"; };
    std::vector<std::string> notes{gate.excuses(row) ? "accepted" : "", note_of(row)};
    if (!gate.exists() && row.runs_needed && *row.runs_needed <= most_runs_advised) {
        notes.push_back(fmt::format("{} runs a side would settle it", *row.runs_needed));
    }
    std::erase(notes, "");
    const bool decided = row.verdict() == Verdict::regressed || row.verdict() == Verdict::improved;
    return {{label_without(*row.key, shared), Style::name},
            figure(row.base),
            figure(row.next),
            row.has_both() ? change_span(row.move, row.key->unit, decided) : Span(""),
            interval_text(row.move),
            {std::string(name(row.verdict())), styles.at(static_cast<std::size_t>(row.verdict()))},
            text::join(notes, "; ")};
}

/// A gate leaves small moves unsettled on purpose.
bool is_quiet(const Comparison& row, const Gate& gate) {
    const auto& ruling = row.ruling;
    return ruling.verdict == Verdict::unchanged ||
           (gate.seeks_only_losses() && ruling.verdict == Verdict::inconclusive && ruling.is_judged && row.has_both() &&
            !ruling.is_suspect);
}

void add_table(Document& document, const ComparisonReport& report, const Gate& gate, Rows rows) {
    const auto quiet = static_cast<std::size_t>(
        std::ranges::count_if(report.rows, [&](const Comparison& row) { return is_quiet(row, gate); }));
    const bool hides = rows == Rows::notable && quiet > quiet_rows_shown;
    const auto shared = shared_dimensions(report.rows);
    std::vector<Line> lines;
    for (const auto& row : report.rows) {
        if (!hides || !is_quiet(row, gate)) {
            lines.push_back(comparison_row(row, gate, shared));
        }
    }
    document.table({"benchmark", ">base", ">new", ">change", "95% interval", "verdict", "note"}, std::move(lines));
    const bool has_changed = std::ranges::any_of(report.rows, [](const Comparison& row) {
        return row.verdict() == Verdict::regressed || row.verdict() == Verdict::improved;
    });
    if (const auto mean = report.geometric_mean;
        mean && has_changed && !gate.seeks_only_losses() && report.rows.size() > 1) {
        document.paragraph({fmt::format("Geometric mean: {}{}.", signed_percent(*mean),
                                        std::abs(*mean) < 5e-4 ? "" : (*mean > 0 ? " (worse)" : " (better)"))});
    }
    if (hides) {
        document.paragraph(
            {{fmt::format("{} that show no change are not listed; --all lists them.", quiet), Style::faint}});
    }
}

} // namespace

std::string verdict_counts(const ComparisonReport& report) {
    std::map<Verdict, std::size_t> counts;
    for (const auto& row : report.rows) {
        ++counts[row.verdict()];
    }
    std::vector<std::string> parts;
    for (const auto& [verdict, count] : counts) {
        parts.push_back(fmt::format("{} {}", count, name(verdict)));
    }
    return parts.empty() ? "nothing to compare" : text::join(parts, ", ");
}

Document comparison_document(const ComparisonReport& report, const Gate& gate, Rows rows) {
    Document document;
    if (report.fix) {
        add_fix(document, *report.fix, report.next);
    } else if (gate.exists()) {
        add_answer(document, report, gate);
    }
    if (const auto trade = trade_of(report); !trade.empty()) {
        document.paragraph({{trade, Style::strong}});
    }
    if (!report.is_untouched) {
        document.heading(
            {{report.base, Style::name}, " → ", {report.next, Style::name}, ": " + verdict_counts(report)});
        add_table(document, report, gate, rows);
    } else if (!gate.exists()) {
        document.paragraph({"The change touches nothing that the benchmarks use, so none was run."});
    }
    for (const auto& note : report.notes) {
        document.paragraph({{note, Style::faint}});
    }
    if (report.explanation) {
        add_explanation(document, *report.explanation);
    }
    return document;
}

} // namespace regress::report
