#include "report/json_values.h"

#include "analysis/history/history.h"
#include "model/names.h"
#include "report/bisection.h"
#include "report/caveats.h"
#include "report/figures.h"
#include "report/gate.h"
#include "support/time.h"

namespace regress::report {
namespace {

Json move_value(const Move& move) {
    return {{"change", or_null(move.change)},
            {"interval", or_null(move.interval)},
            {"difference", move.after - move.before},
            {"before", move.before},
            {"after", move.after},
            {"worse", move.worse}};
}

Json difference_value(const Difference& one) {
    return {{"name", one.name}, {"before", one.before}, {"after", one.after}};
}

Json commit_value(const Commit& commit) {
    return {{"commit", or_null(commit.id)},
            {"author", commit.author},
            {"subject", commit.subject},
            {"pull_request", or_null(commit.pull_request)}};
}

Json test_value(const TestMove& test) {
    return joined(key_value(test.key), move_value(test.move));
}

Json logged_value(const LoggedRun& run) {
    return {{"at", run.revision},          {"machine", or_null(run.machine)}, {"seconds", run.seconds},
            {"value", or_null(run.value)}, {"failure", or_null(run.failure)}, {"environment", run.environment}};
}

Json culprit_value(const Culprit& culprit) {
    const Move lead = culprit.moves.empty() ? Move{} : culprit.moves[0].move;
    return joined(commit_value(culprit.commit),
                  {{"value", culprit.subject == Subject::value ? Json(culprit.name()) : Json()},
                   {"package", culprit.subject == Subject::package ? Json(culprit.name()) : Json()},
                   {"from", or_null(culprit.difference.before)},
                   {"to", or_null(culprit.difference.after)},
                   {"candidates", culprit.candidates},
                   {"probability", culprit.probability},
                   {"change", or_null(lead.change)},
                   {"interval", or_null(lead.interval)},
                   {"repository", or_null(culprit.repository)},
                   {"via", culprit.via},
                   {"confirming_pairs", culprit.pairs},
                   {"affected_runs", culprit.struck ? Json{{"before", culprit.struck->struck[0]},
                                                           {"of_before", culprit.struck->runs[0]},
                                                           {"after", culprit.struck->struck[1]},
                                                           {"of_after", culprit.struck->runs[1]}}
                                                    : Json()},
                   {"profile", culprit.explanation ? flame_value(*culprit.explanation) : Json()},
                   {"tests", list_of(culprit.moves, test_value)}});
}

Json fix_value(const Fix& fix) {
    const auto row_value = [](const Fix::Row& row) {
        return joined(key_value(row.key), {{"outcome", name(row.mending)},
                                           {"remaining", or_null(row.remaining.value_or(Move{}).change)},
                                           {"interval", or_null(row.remaining.value_or(Move{}).interval)},
                                           {"mended", row.mended ? or_null(row.mended->change) : Json()}});
    };
    return {{"signal", fix.signal}, {"outcome", name(fix.mending)}, {"benchmarks", list_of(fix.rows, row_value)}};
}

Json range_value(const RangeEvidence& range) {
    const auto row_value = [](const PointEvidence& row) -> Json {
        return {{"commit", row.commit}, {"subject", row.subject},          {"position", row.position},
                {"values", row.values}, {"failure", or_null(row.failure)}, {"probability", row.probability}};
    };
    return joined(key_value(range.test), {{"range", range.title},
                                          {"of", name(range.subject)},
                                          {"commits", range.commits},
                                          {"measured", list_of(range.rows, row_value)}});
}

} // namespace

Json joined(Json first, const Json& second) {
    first.update(second);
    return first;
}

std::string dump(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json key_value(Key key) {
    auto value = Json::object();
    value["benchmark"] = key->benchmark;
    value["metric"] = key->metric;
    value["dimensions"] = key->dimensions;
    if (has_scope(*key)) {
        value["dimensions"] = without_scope(*key).dimensions;
        value["scope"] = scope_of(*key);
    }
    value["unit"] = key->unit;
    return value;
}

Json run_value(const RunInfo& run) {
    auto repositories = Json::object();
    for (const auto& [name, source] : run.sources) {
        repositories[name] = {{"repository", or_null(source.repository)}, {"commit", source.commit}};
    }
    return {{"source", run.source},
            {"format", run.format},
            {"commit", or_null(run.commit)},
            {"time", has_date(run) ? Json(format_time(*run.time)) : Json()},
            {"id", or_null(run.id)},
            {"branch", or_null(run.branch)},
            {"version", or_null(run.version)},
            {"repositories", repositories},
            {"environment", run.environment}};
}

Json comparison_value(const ComparisonReport& report, const Gate& gate) {
    const auto row_value = [&](const Comparison& row) {
        const bool both = row.has_both();
        return joined(key_value(row.key), {{"verdict", name(row.verdict())},
                                           {"change", or_null(row.move.change)},
                                           {"interval", or_null(row.move.interval)},
                                           {"p_value", or_null(row.p_value)},
                                           {"base", or_null(row.base)},
                                           {"new", or_null(row.next)},
                                           {"difference", both ? Json(*row.next - *row.base) : Json()},
                                           {"noise_from", both ? Json(name(row.basis)) : Json()},
                                           {"trials", {row.base_trials, row.next_trials}},
                                           {"runs_needed", or_null(row.runs_needed)},
                                           {"failed_before", row.failed_before()},
                                           {"open", row.ruling.is_open},
                                           {"accepted", gate.excuses(row)},
                                           {"note", or_null(note_of(row))}});
    };
    auto notes = gate.notices;
    notes.insert(notes.end(), report.notes.begin(), report.notes.end());
    return {{"base", report.base},
            {"new", report.next},
            {"gate", gate.exists() ? Json(name(gate.answer(report))) : Json()},
            {"trade", or_null(trade_of(report))},
            {"comparisons", list_of(report.rows, row_value)},
            {"geometric_mean", or_null(report.geometric_mean)},
            {"notes", notes},
            {"paused", report.is_paused},
            {"fix", report.fix ? fix_value(*report.fix) : Json()},
            {"profile", report.explanation ? explanation_value(*report.explanation) : Json()}};
}

Json change_value(const Change& change, const History& history) {
    const auto& runs = history.runs;
    const auto& episode = change.episode;
    auto value = move_value(episode.move);
    value["index"] = change.first.value();
    value["commit"] = or_null(runs[episode.onset_run].commit);
    value["previous_commit"] = or_null(runs[change.previous_run].commit);
    value["kind"] = name(episode.kind);
    value["start"] = or_null(runs[episode.start_run].commit);
    value["end"] = or_null(runs[episode.end_run].commit);
    value["probability"] = episode.probability;
    value["environment"] = list_of(analysis::environment_changes(history, episode), difference_value);
    return value;
}

Json signal_value(const SignalView& signal) {
    const auto episode_value = [&](const Episode& episode) {
        auto value = joined(key_value(episode.key), move_value(episode.move));
        value["now"] = or_null(episode.now);
        value["remaining"] = episode.now ? or_null(episode.remaining().change) : Json();
        value["standing"] = episode.stands();
        value["noise"] = episode.noise;
        value["status"] = signal.kind == Kind::missing ? "missing" : name(episode.status);
        if (episode.status != Status::ok) {
            value["after"] = value["difference"] = nullptr;
        }
        return value;
    };
    const auto suspect_value = [](const Suspect& suspect) {
        return joined(commit_value(suspect.commit), {{"score", suspect.score},
                                                     {"files", suspect.files},
                                                     {"touched", suspect.touched},
                                                     {"touched_count", suspect.touched_count},
                                                     {"functions", suspect.functions}});
    };
    const auto event_value = [](const Event& event) {
        return Json{{"stage", name(event.stage)},
                    {"commit", or_null(event.commit)},
                    {"time", has_date({.time = event.time}) ? Json(format_time(event.time.value_or(0))) : Json()}};
    };
    const auto machine_value = [](const MachineOutcome& machine) {
        return Json{{"machine", machine.name}, {"outcome", name(machine.showing)}, {"change", or_null(machine.change)}};
    };
    const auto& decision = signal.decision;
    const auto rerun = signal.state == SignalState::suspected ? std::span(signal.episodes) : std::span<const Episode>();
    return {{"id", signal.id},
            {"state", name(signal.state)},
            {"kind", name(signal.kind)},
            {"title", signal.title},
            {"evidence", or_null(signal.evidence)},
            {"remarks", signal.remarks},
            {"start", or_null(signal.start_commit)},
            {"end", or_null(signal.end_commit)},
            {"probability", signal.probability()},
            {"suite_wide", signal.suite_wide},
            {"age", signal.age},
            {"open", signal.is_open},
            {"cause", name(signal.cause)},
            {"regression", signal.is_regression()},
            {"events", list_of(signal.events, event_value)},
            {"benchmarks", list_of(signal.episodes, episode_value)},
            {"machines", list_of(signal.machines, machine_value)},
            {"rerun", list_of(rerun, [](const Episode& episode) { return episode.key->benchmark; })},
            {"repositories", list_of(signal.repositories, difference_value)},
            {"environment", list_of(signal.environment, difference_value)},
            {"conditions", list_of(signal.conditions, difference_value)},
            {"packages", list_of(signal.packages, difference_value)},
            {"bisection_title", or_null(signal.bisection)},
            {"owners", signal.owners},
            {"suspects", list_of(signal.suspects, suspect_value)},
            {"profile", signal.profile ? joined({{"series", key_value(signal.profile->key)},
                                                 {"shows_change", !signal.profile->movers().empty()}},
                                                explanation_value(signal.profile->explanation))
                                       : Json()},
            {"decision", decision ? Json{{"verdict", decision->verdict},
                                         {"reason", decision->reason},
                                         {"issue", or_null(decision->issue)},
                                         {"culprit", or_null(decision->culprit)}}
                                  : Json()}};
}

Json bisection_value(const BisectionResult& result) {
    return {{"outcome", name(result.outcome)},
            {"title", bisection_title(result)},
            {"culprits", list_of(result.culprits, culprit_value)},
            {"runs", result.runs},
            {"builds", result.builds},
            {"start", result.start},
            {"end", result.end},
            {"signal", or_null(result.signal)},
            {"suspects", list_of(result.suspects, culprit_value)},
            {"warnings", result.warnings},
            {"tests", list_of(result.overall, test_value)},
            {"unexplained", list_of(result.unexplained, test_value)},
            {"explanation", or_null(result.explanation)},
            {"paused", result.is_paused},
            {"more_runs", result.more_runs},
            {"evidence", list_of(result.evidence, range_value)},
            {"logged_test", result.logged_test != nullptr ? key_value(result.logged_test) : Json()},
            {"log", list_of(result.log, logged_value)}};
}

} // namespace regress::report
