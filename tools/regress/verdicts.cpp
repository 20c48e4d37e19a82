#include "verdicts.h"

#include "app/actions.h"
#include "app/findings.h"
#include "model/names.h"
#include "report/json.h"
#include "report/page.h"
#include "report/results.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::cli {
void Verdicts::add_to(const Command& command) {
    command.choices("--fail-on", fail_on, {"regressed", "failed", "improved", "inconclusive", "removed", "added"},
                    "Exit 1 on these verdicts, such as regressed or regressed,failed");
    command.flag("--all", all, "List unchanged benchmarks too, however many");
    command.option("--html", html, "Also write a page to this file");
    command.option("--save", save, "Also write a file for `regress publish`");
}

Exit Verdicts::deliver(const ComparisonReport& findings, const Common& common) const {
    const bool is_unfixed =
        findings.fix && findings.fix->mending < Mending::unclear && std::ranges::count(fail_on, "regressed") > 0;
    const bool fails = is_unfixed || std::ranges::any_of(findings.rows, [&](const Comparison& row) {
                           return std::ranges::find(fail_on, name(row.verdict)) != fail_on.end();
                       });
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
    if (!fail_on.empty() && !fails &&
        std::ranges::none_of(findings.rows, [](const Comparison& row) { return row.base && row.next; })) {
        if (findings.is_paused) {
            throw outside_error("the time passed before both sides had run, so the gate has nothing to judge");
        }
        throw input_error("the two sides have no benchmark in common, so the gate has nothing to judge",
                          "Check the names, and any --filter or `ignore`.");
    }
    return fails ? Exit::gate_failed : Exit::done;
}

} // namespace regress::cli
