#include "app/init.h"
#include "common.h"
#include "support/console.h"
#include "support/text.h"

#include <algorithm>

namespace regress::cli {
namespace {

struct Options : app::InitRequest {
    std::string measure;
};

Exit run(Options& options) {
    if (const auto& names = config::measure_names(); !options.measure.empty()) {
        options.recipe.measures = {
            static_cast<config::Measure>(std::ranges::find(names, options.measure) - names.begin())};
        options.is_measure_given = true;
    }
    for (const auto& line : app::init(options)) {
        console::print_text(text::printable(line) + "\n");
    }
    return Exit::done;
}

} // namespace

void add_init(const Command& program) {
    const auto command = program.subcommand(
        "init",
        "Try a project's benchmarks, and write its regress.yaml and GitHub workflows. Nothing of yours is overwritten.",
        "regress init\nregress init --build make --run ./bench --action my-org/regress@v0.1.0");
    auto& options = command.runs(run);
    command.option("folder", options.folder, "The project's folder");
    command.option("--build", options.recipe.build, "The command that builds a checkout");
    command.option("--run", options.recipe.run, "The command to measure; it may write results to $REGRESS_OUTPUT");
    command.choice("--measure", options.measure, config::measure_names(),
                   "What a run gives; chosen from the trial by default");
    command.option("--install", options.install, "A command that installs what the benchmarks need on a runner");
    command.option("--action", options.action, "Where the workflows get regress, as OWNER/regress@REF");
    command.option("--start-label", options.start_label,
                   "For a dear gate: measure only the pull requests that have this label");
    command.flag("--no-trial", options.no_trial, "Do not build or run anything");
}

} // namespace regress::cli
