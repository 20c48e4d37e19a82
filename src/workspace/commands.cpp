#include "workspace/commands.h"

#include "support/quantile.h"
#include "workspace/workbench.h"

#include <fmt/format.h>

namespace regress::workspace {

Commands::Commands(config::Bisection config, ingest::Options reading)
    : config_(std::move(config)), reading_(std::move(reading)) {
    // A busy moment must not take time off the commands, so it goes by the faster of these.
    constexpr std::size_t empty_runs = 21;
    const auto log = logs_.path() / "unmeasured.log";
    std::vector<double> seconds(empty_runs);
    std::ranges::generate(seconds, [&] { return runner::run_process({"", fs::current_path(), {}, log}).seconds; });
    start_up_ = quantile(std::move(seconds), 0.25);
    if (config_.recipe.measures.contains(config::Measure::instructions)) {
        metering_.counter = runner::available_counter();
    }
    for (std::size_t i = 0; i < config_.recipe.warmup * config_.values.size(); ++i) {
        std::ignore = run(config_.values[i % config_.values.size()], log);
    }
}

runner::Finished Commands::run(const std::string& command, const fs::path& log) const {
    auto recipe = config_.recipe;
    recipe.run = command;
    return runner::run_process({run_script(recipe, log, metering_),
                                fs::current_path(),
                                {{"REGRESS_OUTPUT", output_beside(log).string()}},
                                log,
                                recipe.run_timeout});
}

void Commands::measure(Round round) {
    // A wall time is never quite 0.
    constexpr double least_seconds = 1e-5;
    const auto number = records_.rounds.size();
    round.tests.clear();
    const auto& tasks = records_.rounds.emplace_back(std::move(round)).tasks;
    for (std::size_t task = 0; task < tasks.size(); ++task) {
        for (const auto& revision : tasks[task]) {
            const auto log = fmt::format("run-{}.log", records_.runs.size());
            auto finished = run(revision.value.value_or(""), logs_.path() / log);
            RunRecord record{number, task, revision, "", finished.seconds, log};
            finished.seconds = std::max(least_seconds, finished.seconds - start_up_);
            std::ignore = read_results(record, finished, logs_.path() / log, metering_, *this, reading_);
            records_.runs.push_back(std::move(record));
        }
    }
}

void Commands::fail(const Revision& revision, std::string_view /*role*/) const {
    const auto failure = records_.last_failure(revision);
    throw outside_error(fmt::format("'{}': {}", revision.value.value_or(""), failure.cause),
                        read_tail(logs_.path() / failure.log, log_lines_shown));
}

} // namespace regress::workspace
