#include "verdicts.h"

#include "app/actions.h"
#include "app/findings.h"
#include "app/obstacles.h"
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
                 "in regress.yaml; `regress show` lists them"},
         {"mapped", "Name the key that differs between them in `dimensions`, under `readers` in regress.yaml"},
         {"vllm", "Pass `--metadata KEY=VALUE` to vLLM, or name the files latency_<test> and throughput_<test>"},
         {"pytorch-v3", "Put what differs between them in `benchmark.extra_info`"},
         {"pytest-benchmark", "Put what differs between them in `benchmark.extra_info`"},
         {"google-benchmark", "Pass `--benchmark_context=KEY=VALUE` to the benchmarks"},
         {"go", "Print a line such as `config: small` above each one's results"}}};
    const auto* found = std::ranges::find(ways, format == "markdown" ? "csv" : format,
                                          &std::pair<std::string_view, std::string_view>::first);
    return found == ways.end() ? "Give them different names, or compare each one's files on their own" : found->second;
}

Error refusal(const Comparison& row, const ComparisonReport& findings) {
    const auto cannot_judge = [&](std::string_view why) {
        return fmt::format("the gate cannot judge {}: {}", label(*row.key), why);
    };
    const auto rules = [&](std::string_view setting) {
        return "\n\n" + app::rules_to_settle(findings, row.obstacle, setting);
    };
    switch (row.obstacle) {
    case Obstacle::direction:
        return input_error(
            cannot_judge(fmt::format("it {}, and nothing says which way is better", row.move.worse ? "rose" : "fell")),
            "Say which in regress.yaml:" + rules("better: lower  # or higher"));
    case Obstacle::arguments:
        return input_error(cannot_judge(row.note),
                           "Run both sides alike. If the work is the same, say so in regress.yaml:" +
                               rules("repeats: true"));
    case Obstacle::namesake:
        return input_error(
            cannot_judge(row.note),
            "Measure the base as the new side was measured, or leave it out with `ignore` under `benchmarks`.");
    case Obstacle::unsettled:
        return input_error(cannot_judge(row.note),
                           "Add more runs of that commit to the history, or compare the two with `regress ab`.");
    case Obstacle::commits:
        return input_error("the new side holds several commits, so the gate cannot judge the newest",
                           "Give it the results of one commit.");
    default:
        return input_error(
            cannot_judge(row.note),
            fmt::format(
                "The rows may be different benchmarks. {}.\nIf they are repeats after all, say so in regress.yaml:{}",
                how_to_tell_apart(findings.format), rules("repeats: true")));
    }
}

/// A gate that has not failed may still be unable to pass.
void require_judged(const ComparisonReport& findings, const Gate& gate, bool needs_base) {
    const bool judges_moves = gate.verdicts.contains(Verdict::regressed) || gate.verdicts.contains(Verdict::improved) ||
                              gate.verdicts.contains(Verdict::inconclusive);
    for (const auto& row : findings.rows) {
        if (row.obstacle == Obstacle::pooled || (judges_moves && app::is_held_up(row))) {
            throw refusal(row, findings);
        }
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
