#include "app/process.h"
#include "common.h"

namespace regress::cli {
namespace {

struct Options {
    std::string script, out, counter, profile;
    std::optional<double> core;
    std::size_t layout = 0;
    bool counts_only = false;
};

Exit run(Options& options) {
    const auto core = options.core ? std::optional(static_cast<std::size_t>(*options.core)) : std::nullopt;
    return app::meter({options.script, options.out, core, options.layout, {}, options.counts_only, options.profile},
                      options.counter);
}

} // namespace

void add_meter(const Command& program) {
    const auto command =
        program.subcommand("meter", "Measure one command. `bisect`, `ab` and `run` call this; its flags may change.",
                           "regress meter --out usage.txt -- ./bench");
    auto& options = command.runs(run);
    command.option("script", options.script, "A shell command", Need::required);
    command.option("--out", options.out, "Where to write what it used", Need::required);
    command.option("--core", options.core, "The core to pin it to", 0, 1023);
    command.option("--layout", options.layout, "Commands with the same number get the same addresses", 0);
    command.choice("--counter", options.counter, {"hardware", "valgrind"}, "How to count instructions");
    command.option("--profile", options.profile, "With Valgrind, a folder in which to keep the counts for each stack");
    command.flag("--counts-only", options.counts_only, "With Valgrind, run it only once");
}

} // namespace regress::cli
