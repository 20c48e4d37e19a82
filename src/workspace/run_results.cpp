#include "workspace/run_results.h"

#include "config/settings.h"
#include "ingest/load.h"
#include "ingest/logs.h"
#include "ingest/read_bytes.h"
#include "ingest/runs.h"
#include "model/condense.h"
#include "model/conditions.h"
#include "model/environment.h"
#include "model/means.h"
#include "model/settle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::workspace {
namespace {

using config::Measure;

bool is_wanted(const config::Bisection& config, const SeriesKey& key) {
    return config.tests.empty() ||
           std::ranges::any_of(config.tests, [&](const std::string& test) { return config::fits(test, key); });
}

fs::path usage_beside(const fs::path& log) {
    return fs::path(log).replace_extension(".usage");
}

/// A figure alone in the file, with a unit if it likes.
std::optional<Measurement> bare_number(const fs::path& output) {
    constexpr std::size_t longest = 64;
    auto content = fs::is_regular_file(output) && fs::file_size(output) < longest ? read_file(output) : "";
    const auto [digits, spelling] = split_quantity(text::trim(content));
    const auto number = parse_plain_number(digits);
    if (!number || !(std::abs(*number) < 1e30) || text::words(content).size() > 2 ||
        spelling.find_first_of(",;\n") != std::string_view::npos) {
        return std::nullopt;
    }
    const auto unit = parse_unit(spelling);
    Run run{{}, {ingest::measured({bisect::whole_command, metric_for(unit), unit}, number)}};
    ingest::complete(run, false);
    return run.measurements[0];
}

/// A harness that crashes has often written some of its results. What it wrote in other runs has then failed.
void add_cut_off(RunRecord& record, const Run& run, const Records& records) {
    if (record.results.empty() || !records.is_whole(record)) {
        return;
    }
    std::unordered_set<Key> seen;
    std::ranges::transform(run.measurements, std::inserter(seen, seen.end()), &Measurement::key);
    for (const auto& earlier : records.runs) {
        for (const auto& [key, value] : earlier.results) {
            if (key->benchmark != bisect::whole_command && machine_of(*key) == record.machine() &&
                seen.insert(key).second) {
                record.failed.push_back(key);
            }
        }
    }
    // A test that times a wrong answer has results all the same.
    if (record.failed.empty() && std::ranges::none_of(run.measurements, has_failed)) {
        record.failed.push_back(bisect::job_key());
    }
}

/// A benchmark may lie in another file at another commit, or have other settings.
void continue_records(Run& run, const Records& records) {
    std::vector<Measurement> known;
    std::unordered_map<Key, std::size_t> places;
    for (const auto& earlier : records.runs) {
        for (const auto& [key, value] : earlier.results) {
            const auto [place, is_new] = places.try_emplace(key, known.size());
            if (is_new) {
                known.push_back({key});
            }
            known[place->second].value = value;
        }
    }
    continue_series(lifetimes_in(known), run.measurements);
}

/// A harness that does not take the device for a part of its results may still record the processor.
void name_device(Run& run) {
    const auto model = cpu_of(run.info);
    for (auto& measurement : run.measurements) {
        if (auto key = *measurement.key; !model.empty() && machine_of(key).empty()) {
            key.dimensions["device"] = model;
            measurement.key = intern(std::move(key));
        }
    }
}

std::string why_no_results(const config::Bisection& config, const std::vector<std::string>& failed,
                           const std::vector<std::string>& others) {
    if (!failed.empty()) {
        return fmt::format("the benchmark '{}'{} failed; to find where it began to, use `measure: failure`",
                           text::printable(failed[0]),
                           failed.size() > 1 ? fmt::format(" and {} more", failed.size() - 1) : "");
    }
    if (others.empty()) {
        return std::string("the run wrote nothing to $REGRESS_OUTPUT") +
               (config.recipe.runner == config::Runner::remote
                    ? ""
                    : "; to time the command itself, use `measure: wall-time`");
    }
    return "the run has no result for the listed tests. " +
           text::suggestion(config.tests.empty() ? "" : config.tests[0], others);
}

/// The harness's own results. It may exit with an error because some other benchmark failed, so they are read all the
/// same.
void read_output(RunRecord& record, const runner::Finished& finished, const fs::path& output, const Measurer& measurer,
                 const ingest::Options& reading) {
    const auto& config = measurer.config();
    // A pipe would be waited on for ever.
    const bool readable =
        (fs::is_regular_file(output) || fs::is_directory(output)) && finished.ending != runner::Ending::timeout;
    std::vector<std::string> failed;
    std::vector<std::string> others;
    bool has_benchmarks = readable;
    try {
        const auto bare = readable ? bare_number(output) : std::nullopt;
        has_benchmarks &= !bare;
        auto run = readable && !bare ? ingest::merge_files(ingest::load_files(output, reading).runs) : Run{};
        if (config.recipe.runner == config::Runner::remote) {
            name_device(run);
        }
        // What `nvidia-smi` said of the card goes before what the harness says of its host.
        record.environment.merge(conditions_in(run.info.environment));
        continue_records(run, measurer.records());
        for (const auto& measurement : run.measurements) {
            if (!is_wanted(config, *measurement.key)) {
                others.push_back(measurement.key->benchmark);
            } else if (measurement.status == Status::ok) {
                record.results.emplace_back(measurement.key, condense(measurement, {}).value);
                if (const auto mean = mean_of(measurement); mean && config.recipe.measures.contains(Measure::results)) {
                    record.means.emplace_back(mean_key(measurement.key), *mean);
                }
                if (measurement.trials.size() == 1 && measurement.trials[0].answers) {
                    record.answers[measurement.key] = measurement.trials[0].answers;
                }
                if (measurement.flaw == Flaw::pooled) {
                    record.pooled.push_back(measurement.key);
                }
            } else {
                failed.push_back(measurement.key->benchmark);
                if (measurement.status != Status::skipped && config.recipe.measures.contains(Measure::results)) {
                    record.failed.push_back(measurement.key);
                }
            }
        }
        if (bare && record.failure.empty() && bare->status == Status::ok) {
            record.results.emplace_back(bare->key, bare->value);
        } else if (bare && record.failure.empty()) {
            failed.push_back(bare->key->benchmark);
            record.failed.push_back(bare->key);
        }
        if (finished.ending != runner::Ending::ok && config.recipe.measures.contains(Measure::results)) {
            add_cut_off(record, run, measurer.records());
        }
    } catch (const Error& error) {
        record.failure = record.failure.empty() ? error.what() : record.failure;
    }
    if (config.recipe.measures.contains(Measure::failure)) {
        // Where tests are listed, the results say whether those worked, whatever became of the others.
        const bool is_well =
            failed.empty() && (has_benchmarks && !config.tests.empty() ? record.results.size() >= config.tests.size()
                                                                       : finished.ending == runner::Ending::ok);
        record.results.resize(config.recipe.measures.contains(Measure::results) ? record.results.size() : 0);
        record.results.emplace_back(bisect::failures_key(), is_well ? 0 : 1);
    }
    if (!record.results.empty()) {
        record.failure.clear();
    } else if (record.failure.empty()) {
        record.failure = why_no_results(config, failed, others);
    }
}

void add_usage(RunRecord& record, const std::set<Measure>& measures, const runner::Usage& usage,
               runner::Counter counter) {
    // The two counters disagree by a few percent, so each has a series of its own.
    const Labels counted{{"counter", counter == runner::Counter::hardware ? "hardware" : "valgrind"}};
    const std::array<std::tuple<Measure, SeriesKey, double>, 4> all{
        {{Measure::wall_time, {bisect::whole_command, "time", {}, "s"}, usage.wall},
         {Measure::cpu_time, {bisect::whole_command, "cpu_time", {}, "s"}, usage.cpu},
         {Measure::peak_memory, {bisect::whole_command, "peak_memory", {}, "B"}, usage.peak_memory},
         {Measure::instructions, {bisect::whole_command, "instructions", counted, "count"}, usage.instructions}}};
    for (const auto& [measure, key, value] : all) {
        if (measures.contains(measure) && value > 0) {
            record.results.emplace_back(intern(key), value);
        }
    }
    if (record.results.empty()) {
        record.failure = "the run could not be measured";
    }
}

/// The ways in which a duet is seen to mislead.
std::vector<std::string> duet_warnings(const RunRecord& record, const runner::Usage& usage, bool is_pinned,
                                       const Records& records) {
    // The kernel counts idle time in hundredths of a second, which a shorter run cannot resolve.
    constexpr double shortest = 0.1;
    constexpr double much_idle = 0.25;
    constexpr double several_cores = 1.3;
    std::vector<std::string> warnings;
    if (is_pinned && usage.wall > shortest && usage.idle > much_idle) {
        warnings.emplace_back("the runs spend much of their time waiting, on sleep, a disk, the network or a GPU. A "
                              "duet measures only CPU time, and misses a change in the waiting");
    }
    if (!is_pinned && usage.wall > shortest && usage.cpu > several_cores * usage.wall) {
        warnings.emplace_back(
            "the run uses several cores. A duet pins it to one, and misses a change in how well it uses them");
    }
    if (usage.has_own_addresses) {
        warnings.emplace_back(
            "the two sides of a duet cannot get the same addresses here, which adds a few percent of noise. "
            "That takes the `personality` call, which Docker's default profile refuses, and a limit on the "
            "stack that is not unlimited and may rise to 200 MiB");
    }
    if (is_pinned && !record.failure.empty() && records.good_runs(record.revision) > 0) {
        warnings.emplace_back(
            "a run that had worked failed in a duet. The two sides may share a port, a file or a device");
    }
    if (std::ranges::any_of(record.results, [](const auto& result) {
            return (result.first->unit == "s" || result.first->unit.ends_with("/s")) &&
                   !text::contains(text::lower(result.first->metric), "cpu");
        })) {
        warnings.emplace_back("the results have times that may be wall times, which a duet distorts. Use them only if "
                              "the harness's clock is CPU time; otherwise `--measure cpu-time`");
    }
    return warnings;
}

} // namespace

fs::path output_beside(const fs::path& log) {
    return fs::path(log).replace_extension(".json");
}

void refuse_printed_results(const fs::path& log, const ingest::Options& reading) {
    const auto content = read_file(log);
    const auto printed = ingest::read_bytes(log, content, reading, ingest::Origin::named).runs;
    // A number with no unit may as well be the program's answer.
    const auto bare = bare_number(log);
    const bool is_readable = !printed.empty() || (bare && bare->key->unit == "s");
    if (is_readable || ingest::shows_results(content)) {
        throw input_error(fmt::format("the run prints results{}, but writes nothing to $REGRESS_OUTPUT",
                                      printed.empty() ? "" : " (" + printed[0].info.format + ")"),
                          fmt::format("{}. To time the whole command instead, pass `--measure wall-time`.",
                                      is_readable ? R"(End the command with > "$REGRESS_OUTPUT")"
                                                  : R"(Have the harness write its JSON to "$REGRESS_OUTPUT")"));
    }
}

std::string run_script(const config::Recipe& recipe, const fs::path& log, const Metering& metering) {
    const bool is_metered = recipe.duet || *recipe.measures.rbegin() >= Measure::cpu_time;
    return is_metered ? runner::metered({recipe.run, usage_beside(log), metering.core, metering.layout,
                                         metering.counter, recipe.only_counts()})
                      : recipe.run;
}

std::vector<std::string> read_results(RunRecord& record, const runner::Finished& finished, const fs::path& log,
                                      const Metering& metering, const Measurer& measurer,
                                      const ingest::Options& reading) {
    const auto& config = measurer.config();
    const auto output = output_beside(log);
    auto measures = config.recipe.measures;
    record.failure = finished.ending == runner::Ending::ok ? "" : "the run " + finished.cause;
    // A command that has never given results, where no test is asked for, can only be meant to be timed.
    const bool only_timed = measures == std::set{Measure::results} && !fs::exists(output) &&
                            config.recipe.runner != config::Runner::remote &&
                            !text::contains(config.recipe.run, "REGRESS_OUTPUT") &&
                            (config.tests.empty() || config.tests == std::vector<std::string>{bisect::whole_command}) &&
                            std::ranges::all_of(measurer.records().runs, [&](const RunRecord& run) {
                                return run.results.empty() || run.results[0].first->benchmark == bisect::whole_command;
                            });
    // A journal that has begun with the command's time goes on with it.
    if (only_timed && record.failure.empty() && measurer.records().in_order().empty()) {
        refuse_printed_results(log, reading);
    }
    if (only_timed) {
        measures = {config.recipe.duet ? Measure::cpu_time : Measure::wall_time};
    }
    if (measures.contains(Measure::results) || measures.contains(Measure::failure)) {
        read_output(record, finished, output, measurer, reading);
    }
    const auto usage = runner::read_usage(usage_beside(log)).value_or(runner::Usage{finished.seconds});
    if (finished.ending == runner::Ending::ok && record.failure.empty() && measurer.records().is_whole(record)) {
        add_usage(record, measures, usage, metering.counter);
    }
    auto warnings = config.recipe.duet ? duet_warnings(record, usage, metering.core.has_value(), measurer.records())
                                       : std::vector<std::string>{};
    if (record.failed == std::vector{bisect::job_key()}) {
        warnings.emplace_back("some runs gave results, but exited with an error");
    } else if (!record.failed.empty() && !record.results.empty()) {
        warnings.push_back(fmt::format(
            "the benchmark '{}' failed in some runs; to find where it began to, bisect it with `measure: failure`",
            text::printable(label(*record.failed[0]))));
    }
    if (usage.is_count_estimated) {
        warnings.emplace_back(
            "the hardware counted for only a part of a run, since something else uses its counters, so the "
            "count of instructions is an estimate");
    }
    if (only_timed && record.failure.empty()) {
        warnings.emplace_back(
            "the run writes nothing to $REGRESS_OUTPUT, so the whole command is timed. If that is what "
            "you want, say so with `--measure wall-time` or `cpu-time`");
    }
    return warnings;
}

} // namespace regress::workspace
