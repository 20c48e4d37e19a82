#include "verdicts.h"

#include "app/actions.h"
#include "app/findings.h"
#include "app/gating.h"
#include "model/names.h"
#include "report/comparison.h"
#include "report/gate.h"
#include "report/json.h"
#include "report/page.h"
#include "support/console.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::cli {

Gate Verdicts::gate() const {
    Gate gate;
    for (const auto verdict : {Verdict::regressed, Verdict::failed, Verdict::improved, Verdict::inconclusive,
                               Verdict::removed, Verdict::added}) {
        if (std::ranges::find(fail_on, name(verdict)) != fail_on.end()) {
            gate.verdicts.insert(verdict);
        }
    }
    gate.accepts = gate.exists() && (accept || app::has_accepting_label());
    return gate;
}

void Verdicts::add_to(const Command& command) {
    command.choices(
        "--fail-on", fail_on, {"regressed", "failed", "improved", "inconclusive", "removed", "added"},
        "Be a gate: exit 1 on these verdicts, such as regressed, and on any new failure; 2 if it cannot judge");
    command.flag("--accept", accept,
                 "Let the gate pass what is slower or gone, as a pull request's label regress:accepted does");
    command.flag("--all", all, "List unchanged benchmarks too, however many");
    command.option("--html", html, "Also write a page to this file");
    command.option("--save", save, "Also write a file for `regress publish`");
}

Exit Verdicts::deliver(const ComparisonReport& findings, const Gate& gate, const Common& common) const {
    app::warn_if_filtered_away({.filters = common.filters}, findings.rows.empty() && !findings.is_untouched);
    auto document = report::comparison_document(findings, gate, all ? report::Rows::all : report::Rows::notable);
    if (!html.empty()) {
        write_file(html, report::comparison_page(findings, gate));
    }
    if (!save.empty()) {
        write_file(save, report::comparison_json(findings, gate, report::Purpose::publish));
    }
    common.print([&] { return document; },
                 [&] { return report::comparison_json(findings, gate, report::Purpose::print); });
    app::tell_actions(findings, gate, document);
    const auto answer = gate.answer(findings);
    if (answer == Answer::cannot_judge) {
        const auto [cause, remedy, rules] = report::impasse_of(findings, gate);
        throw Error(findings.is_paused && gate.has_nothing_to_judge(findings) ? Exit::outside_failure : Exit::bad_input,
                    cause, rules.empty() ? remedy : remedy + "\n\n" + rules);
    }
    const auto failing =
        static_cast<std::size_t>(std::ranges::count(findings.rows, Verdict::failed, &Comparison::verdict));
    if (gate.exists() && answer == Answer::passed && failing > 0) {
        console::warn(fmt::format("the gate passes, but could not judge {} that failed on both sides",
                                  text::count(failing, "result")));
    }
    return answer == Answer::failed ? Exit::gate_failed : Exit::done;
}

} // namespace regress::cli
