#include "app/findings.h"
#include "common.h"
#include "reading.h"
#include "report/json.h"
#include "report/results.h"

#include <algorithm>

namespace regress::cli {
namespace {

struct Options {
    Common common;
    Reading reading;
    std::vector<std::string> paths;
};

Exit run(Options& options) {
    const auto settings = options.common.settings();
    const auto runs = app::show(std::vector<fs::path>(options.paths.begin(), options.paths.end()),
                                options.reading.options_for_tonight(settings), settings);
    options.common.print([&] { return report::runs_document(runs); }, [&] { return report::runs_json(runs); });
    return Exit::done;
}

} // namespace

void add_show(const Command& program) {
    const auto command = program.subcommand("show", "Print what was read from result files or folders.",
                                            "regress show results.json\ngo test -bench . | regress show -");
    auto& options = command.runs(run);
    command.option("paths", options.paths, "Result files, folders or archives; - is standard input", Need::required);
    options.common.add_to(command);
    options.common.add_filter_to(command);
    options.reading.add_to(command);
}

} // namespace regress::cli
