#include "bisect/ab.h"

#include "bisect/bisection.h"
#include "lab_flags.h"
#include "verdicts.h"

namespace regress::cli {
namespace {

struct Options : LabFlags {
    Verdicts verdicts;
};

Exit run(Options& options) {
    const auto settings = options.common.settings();
    const auto config = bisect::resolved(options.bisection(settings), 1);
    if (!config.recipe.keep_builds && !config.recipe.build.empty()) {
        console::warn("each switch between the two revisions builds again; pass --keep-builds if the build stays "
                      "inside its checkout");
    }
    const auto findings = interruptible([&] {
        bisect::Lab lab(config, options.place(config, "ab"));
        return bisect::compare_revisions(lab, settings, options.max_runs, 1 - *options.confidence);
    });
    return options.verdicts.deliver(findings, options.common);
}

} // namespace

void add_ab(const Command& program) {
    const auto command =
        program.subcommand("ab", "Build and measure two revisions until the answer is clear.",
                           "regress ab main HEAD --keep-builds --build make --run './bench > $REGRESS_OUTPUT'");
    auto& options = command.runs(run);
    options.confidence = 0.95;
    options.max_runs = 100;
    command.option("base", options.start, "The revision before");
    command.option("new", options.end, "The revision after");
    options.add_to(command);
    options.verdicts.add_to(command);
}

} // namespace regress::cli
