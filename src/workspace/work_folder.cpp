#include "workspace/work_folder.h"

#include "bisect/shared_builds.h"
#include "support/console.h"
#include "workspace/ownership.h"
#include "workspace/profiling.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::workspace {
namespace {

constexpr std::size_t log_lines_shown = 15;

FileDescriptor take_folder(const WorkOptions& options) {
    auto lock = claim_folder(options.folder);
    if (options.restart || is_spent(options.folder)) {
        clear_folder(options.folder);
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
            {"measure", text::join(recipe.measure_list(), ",")},
            {"duet", recipe.duet ? "yes" : ""},
            {"carry", carried_digest(recipe)},
            {"artifacts", text::join(recipe.artifacts, "\n")},
            {"tests", text::join(config.tests, "\n")},
            {"runner", recipe.use_slurm ? "slurm" : "local"}};
}

config::Bisection as_last_time(config::Bisection config, const fs::path& folder) {
    config.recipe.keep_builds &= !fs::exists(folder / shared_builds_file);
    return config;
}

} // namespace

WorkFolder::WorkFolder(config::Bisection config, const WorkOptions& options)
    : options_(options), lock_(take_folder(options)), config_(as_last_time(std::move(config), options.folder)),
      journal_(options.folder / "journal.jsonl", fingerprint(config_)),
      checkouts_(config_.recipe, options.folder / "checkouts"),
      executor_(config_.recipe.use_slurm ? runner::slurm_executor(config_.recipe.slurm, options.folder / "slurm")
                                         : runner::local_executor()) {
    std::string names;
    for (const auto& test : config_.tests) {
        names += text::printable(test) + "\n";
    }
    write_file(options.folder / "tests.txt", names);
    if (config_.recipe.measures.contains(config::Measure::instructions) && !options.only_profiles) {
        counter_ = runner::available_counter();
    }
    if (!records().rounds.empty()) {
        carry_out(records().rounds.size() - 1);
    }
    check_kept_builds();
}

void WorkFolder::measure(Round round) {
    journal_.begin(std::move(round));
    carry_out(records().rounds.size() - 1);
}

std::size_t WorkFolder::steps_done(std::size_t round, std::size_t task) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        records().runs, [&](const RunRecord& run) { return run.round == round && run.task == task; }));
}

void WorkFolder::carry_out(std::size_t round) {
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
            checkouts_.remove(*afresh);
        }
        // The first build may well install what all commits need.
        const auto before = round == 1 ? std::optional(bisect::install_times()) : std::nullopt;
        build({*afresh}, round);
        installed_ = before ? bisect::installed_since(*before) : installed_;
    }
    if (config_.recipe.keep_builds) {
        build(revisions, round);
        run(round, open);
        return;
    }
    // With one checkout, a task has one revision, unless it was planned for kept builds. Then it is passed over.
    for (const auto& task : open) {
        build({tasks[task].front()}, round);
        run(round, {&task, 1});
    }
}

void WorkFolder::build(const std::set<Revision>& revisions, std::size_t round) {
    std::vector<runner::Task> tasks;
    std::vector<Revision> building;
    for (const auto& revision : revisions) {
        const auto name = fmt::format("build-{}", round);
        const auto log = fs::path("logs") / name_of(revision) / (name + ".log");
        const auto tried = std::ranges::find(records().builds, log.string(), &BuildRecord::log);
        if (checkouts_.is_built(revision) || (tried != records().builds.end() && !tried->failure.empty())) {
            continue;
        }
        checkouts_.prepare(revision);
        fs::create_directories((options_.folder / log).parent_path());
        if (config_.recipe.build.empty() && config_.recipe.artifacts.empty()) {
            checkouts_.mark_built(revision);
            warm_up(revision, round);
            continue;
        }
        tasks.push_back({name + "-" + name_of(revision),
                         {{config_.recipe.build, checkouts_.source_of(revision), checkouts_.variables(revision),
                           options_.folder / log, config_.recipe.build_timeout}}});
        building.push_back(revision);
    }
    if (!tasks.empty()) {
        executor_->execute(tasks, runner::Overlap::allowed,
                           [&](std::size_t task, std::size_t /*step*/, const runner::Finished& finished) {
                               const bool ok = finished.ending == runner::Ending::ok;
                               record_build({building[task], ok ? "" : "the build " + finished.cause, finished.seconds,
                                             tasks[task].steps[0].log.lexically_relative(options_.folder).string(),
                                             round});
                           });
    }
    for (const auto& revision : building) {
        warm_up(revision, round);
    }
    checkouts_.trim(revisions);
}

void WorkFolder::record_build(BuildRecord record) {
    try {
        record.artifacts = record.failure.empty() ? checkouts_.artifacts_of(record.revision) : "";
    } catch (const Error& error) {
        record.failure = error.what();
    }
    journal_.add(record);
    if (record.failure.empty()) {
        checkouts_.mark_built(record.revision);
    }
}

runner::Command WorkFolder::command_for(const Revision& revision, const fs::path& log, const Metering& metering) const {
    auto variables = checkouts_.variables(revision);
    variables["REGRESS_OUTPUT"] = output_beside(log).string();
    variables["REGRESS_TESTS"] = (options_.folder / "tests.txt").string();
    // The two sides of a duet overlap, so each one's meter ends its daemons.
    return {run_script(config_.recipe, log, metering),
            checkouts_.source_of(revision),
            variables,
            log,
            config_.recipe.run_timeout,
            runner::Stop::on_interrupt,
            metering.core ? runner::Daemons::leave : runner::Daemons::end};
}

void WorkFolder::warm_up(const Revision& revision, std::size_t round) {
    runner::Task task{fmt::format("warmup-{}-{}", round, name_of(revision))};
    while (task.steps.size() < config_.recipe.warmup && checkouts_.is_built(revision)) {
        task.steps.push_back(command_for(revision,
                                         options_.folder / "logs" / name_of(revision) /
                                             fmt::format("warmup-{}-{}.log", round, task.steps.size()),
                                         {}));
    }
    if (!task.steps.empty()) {
        executor_->execute({&task, 1}, runner::Overlap::never,
                           [](std::size_t, std::size_t, const runner::Finished&) {});
    }
}

fs::path WorkFolder::profile(const Revision& revision) {
    const auto script = profile_script(config_.recipe);
    build({revision}, records().rounds.size());
    require(revision, "the revision to profile");
    const auto folder = options_.folder / "logs" / name_of(revision);
    auto command = command_for(revision, folder / "profile.log", {});
    auto output = folder / "profile";
    fs::remove_all(output);
    fs::remove(folder / "profile.log.status");
    command.script = script;
    command.environment["REGRESS_PROFILE"] = output.string();
    command.timeout = 0; // a profiler may be fifty times slower
    const runner::Task task{"profile-" + name_of(revision), {command}};
    executor_->execute({&task, 1}, runner::Overlap::never,
                       [&](std::size_t, std::size_t, const runner::Finished& finished) {
                           if (finished.ending != runner::Ending::ok || !fs::exists(output)) {
                               throw outside_error(fmt::format("at {}: the profiler {}", name_of(revision),
                                                               finished.ending == runner::Ending::ok
                                                                   ? "wrote nothing to $REGRESS_OUTPUT"
                                                                   : finished.cause),
                                                   read_tail(command.log, log_lines_shown));
                           }
                       });
    return output;
}

void WorkFolder::run(std::size_t round, std::span<const std::size_t> tasks) {
    const auto& planned = records().rounds[round].tasks;
    std::vector<runner::Task> ready;
    std::vector<std::size_t> numbers;
    // The runs that look for shared builds are made alone, which also shows what a duet would hide.
    const bool is_duet = config_.recipe.duet && !records().rounds[round].rebuild;
    Metering metering{counter_, is_duet ? std::optional(runner::quiet_core()) : std::nullopt};
    for (const auto task : tasks) {
        if (!std::ranges::all_of(planned[task],
                                 [&](const Revision& revision) { return checkouts_.is_built(revision); })) {
            continue;
        }
        metering.layout = 1 + round * planned.size() + task;
        runner::Task one{fmt::format("run-{}-{}", round, task), {}, steps_done(round, task), is_duet};
        for (const auto& revision : planned[task]) {
            const auto log =
                options_.folder / "logs" / name_of(revision) / fmt::format("{}-{}.log", one.name, one.steps.size());
            // A run that was cut short may have left half a file. A cluster's job may still be writing its own.
            if (!config_.recipe.use_slurm && one.steps.size() >= one.done) {
                fs::remove_all(output_beside(log));
            }
            one.steps.push_back(command_for(revision, log, metering));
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
            // Each duet has a core's conditions to itself, as if it were a machine of its own.
            record.node = is_duet ? fmt::format("duet {}.{}", round, numbers[task]) : record.node;
            for (const auto& warning : read_results(record, finished, log, metering, *this, options_.reading)) {
                warn_once(warning);
            }
            for (const auto& daemon : finished.daemons) {
                warn_once(
                    fmt::format("a run left '{}' running, which was ended so that it cannot disturb the next", daemon));
            }
            journal_.add(std::move(record));
        });
}

void WorkFolder::require(const Revision& revision, std::string_view role) const {
    if (const auto failure = records().failure_of(revision)) {
        const auto log = options_.folder / failure->log;
        const auto tail = read_tail(log, log_lines_shown);
        throw outside_error(fmt::format("at {}, {}: {}", role, revision.at("").substr(0, 12), failure->cause),
                            tail.empty() ? "" : fmt::format("The end of {}:\n{}", log.string(), tail));
    }
}

void WorkFolder::warn_once(const std::string& warning) {
    if (std::ranges::find(warnings_, warning) == warnings_.end()) {
        console::warn(warnings_.emplace_back(warning));
    }
}

void WorkFolder::build_ends() {
    const auto ends = ends_of(config_);
    for (const auto& end : ends) {
        if (records().artifacts_of(end).empty()) {
            const auto before = bisect::install_times();
            build({end}, records().rounds.size());
            installed_ = end == ends[1] ? bisect::installed_since(before) : std::nullopt;
        }
    }
}

void WorkFolder::check_kept_builds() {
    const auto ends = ends_of(config_);
    const auto& recipe = config_.recipe;
    // Artifacts may show that there is nothing to run, and lie within the checkout.
    const bool probes = recipe.artifacts.empty() && !options_.only_profiles;
    if (!recipe.artifacts.empty()) {
        build_ends();
    }
    if (recipe.keep_builds && !recipe.build.empty() && ends[0] != ends[1]) {
        const bool follows = probes && runs_follow_last_build(*this);
        if (installed_ || follows) {
            give_up_kept_builds(installed_ ? "the build installs " + installed_->string() + ", outside its checkout"
                                           : "a commit's results depend on which build came last");
        }
    }
    if (fs::exists(options_.folder / shared_builds_file)) {
        warn_once(read_file(options_.folder / shared_builds_file) +
                  ", so kept builds would all run the same code. One checkout is used instead; drop `keep_builds`");
    }
}

void WorkFolder::give_up_kept_builds(const std::string& cause) {
    const auto journal = options_.folder / "journal.jsonl";
    // These runs measured the wrong code. They are set aside first, so that no crash leaves them in use.
    fs::rename(journal, options_.folder / "discarded-journal.jsonl");
    if (options_.jobs > 1 || config_.recipe.runs_in_pairs()) {
        throw input_error(cause + ", so kept builds would all run the same code",
                          "Make the build stay inside its checkout, or drop `keep_builds`, --jobs, --duet and Slurm.");
    }
    fs::remove_all(options_.folder / "checkouts");
    write_file(options_.folder / shared_builds_file, cause);
    config_.recipe.keep_builds = false;
    journal_ = Journal(journal, fingerprint(config_));
    checkouts_ = Checkouts(config_.recipe, options_.folder / "checkouts");
}

} // namespace regress::workspace
