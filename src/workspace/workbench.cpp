#include "workspace/workbench.h"

#include "bisect/shared_builds.h"
#include "runner/cores.h"
#include "support/console.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::workspace {
namespace {

/// All that decides what a measurement means. Budgets, limits and confidence may change between attempts.
Labels fingerprint(const config::Bisection& config) {
    const auto& recipe = config.recipe;
    std::string others;
    for (const auto& [name, repository] : recipe.repositories) {
        others += fmt::format("{} {}..{} ", name, repository.start, repository.end);
    }
    for (const auto& dependency : recipe.dependencies) {
        others += dependency.first + " ";
    }
    for (const auto& [name, pin] : recipe.pins) {
        others += fmt::format("{} in {} ", name, pin.file);
    }
    std::string packages;
    for (const auto& [name, before, after] : config.packages) {
        packages += fmt::format("{} {}..{} ", name, before, after);
    }
    return {{"start", config.start},
            {"end", config.end},
            {"build", recipe.build},
            {"install", recipe.prebuilt.install},
            {"run", recipe.run},
            {"repositories", others},
            {"packages", packages},
            {"measure", text::join(recipe.measure_list(), ",")},
            {"duet", recipe.duet ? "yes" : ""},
            {"carry", carried_digest(recipe)},
            {"build_paths", text::join(recipe.build_paths, "\n")},
            {"artifacts", text::join(recipe.artifacts, "\n")},
            {"tests", text::join(config.tests, "\n")},
            {"runner", config::runner_names()[static_cast<std::size_t>(recipe.runner)]}};
}

void check_builds(Workbench& bench, const Sides& ends, const WorkOptions& options) {
    const auto& recipe = bench.config().recipe;
    // Artifacts may show that there is nothing to run, and lie within the checkout.
    if (!recipe.artifacts.empty() && !ends[0].prebuilt.has_value()) {
        for (const auto& end : ends) {
            if (bench.records().artifacts_of(end).empty()) {
                bench.prepare(end);
            }
        }
        return;
    }
    // In a farm, no two runs need be on one model of device.
    const bool can_tell = !options.only_profiles && recipe.runner != config::Runner::remote && ends[0] != ends[1];
    const bool builds = !recipe.build.empty() || ends[0].prebuilt.has_value();
    if (recipe.keep_builds && builds && can_tell && bisect::runs_follow_last_build(bench, ends)) {
        throw SharedBuilds{"a commit's results depend on which build came last"};
    }
}

} // namespace

Workbench::Workbench(config::Bisection config, const WorkFolder& folder, WorkOptions options)
    : config_(std::move(config)), folder_(folder), options_(std::move(options)),
      journal_(folder.journal(), fingerprint(config_)), runs_at_first_(records().runs.size()),
      executor_(config_.recipe.runner == config::Runner::slurm
                    ? runner::slurm_executor(config_.recipe.slurm, folder.path() / "slurm")
                    : runner::local_executor()),
      builder_(config_, folder, journal_, *executor_, !options_.only_profiles) {
    if (config_.recipe.measures.contains(config::Measure::instructions) && !options_.only_profiles) {
        counter_ = runner::available_counter();
    }
    if (config_.recipe.runner == config::Runner::local && !options_.only_profiles) {
        gpu_.emplace();
    }
}

void Workbench::measure(Round round) {
    journal_.begin(std::move(round));
    finish_round();
}

std::size_t Workbench::steps_done(std::size_t round, std::size_t task) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        records().runs, [&](const RunRecord& run) { return run.round == round && run.task == task; }));
}

void Workbench::finish_round() {
    if (records().rounds.empty()) {
        return;
    }
    const auto round = records().rounds.size() - 1;
    const auto& tasks = records().rounds[round].tasks;
    std::vector<std::size_t> open;
    std::set<Revision> revisions;
    for (std::size_t task = 0; task < tasks.size(); ++task) {
        if (steps_done(round, task) < tasks[task].size()) {
            open.push_back(task);
            revisions.insert(tasks[task].begin(), tasks[task].end());
        }
    }
    if (const auto& afresh = records().rounds[round].rebuild; afresh && !open.empty()) {
        if (std::ranges::count(records().builds, round, &BuildRecord::round) == 0 && round > 1) {
            discard_build(*afresh);
        }
        build({*afresh}, round);
    }
    if (config_.recipe.keep_builds) {
        build(revisions, round);
        // The round may have been planned for more workers.
        for (auto left = std::span(open); !left.empty();) {
            const auto some = runs_overlap() ? std::min(options_.jobs, left.size()) : left.size();
            run(round, left.first(some));
            left = left.subspan(some);
        }
        return;
    }
    // With one checkout, a task has one revision, unless it was planned for kept builds. Then it is passed over.
    for (const auto& task : open) {
        build({tasks[task].front()}, round);
        run(round, {&task, 1});
    }
}

void Workbench::prepare(const Revision& revision) {
    build({revision}, records().rounds.size());
}

void Workbench::build(const std::set<Revision>& revisions, std::size_t round) {
    const auto tests = round < records().rounds.size() ? records().rounds[round].tests : Selection{};
    for (const auto& revision : builder_.build(revisions, round)) {
        runner::Task warmup{fmt::format("warmup-{}-{}", round, name_of(revision))};
        while (warmup.steps.size() < config_.recipe.warmup && is_built(revision)) {
            warmup.steps.push_back(
                command_for(revision, fmt::format("warmup-{}-{}", round, warmup.steps.size()), {}, tests));
        }
        if (!warmup.steps.empty()) {
            executor_->execute({&warmup, 1}, runner::Overlap::never,
                               [&](std::size_t, std::size_t step, const runner::Finished&) {
                                   tidy(revision, warmup.steps[step].log);
                               });
        }
    }
}

void Workbench::tidy(const Revision& revision, const fs::path& log) {
    builder_.checkouts().tidy(revision, output_beside(log), options_.reading);
}

fs::path Workbench::tests_file(const Selection& tests) const {
    std::string names;
    // What the whole command uses takes all of its benchmarks.
    const bool needs_all = std::ranges::count(config_.tests, bisect::whole_command) > 0 &&
                           config_.recipe.measures.contains(config::Measure::peak_memory);
    for (const auto& test : tests.empty() && !needs_all ? config_.tests : tests) {
        names += text::printable(test) + "\n";
    }
    auto file = folder_.path() / (tests.empty() ? "tests.txt" : "logs/tests-" + text::digest(names) + ".txt");
    if (!fs::exists(file) || read_file(file) != names) {
        write_file(file, names);
    }
    return file;
}

runner::Command Workbench::command_for(const Revision& revision, const std::string& log_name, const Metering& metering,
                                       const Selection& tests) const {
    const auto log = folder_.log(revision, log_name);
    auto variables = builder_.checkouts().variables(revision);
    variables["REGRESS_OUTPUT"] = output_beside(log).string();
    variables["REGRESS_TESTS"] = tests_file(tests).string();
    // Where runs overlap, no daemon can be put down to one of them. Each meter of a duet ends its own.
    return {run_script(config_.recipe, log, metering),
            builder_.checkouts().source_of(revision),
            variables,
            log,
            config_.recipe.run_timeout,
            runner::Stop::on_interrupt,
            metering.core || runs_overlap() ? runner::Daemons::leave : runner::Daemons::end};
}

void Workbench::run(std::size_t round, std::span<const std::size_t> tasks) {
    const auto& planned = records().rounds[round];
    std::vector<runner::Task> ready;
    std::vector<std::size_t> numbers;
    // The runs that look for shared builds are made alone, which also shows what a duet would hide.
    const bool is_duet = config_.recipe.duet && !planned.rebuild;
    Metering metering{counter_, is_duet ? std::optional(runner::quiet_core(runner::allowed_cores())) : std::nullopt};
    for (const auto task : tasks) {
        if (!std::ranges::all_of(planned.tasks[task], [&](const Revision& revision) { return is_built(revision); })) {
            continue;
        }
        metering.layout = 1 + round * planned.tasks.size() + task;
        runner::Task one{fmt::format("run-{}-{}", round, task), {}, steps_done(round, task), is_duet};
        for (const auto& revision : planned.tasks[task]) {
            auto command =
                command_for(revision, fmt::format("{}-{}", one.name, one.steps.size()), metering, planned.tests);
            // A run that was cut short may have left half a file. A cluster's job may still be writing its own.
            if (config_.recipe.runner != config::Runner::slurm && one.steps.size() >= one.done) {
                fs::remove_all(output_beside(command.log));
            }
            one.steps.push_back(std::move(command));
        }
        ready.push_back(std::move(one));
        numbers.push_back(task);
    }
    const auto overlap = runs_overlap() ? runner::Overlap::allowed : runner::Overlap::never;
    // A duet and a count of instructions measure the processor alone.
    const auto watch_next_run = [&] {
        if (gpu_ && !config_.recipe.duet && !config_.recipe.only_counts()) {
            gpu_->begin();
        }
    };
    // Otherwise a file in a checkout may be that of a run which is still going.
    const bool is_serial = !runs_overlap() && config_.recipe.runner != config::Runner::slurm;
    const auto runs_before = records().runs.size();
    watch_next_run();
    executor_->execute(ready, overlap, [&](std::size_t task, std::size_t step, const runner::Finished& finished) {
        const auto& log = ready[task].steps[step].log;
        RunRecord record{round,        numbers[task],    planned.tasks[numbers[task]][step],
                         "",           finished.seconds, folder_.relative(log),
                         finished.node};
        // Each duet has a core's conditions to itself, as if it were a machine of its own.
        record.node = is_duet ? fmt::format("duet {}.{}", round, numbers[task]) : record.node;
        if (gpu_) {
            record.environment = gpu_->end();
        }
        try {
            for (const auto& warning : read_results(record, finished, log, metering, *this, options_.reading)) {
                warn_once(warning);
            }
        } catch (const Error&) {
            // The recipe has to change, and a journal of no results should not stand in the way of that.
            if (records().in_order().empty()) {
                folder_.discard_measurements();
            }
            throw;
        }
        for (const auto& daemon : finished.daemons) {
            warn_once(
                fmt::format("a run left '{}' running, which was ended so that it cannot disturb the next", daemon));
        }
        if (is_serial) {
            tidy(record.revision, log);
        }
        journal_.add(std::move(record));
        watch_next_run();
    });
    for (const auto& done : std::span(records().runs).subspan(is_serial ? records().runs.size() : runs_before)) {
        tidy(done.revision, folder_.path() / done.log);
    }
    if (gpu_) {
        std::ignore = gpu_->end();
    }
}

void Workbench::fail(const Revision& revision, std::string_view role) const {
    const auto failure = records().last_failure(revision);
    const auto log = folder_.path() / failure.log;
    const auto tail = failure.log.empty() ? "" : read_tail(log, log_lines_shown);
    auto hint = tail.empty() ? "Its log is " + log.string() + ", and is empty."
                             : fmt::format("The end of {}:\n{}", log.string(), tail);
    if (!failure.is_of_build && !records().in_order().empty() && !text::contains(failure.cause, "`measure")) {
        hint = std::string(text::trim(hint)) + "\nIf that is the change to look for, use `measure: failure`.";
    }
    throw outside_error(
        fmt::format("at {}, {}: {}", role, text::printable(bisect::short_name(revision)), failure.cause), hint);
}

void Workbench::warn_once(const std::string& warning) {
    if (std::ranges::find(warnings_, warning) == warnings_.end()) {
        console::warn(warnings_.emplace_back(warning));
    }
}

void work_in(const WorkOptions& options, config::Bisection config, const Sides& ends,
             const std::function<void(Workbench&)>& work, const std::function<bool(Workbench&)>& first) {
    const WorkFolder folder(options);
    for (;;) {
        const auto shared = folder.why_builds_are_shared();
        config.recipe.keep_builds &= shared.empty();
        try {
            Workbench bench(config, folder, options);
            if (!shared.empty()) {
                bench.warn_once(
                    shared +
                    ", so kept builds would all run the same code. One checkout is used instead; drop `keep_builds`");
            }
            bench.finish_round();
            if (first && first(bench)) {
                return;
            }
            check_builds(bench, ends, options);
            work(bench);
            return;
        } catch (const SharedBuilds& builds) {
            folder.discard_measurements();
            if (options.jobs > 1 || config.recipe.runs_in_pairs()) {
                throw input_error(
                    builds.cause + ", so kept builds would all run the same code",
                    "Make the build stay inside its checkout, or drop `keep_builds`, --jobs, --duet and Slurm.");
            }
            folder.give_up_kept_builds(builds.cause);
        }
    }
}

} // namespace regress::workspace
