#include "analysis/validate.h"

#include "common.h"
#include "ingest/runs.h"
#include "reading.h"
#include "store/ring.h"
#include "support/console.h"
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

Run load_night(const fs::path& folder) {
    return ingest::merge(accept(ingest::load_files(folder, {})));
}

Exit run(Options& options) {
    const auto settings = options.common.settings();
    auto tonight = load_night(options.report);
    std::vector<Run> window;
    for (const auto& night : store::ring_nights(options.ring)) {
        try {
            window.push_back(load_night(night));
        } catch (const Error& error) {
            console::warn(std::string(error.what()) + "; going on without that night");
        }
    }
    const bool first_night = window.empty();
    auto findings = analysis::validate(std::move(window), std::move(tonight), settings, options.deviation);
    findings.base = options.ring;
    findings.next = options.report;
    if (first_night) {
        findings.notes = {"No history yet: there is no earlier night to judge tonight against."};
    }
    if (options.verdicts.fail_on.empty() && !first_night) {
        options.verdicts.fail_on = {"regressed"};
    }
    if (options.update) {
        store::add_to_ring(options.ring, options.report);
    }
    return options.verdicts.deliver(findings, options.common);
}

} // namespace

void add_validate(const Command& program) {
    const auto command = program.subcommand(
        "validate", "Gate TorchServe's report against its rolling window; exit 1 on a regression.",
        "regress validate --input-artifacts-dir /tmp/ts_artifacts --update\nregress validate --deviation 0.3");
    auto& options = command.runs(run);
    command.option("--input-artifacts-dir", options.ring, "The ring of earlier nights");
    command.option("--input-report-dir", options.report, "Tonight's report");
    command.option("--deviation", options.deviation,
                   "The fixed rule: fail if worse than the mean by this share. By default, by each metric's noise", 0,
                   1e6);
    command.flag("--update", options.update, "Add tonight to the ring");
    options.verdicts.add_to(command);
    options.common.add_judging_to(command);
}

} // namespace regress::cli
