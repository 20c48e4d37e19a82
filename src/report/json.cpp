#include "report/json.h"

#include "model/names.h"
#include "report/bisection.h"
#include "report/comparison.h"
#include "report/json_values.h"
#include "report/results.h"
#include "support/parallel.h"
#include "support/text.h"

namespace regress::report {
namespace {

std::string document(Json members) {
    Json whole{{"schema", 1}};
    for (const auto& member : members.items()) {
        whole[member.key()] = std::move(member.value());
    }
    return dump(whole, 1) + "\n";
}

Json measurement_value(const Measurement& measurement) {
    std::size_t samples = 0;
    for (const auto& trial : measurement.trials) {
        samples += trial.iterations.size();
    }
    const bool ok = measurement.status == Status::ok;
    const auto& meaning = measurement.key->meaning;
    return joined(key_value(measurement.key),
                  {{"better", name(better_of(*measurement.key))},
                   {"better_guessed", !meaning.better},
                   {"sort", name(meaning.sort)},
                   {"range", name(meaning.range)},
                   {"resolution", meaning.resolution > 0 ? Json(meaning.resolution) : Json()},
                   {"status", name(measurement.status)},
                   {"flaw", or_null(std::string(name(measurement.flaw)))},
                   {"value", ok ? Json(measurement.value) : Json()},
                   {"samples", samples},
                   {"trials", ok ? std::max<std::size_t>(1, measurement.trials.size()) : 0},
                   {"warmup", list_of(measurement.trials, [](const Trial& trial) { return trial.warmup; })}});
}

Json field_value(const Field& field) {
    return {{"title", field.title}, {"role", name(field.role)}, {"why", field.why}};
}

Json record_value(const Labels& record, std::initializer_list<std::string_view> numeric) {
    auto value = Json::object();
    for (const auto& [key, text] : record) {
        value[key] = text::is_one_of(key, numeric) ? Json::parse(text) : or_null(text);
    }
    return value;
}

} // namespace

std::string runs_json(std::span<const Run> runs) {
    return document({{"runs", list_of(runs, [](const Run& run) {
                          return joined(run_value(run.info),
                                        {{"columns", list_of(run.fields, field_value)},
                                         {"measurements", list_of(run.measurements, measurement_value)}});
                      })}});
}

std::string comparison_json(const ComparisonReport& report, const Gate& gate, Purpose purpose) {
    auto value = comparison_value(report, gate);
    if (purpose == Purpose::publish) {
        // `publish` notes each in the comment, unseen.
        constexpr std::size_t most_accepted = 2000;
        constexpr std::size_t bytes_for_each = 16;
        auto accepted = Json::array();
        std::ranges::copy_if(value["comparisons"], std::back_inserter(accepted), [&](const Json& row) {
            return row["accepted"] == true && accepted.size() < most_accepted;
        });
        value["markdown"] = comparison_document(report, gate, Rows::notable)
                                .markdown(github_body_limit - bytes_for_each * accepted.size());
        value["accepted"] = std::move(accepted);
    }
    return document(std::move(value));
}

std::string changes_json(const History& history, std::span<const SeriesFindings> findings,
                         std::span<const SignalView> causes) {
    // A fleet has many thousands of series, so each is a line of its own, written on any thread.
    std::vector<std::string> lines(findings.size());
    parallel_for(lines.size(), 256, [&](std::size_t i) {
        auto value = key_value(findings[i].key);
        value["points"] = findings[i].points;
        value["noise"] = findings[i].noise;
        value["changes"] =
            list_of(findings[i].changes, [&](const Change& change) { return change_value(change, history); });
        lines[i] = dump(value, -1);
    });
    const auto episode_value = [](const Episode& episode) {
        return Json{{"label", label(*episode.key)}, {"change", or_null(episode.move.change)}};
    };
    std::vector<std::string> cause_lines(causes.size());
    parallel_for(causes.size(), 64, [&](std::size_t i) {
        const auto& cause = causes[i];
        cause_lines[i] = dump({{"title", cause.title},
                               {"kind", name(cause.kind)},
                               {"cause", name(cause.cause)},
                               {"run", run_value(history.runs[cause.onset_run])},
                               {"start", or_null(cause.start_commit)},
                               {"end", or_null(cause.end_commit)},
                               {"benchmarks", list_of(cause.episodes, episode_value)}},
                              -1);
    });
    return "{\"schema\": 1, \"causes\": [\n" + text::join(cause_lines, ",\n") + "\n], \"series\": [\n" +
           text::join(lines, ",\n") + "\n]}\n";
}

std::string backtest_json(const Backtest& backtest) {
    const auto told_value = [&](const ToldSignal& told) {
        return joined(signal_value(told.signal),
                      {{"told", run_value(backtest.runs[told.run])},
                       {"recovered", told.recovered_run ? run_value(backtest.runs[*told.recovered_run]) : Json()},
                       {"faded", told.fate == Fate::too_recent ? Json() : Json(told.fate == Fate::faded)}});
    };
    const auto step_value = [&](const PlainStep& step) {
        return joined(key_value(step.key),
                      {{"change", or_null(step.move.change)},
                       {"before", step.move.before},
                       {"after", step.move.after},
                       {"worse", step.move.worse},
                       {"start", or_null(backtest.runs[step.previous_run].commit)},
                       {"end", or_null(backtest.runs[step.run].commit)},
                       {"told", step.told_run ? run_value(backtest.runs[*step.told_run]) : Json()}});
    };
    const auto band_value = [](const CalibrationBand& band) {
        return Json{{"up_to", band.up_to}, {"signals", band.signals}, {"expected", band.stated}, {"held", band.held}};
    };
    auto missed = backtest.plain_steps;
    std::erase_if(missed, [](const PlainStep& step) { return step.is_in_time; });
    return document({{"runs", backtest.runs.size()},
                     {"series", backtest.series},
                     {"signals", list_of(backtest.told, told_value)},
                     {"plain_steps", backtest.plain_steps.size()},
                     {"missed", list_of(missed, step_value)},
                     {"calibration", list_of(backtest.calibration, band_value)}});
}

std::string explanation_json(const Explanation& explanation) {
    return document(explanation_value(explanation));
}

std::string filled_json(std::size_t measured, std::size_t known, const Labels& broken,
                        std::span<const BisectionResult> bisections) {
    return document({{"measured", measured},
                     {"known", known},
                     {"broken", broken},
                     {"bisections", list_of(bisections, bisection_value)}});
}

std::string noise_json(std::span<const NoiseBudget> budgets) {
    return document({{"series", list_of(budgets, [](const NoiseBudget& one) {
                          return joined(key_value(one.key),
                                        {{"runs", one.runs},
                                         {"noise", one.total},
                                         {"iteration", or_null(one.iteration)},
                                         {"trial", or_null(one.trial)},
                                         {"night", or_null(one.night)},
                                         {"machine", or_null(one.machine)},
                                         {"spikes", one.spike_share},
                                         {"detectable", one.detectable},
                                         {"detectable_with_iterations", one.detectable_with_iterations},
                                         {"plan", {{"runs", one.plan.runs}, {"iterations", one.plan.iterations}}}});
                      })}});
}

std::string scores_json(std::span<const analysis::Score> scores) {
    return dump(list_of(scores,
                        [](const analysis::Score& score) -> Json {
                            auto domains = Json::object();
                            for (const auto& [name, value] : score.domains) {
                                domains[name] = or_null(value);
                            }
                            return {{"file", score.file},
                                    {"pytorch_version", score.version},
                                    {"score", {{"total", score.total}, {"delta", score.delta}, {"domain", domains}}}};
                        }),
                4) +
           "\n";
}

// An issue has a bisection's outcome above what the nights showed, and both must fit.
constexpr std::size_t opening_limit = 16'000;

std::string bisection_json(const BisectionResult& result, const std::string& commit_url) {
    auto value = bisection_value(result);
    value["markdown"] = bisection_document(result, commit_url).markdown(github_body_limit);
    if (result.is_paused) {
        value["config"] = result.config;
    } else {
        value["cause"] = or_null(culprit_words(result));
        value["opening"] = issue_opening(result, commit_url).markdown(opening_limit);
    }
    for (std::size_t i = 0; i < result.culprits.size(); ++i) {
        const auto& culprit = result.culprits[i];
        if (culprit.commit.pull_request && culprit.repository.empty() && culprit.candidates.size() == 1 &&
            culprit.moves.at(0).move.worse) {
            value["culprits"][i]["note"] = pull_request_note(culprit, commit_url).markdown(opening_limit);
        }
    }
    return document(std::move(value));
}

std::string signals_json(std::span<const SignalView> signals, const SignalContext& context,
                         const ConfigsOf& configs_of) {
    const auto value_of = [&](const SignalView& signal) {
        auto value = signal_value(signal);
        if (configs_of) {
            value["markdown"] = issue_document({&signal, 1}, {context.listing, context.commit_url})
                                    .markdown(github_body_limit - opening_limit);
            value["findings"] =
                findings_document(signal, context.commit_url).markdown(github_body_limit - opening_limit);
            value["urgent"] = signal.is_urgent();
            const auto configs = signal.can_be_bisected() ? configs_of(signal) : std::array<std::string, 2>{};
            value["config"] = or_null(configs[0]);
            value["portable_config"] = configs[1];
            value["former_ids"] = signal.former_ids;
        }
        return value;
    };
    const auto& runs = context.listing.runs;
    Json whole{{"run", runs.empty() ? Json() : run_value(runs.back())},
               {"runs", runs.size()},
               {"signals", list_of(signals, value_of)}};
    if (!context.listing.withdrawn.empty()) {
        whole["withdrawn"] = context.listing.withdrawn;
    }
    if (!context.db.empty()) {
        whole["db"] = context.db;
    }
    return document(std::move(whole));
}

std::string records_json(const std::string& name, std::span<const Labels> records,
                         std::initializer_list<std::string_view> numeric) {
    return document({{name, list_of(records, [&](const Labels& record) { return record_value(record, numeric); })}});
}

std::string deleted_json(std::span<const Labels> runs, std::initializer_list<std::string_view> numeric,
                         bool is_dry_run) {
    return document({{"removed", runs.size()}, {"dry_run", is_dry_run}, {"runs", list_of(runs, [&](const Labels& run) {
                                                                             return record_value(run, numeric);
                                                                         })}});
}

std::string record_json(const Labels& record, std::initializer_list<std::string_view> numeric) {
    return document(record_value(record, numeric));
}

} // namespace regress::report
