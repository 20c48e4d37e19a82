#include "analysis/detect.h"

#include "common.h"
#include "history_source.h"
#include "report/json.h"
#include "report/results.h"

namespace regress::cli {
namespace {

struct Options {
    Common common;
    HistorySource source;
};

Exit run(Options& options) {
    const auto settings = options.common.settings();
    const auto history = options.source.history();
    check_filters(settings, history);
    const auto findings = analysis::detect(history, settings, analysis::Detail::changes);
    options.common.print([&] { return report::changes_document(history, findings); },
                         [&] { return report::changes_json(history, findings); });
    return Exit::done;
}

} // namespace

void add_detect(const Command& program) {
    const auto command = program.subcommand(
        "detect", "Find every change point in a history, with hindsight.",
        "regress detect results/\nregress detect history.csv --filter resnet\nregress detect --db history.db");
    auto& options = command.runs(run);
    options.source.add_to(command);
    options.common.add_judging_to(command);
}

} // namespace regress::cli
