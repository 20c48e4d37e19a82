#include "bisect/lab.h"

#include "bisect/run_results.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::bisect {
namespace {

constexpr std::size_t log_lines_shown = 15;
constexpr std::ptrdiff_t failed_runs_to_give_up = 2;

FileDescriptor take_folder(const LabOptions& options) {
    auto lock = try_lock(options.folder / "lock");
    if (lock.get() < 0) {
        throw input_error(fmt::format("{}: is in use by another bisection", options.folder.string()),
                          "Wait for it, or choose another --work-dir.");
    }
    // Only a folder with a journal is known to be this program's, and safe to clear.
    if (options.restart && fs::exists(options.folder / "journal.jsonl")) {
        for (const char* own : {"checkouts", "logs", "slurm", "journal.jsonl"}) {
            fs::remove_all(options.folder / own);
        }
    }
    return lock;
}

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
    return {{"start", config.start},
            {"end", config.end},
            {"build", recipe.build},
            {"run", recipe.run},
            {"repositories", others},
            {"measure", config::measure_names()[static_cast<std::size_t>(recipe.measure)]},
            {"tests", text::join(config.tests, "\n")},
            {"runner", recipe.use_slurm ? "slurm" : "local"}};
}

fs::path output_beside(const fs::path& log) {
    return fs::path(log).replace_extension(".json");
}

} // namespace

Lab::Lab(config::Bisection config, const LabOptions& options)
    : config_(std::move(config)), options_(options), lock_(take_folder(options)),
      journal_(options.folder / "journal.jsonl", fingerprint(config_)),
      workspace_(config_.recipe, options.folder / "checkouts"),
      executor_(config_.recipe.use_slurm ? runner::slurm_executor(config_.recipe.slurm, options.folder / "slurm")
                                         : runner::local_executor()) {
    std::string names;
    for (const auto& test : config_.tests) {
        names += text::printable(test) + "\n";
    }
    write_file(options.folder / "tests.txt", names);
    if (!journal_.rounds().empty()) {
        carry_out(journal_.rounds().size() - 1);
    }
}

void Lab::measure(Round round) {
    journal_.begin(std::move(round));
    carry_out(journal_.rounds().size() - 1);
}

std::size_t Lab::steps_done(std::size_t round, std::size_t task) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        journal_.runs(), [&](const RunRecord& run) { return run.round == round && run.task == task; }));
}

void Lab::carry_out(std::size_t round) {
    const auto& tasks = journal_.rounds()[round];
    std::vector<std::size_t> open;
    std::set<Revision> revisions;
    for (std::size_t task = 0; task < tasks.size(); ++task) {
        if (steps_done(round, task) < tasks[task].size()) {
            open.push_back(task);
            revisions.insert(tasks[task].begin(), tasks[task].end());
        }
    }
    if (config_.recipe.keep_builds) {
        build(revisions, round);
        run(round, open);
        return;
    }
    // With one checkout, a task has one revision.
    for (const auto& task : open) {
        build({tasks[task].front()}, round);
        run(round, {&task, 1});
    }
}

void Lab::build(const std::set<Revision>& revisions, std::size_t round) {
    std::vector<runner::Task> tasks;
    std::vector<Revision> building;
    for (const auto& revision : revisions) {
        const auto name = fmt::format("build-{}", round);
        const auto log = fs::path("logs") / name_of(revision) / (name + ".log");
        const auto tried = std::ranges::find(journal_.builds(), log.string(), &BuildRecord::log);
        if (workspace_.is_built(revision) || (tried != journal_.builds().end() && !tried->failure.empty())) {
            continue;
        }
        workspace_.prepare(revision);
        fs::create_directories((options_.folder / log).parent_path());
        if (config_.recipe.build.empty()) {
            workspace_.mark_built(revision);
            continue;
        }
        tasks.push_back({name + "-" + name_of(revision),
                         {{config_.recipe.build, workspace_.source_of(revision), workspace_.variables(revision),
                           options_.folder / log, config_.recipe.build_timeout}}});
        building.push_back(revision);
    }
    if (!tasks.empty()) {
        executor_->execute(
            tasks, runner::Overlap::allowed,
            [&](std::size_t task, std::size_t /*step*/, const runner::Finished& finished) {
                const bool ok = finished.ending == runner::Ending::ok;
                journal_.add(BuildRecord{building[task], ok ? "" : "the build " + finished.cause, finished.seconds,
                                         tasks[task].steps[0].log.lexically_relative(options_.folder).string()});
                if (ok) {
                    workspace_.mark_built(building[task]);
                }
            });
    }
    workspace_.trim(revisions);
}

void Lab::run(std::size_t round, std::span<const std::size_t> tasks) {
    const auto& planned = journal_.rounds()[round];
    std::vector<runner::Task> ready;
    std::vector<std::size_t> numbers;
    for (const auto task : tasks) {
        if (!std::ranges::all_of(planned[task],
                                 [&](const Revision& revision) { return workspace_.is_built(revision); })) {
            continue;
        }
        runner::Task one{fmt::format("run-{}-{}", round, task), {}, steps_done(round, task)};
        for (const auto& revision : planned[task]) {
            const auto log =
                options_.folder / "logs" / name_of(revision) / fmt::format("{}-{}.log", one.name, one.steps.size());
            auto variables = workspace_.variables(revision);
            variables["REGRESS_OUTPUT"] = output_beside(log).string();
            variables["REGRESS_TESTS"] = (options_.folder / "tests.txt").string();
            // A run that was cut short may have left half a file. A cluster's job may still be writing its own.
            if (!config_.recipe.use_slurm && one.steps.size() >= one.done) {
                fs::remove_all(output_beside(log));
            }
            one.steps.push_back(
                {config_.recipe.run, workspace_.source_of(revision), variables, log, config_.recipe.run_timeout});
        }
        ready.push_back(std::move(one));
        numbers.push_back(task);
    }
    executor_->execute(
        ready, runner::Overlap::never, [&](std::size_t task, std::size_t step, const runner::Finished& finished) {
            const auto& log = ready[task].steps[step].log;
            RunRecord record{round,        numbers[task],    planned[numbers[task]][step],
                             "",           finished.seconds, log.lexically_relative(options_.folder).string(),
                             finished.node};
            read_results(record, finished, output_beside(log), *this);
            journal_.add(std::move(record));
        });
}

std::optional<Lab::Failure> Lab::failure_of(const Revision& revision) const {
    std::optional<Failure> failure;
    for (const auto& build : journal_.builds()) {
        if (build.revision == revision) {
            failure = build.failure.empty() ? std::nullopt
                                            : std::optional<Failure>({build.failure, options_.folder / build.log});
        }
    }
    // A commit that worked before is given more chances.
    std::ptrdiff_t in_a_row = 0;
    std::ptrdiff_t allowed = failed_runs_to_give_up;
    const RunRecord* last = nullptr;
    for (const auto& run : journal_.runs()) {
        if (run.revision == revision) {
            in_a_row = run.failure.empty() ? 0 : in_a_row + 1;
            allowed = run.failure.empty() ? 3 * failed_runs_to_give_up : allowed;
            last = &run;
        }
    }
    return !failure && in_a_row >= allowed ? Failure{last->failure, options_.folder / last->log} : failure;
}

void Lab::require(const Revision& revision, std::string_view role) const {
    if (const auto failure = failure_of(revision)) {
        const auto tail = read_tail(failure->log, log_lines_shown);
        throw outside_error(fmt::format("at {}, {}: {}", role, revision.at("").substr(0, 12), failure->cause),
                            tail.empty() ? "" : fmt::format("The end of {}:\n{}", failure->log.string(), tail));
    }
}

Lab::Times Lab::times() const {
    const auto sum = [](const auto& records) {
        double seconds = 0;
        for (const auto& record : records) {
            seconds += record.seconds;
        }
        return seconds;
    };
    const auto mean = [&](const auto& records) {
        return records.empty() ? 0 : sum(records) / static_cast<double>(records.size());
    };
    return {mean(journal_.builds()), mean(journal_.runs()), sum(journal_.builds()) + sum(journal_.runs())};
}

} // namespace regress::bisect
