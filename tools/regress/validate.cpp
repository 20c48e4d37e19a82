#include "app/findings.h"
#include "common.h"
#include "verdicts.h"

namespace regress::cli {
namespace {

struct Options {
    Common common;
    Verdicts verdicts;
    std::string ring = "/tmp/ts_artifacts";
    std::string report = "/tmp/ts_benchmark";
    std::optional<double> deviation;
    bool update = false;
};

Exit run(Options& options) {
    const auto validation =
        app::validate(options.ring, options.report, options.deviation, options.update, options.common.settings());
    options.verdicts.fail_on.emplace_back("regressed");
    auto gate = options.verdicts.gate();
    gate.needs_base = validation.has_history;
    return options.verdicts.deliver(validation.report, gate, options.common);
}

} // namespace

void add_validate(const Command& program) {
    const auto command = program.subcommand(
        "validate", "Gate TorchServe's report against its rolling window; exit 1 on a regression or a new failure.",
        "regress validate --input-artifacts-dir /tmp/ts_artifacts --update\nregress validate --deviation 0.3");
    auto& options = command.runs(run);
    command.option("--input-artifacts-dir", options.ring, "The ring of earlier nights");
    command.option("--input-report-dir", options.report, "Tonight's report");
    command.option("--deviation", options.deviation,
                   "The fixed rule: fail if worse than the mean by this share. By default, by each metric's noise", 0,
                   1e6, Suffix::share);
    command.flag("--update", options.update, "Add tonight to the ring");
    options.verdicts.add_to(command);
    options.common.add_judging_to(command);
}

} // namespace regress::cli
