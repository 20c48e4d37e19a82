#include "verdicts.h"

#include "app/actions.h"
#include "app/findings.h"
#include "model/names.h"
#include "report/json.h"
#include "report/page.h"
#include "report/results.h"
#include "support/console.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::cli {
namespace {

std::string_view how_to_tell_apart(std::string_view format) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> ways{
        {{"csv", "Add a column that differs between them. If the table has one, call it an `identity` under `columns` "
                 "in regress.yaml"},
         {"mapped", "Name the key that differs between them in `dimensions`, under `readers` in regress.yaml"},
         {"vllm", "Pass `--metadata KEY=VALUE` to vLLM, or name the files latency_<test> and throughput_<test>"},
         {"pytorch-v3", "Put what differs between them in `benchmark.extra_info`"},
         {"pytest-benchmark", "Put what differs between them in `benchmark.extra_info`"},
         {"google-benchmark", "Pass `--benchmark_context=KEY=VALUE` to the benchmarks"},
         {"go", "Print a line such as `config: small` above each one's results"}}};
    const auto* found = std::ranges::find(ways, format, &std::pair<std::string_view, std::string_view>::first);
    return found == ways.end() ? "Give them different names, or compare each one's files on their own" : found->second;
}

Error refusal(const Comparison& row, std::string_view format) {
    const auto title = label(*row.key);
    const auto cannot_judge = fmt::format("the gate cannot judge {}: {}", title, row.note);
    switch (row.obstacle) {
    case Obstacle::arguments:
        return input_error(
            cannot_judge,
            "Run both sides alike. If the work is the same, set `repeats: true` for it under `benchmarks`.");
    case Obstacle::namesake:
        return input_error(
            cannot_judge,
            "Measure the base as the new side was measured, or leave it out with `ignore` under `benchmarks`.");
    case Obstacle::unsettled:
        return input_error(cannot_judge,
                           "Add more runs of that commit to the history, or compare the two with `regress ab`.");
    case Obstacle::commits:
        return input_error("the new side holds several commits, so the gate cannot judge the newest",
                           "Give it the results of one commit.");
    default:
        return input_error(
            fmt::format(
                "the rows of {} differ severalfold, and may be different benchmarks, so the gate cannot judge them",
                title),
            fmt::format("{}. If they are repeats after all, set `repeats: true` for it under `benchmarks`.",
                        how_to_tell_apart(format)));
    }
}

/// A gate that has not failed may still be unable to pass.
void require_judged(const ComparisonReport& findings, const Gate& gate, bool needs_base) {
    const bool judges_moves = gate.verdicts.contains(Verdict::regressed) || gate.verdicts.contains(Verdict::improved) ||
                              gate.verdicts.contains(Verdict::inconclusive);
    for (const auto& row : findings.rows) {
        if (row.obstacle == Obstacle::pooled ||
            (judges_moves && row.obstacle != Obstacle::none && row.obstacle != Obstacle::direction)) {
            throw refusal(row, findings.format);
        }
    }
    if (const auto fallen = std::ranges::count(findings.rows, Obstacle::direction, &Comparison::obstacle);
        judges_moves && fallen > 0) {
        console::warn(fmt::format("the gate passes, but could not judge {} that fell; set `better` in regress.yaml",
                                  text::count(static_cast<std::size_t>(fallen), "result")));
    }
    const auto failing =
        static_cast<std::size_t>(std::ranges::count(findings.rows, Verdict::failed, &Comparison::verdict));
    if (failing > 0) {
        console::warn(fmt::format("the gate passes, but could not judge {} that failed on both sides",
                                  text::count(failing, "result")));
    }
    if (!needs_base || std::ranges::any_of(findings.rows, [](const Comparison& row) {
            return (row.base && row.next) || row.failed_before;
        })) {
        return;
    }
    throw findings.is_paused
        ? outside_error("the time passed before both sides had run, so the gate has nothing to judge")
        : input_error("the two sides have no benchmark in common, so the gate has nothing to judge",
                      "Check the names, and any --filter or `ignore`.");
}

} // namespace

Gate Verdicts::gate() const {
    Gate gate;
    for (const auto verdict : {Verdict::regressed, Verdict::failed, Verdict::improved, Verdict::inconclusive,
                               Verdict::removed, Verdict::added}) {
        if (std::ranges::find(fail_on, name(verdict)) != fail_on.end()) {
            gate.verdicts.insert(verdict);
        }
    }
    return gate;
}

void Verdicts::add_to(const Command& command) {
    command.choices("--fail-on", fail_on, {"regressed", "failed", "improved", "inconclusive", "removed", "added"},
                    "Exit 1 on these verdicts, such as regressed, and on any new failure");
    command.flag("--all", all, "List unchanged benchmarks too, however many");
    command.option("--html", html, "Also write a page to this file");
    command.option("--save", save, "Also write a file for `regress publish`");
}

Exit Verdicts::deliver(const ComparisonReport& findings, const Common& common) const {
    const auto chosen = gate();
    const bool is_unfixed =
        findings.fix && findings.fix->mending < Mending::unclear && chosen.verdicts.contains(Verdict::regressed);
    const bool fails =
        is_unfixed || std::ranges::any_of(findings.rows, [&](const Comparison& row) { return chosen.fails(row); });
    app::warn_if_filtered_away({.filters = common.filters}, findings.rows.empty());
    auto document = report::comparison_document(findings, all ? report::Rows::all : report::Rows::notable);
    if (!html.empty()) {
        write_file(html, report::comparison_page(findings));
    }
    if (!save.empty()) {
        write_file(save, report::comparison_json(findings, report::Purpose::publish));
    }
    common.print([&] { return document; }, [&] { return report::comparison_json(findings, report::Purpose::print); });
    app::tell_actions(findings, document, fails);
    if (!fail_on.empty() && !fails) {
        require_judged(findings, chosen, needs_base);
    }
    return fails ? Exit::gate_failed : Exit::done;
}

} // namespace regress::cli
