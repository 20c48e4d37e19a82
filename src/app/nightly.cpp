#include "app/nightly.h"

#include "analysis/history/means.h"
#include "analysis/nightly/nightly.h"
#include "app/adding.h"
#include "app/confirm.h"
#include "app/findings.h"
#include "app/run_profiles.h"
#include "app/signal_commits.h"
#include "app/stored_signals.h"
#include "config/bisection.h"
#include "github/actions.h"
#include "report/json.h"

namespace regress::app {
namespace {

using Signals = std::span<const SignalView>;

/// Tonight's branch, unless the results are a table that has the wanted one too.
std::string branch_to_judge(std::span<const Run> runs, const std::string& wanted) {
    const bool has_wanted =
        !wanted.empty() && std::ranges::any_of(runs, [&](const Run& run) { return run.info.branch == wanted; });
    return has_wanted ? wanted : runs.back().info.branch;
}

Listing judge(NightlyRequest& request, const config::Settings& settings) {
    auto& source = request.source;
    source.reading.keep_iterations = !source.db.empty();
    if (request.confirm && (source.db.empty() || settings.recipe.run.empty())) {
        throw input_error("--confirm needs --db, to remember what it settled, and a `run` command in regress.yaml");
    }
    auto& places = source.reading.mappings.profiles;
    for (const auto& flag : request.profiles) {
        const auto& place = places.emplace_back(profile_place(flag, request.tonight));
        if (request.tonight.empty() || (place.pattern.empty() && source.db.empty())) {
            throw input_error(
                "--profile " + flag + ": later nights could not find this profile",
                "Its path starts at the working folder, and must lead into that of --benchmark-dir. Or pass --db too.");
        }
    }
    if (source.db.empty()) {
        if (request.tonight.empty()) {
            throw input_error("--benchmark-dir is required", "Or pass --db alone, to judge its newest run.");
        }
        auto nights = ingest::load_nights(request.tonight, source.reading);
        keep_one_branch(nights, branch_to_judge(nights.runs, source.reading.branch));
        warn_of_missing_profiles(nights.runs.back(), places);
        auto history = source.history_of(accept(std::move(nights), source.reading));
        auto listing = analysis::judge(analysis::with_means(std::move(history)), settings);
        explain_signals(listing, places, Explained::open);
        return listing;
    }
    auto fresh = request.tonight.empty()
                     ? std::vector<Run>{}
                     : accept(ingest::load_tonight(request.tonight, source.reading), source.reading);
    if (!fresh.empty()) {
        warn_of_missing_profiles(fresh.back(), places);
    }
    const auto profiles = summarise_profiles(fresh, places);
    const bool only_looks = fresh.empty() && !store::Database::is_writable(source.db);
    auto database = open_history(
        source.db, only_looks ? store::Access::read : (fresh.empty() ? store::Access::write : store::Access::create),
        settings);
    Listing listing;
    if (only_looks) {
        database.read([&] { listing = list_stored(database, source, settings); });
    } else {
        auto tonight = RunNumber::none;
        database.write([&] {
            if (!fresh.empty()) {
                name_tonight(fresh, request.run_name);
                source.reading.branch = branch_to_judge(fresh, source.reading.branch);
                for (std::size_t i = 0; i < fresh.size(); ++i) {
                    const bool is_own = fresh[i].info.branch == source.reading.branch;
                    const auto number = add_run(database, std::move(fresh[i]), 0, profiles[i]).number;
                    tonight = is_own ? number : tonight;
                }
            }
            listing = judge_stored(database, source, settings, tonight);
        });
        // The database is not held while the tests run.
        if (request.confirm && confirm_suspicions(listing, database, source, settings)) {
            database.write([&] { listing = judge_stored(database, source, settings, tonight); });
        }
    }
    if (listing.runs.empty()) {
        throw input_error(source.db + ": holds no run to judge");
    }
    database.read([&] { explain_signals(listing, database, Explained::open); });
    return listing;
}

/// What the config describes when there is nothing to bisect: the step from the last run at another commit.
std::optional<SignalView> quiet_range(const std::vector<RunInfo>& runs) {
    const auto& tonight = runs.back();
    const auto earlier = std::find_if(runs.rbegin() + 1, runs.rend(), [&](const RunInfo& run) {
        return run.commit != tonight.commit || run.commit.empty();
    });
    if (earlier == runs.rend()) {
        return std::nullopt;
    }
    SignalView range{.start_commit = earlier->commit, .end_commit = tonight.commit};
    range.start = *earlier;
    range.end = tonight;
    return range;
}

void tell_actions(Signals fresh, const report::SignalContext& context) {
    const auto& signals = context.listing.signals;
    for (const auto& signal : fresh) {
        github::annotate(signal.episodes[0].move.worse ? github::Severity::warning : github::Severity::notice,
                         "Signal " + signal.id, signal.title);
    }
    if (!fresh.empty()) {
        github::set_quoted_variable("TORCHBENCH_PERF_SIGNAL",
                                    fresh[0].end.version.empty() ? fresh[0].end_commit : fresh[0].end.version);
    }
    const auto suspected = std::ranges::find(signals, SignalState::suspected, &SignalView::state);
    github::set_outputs({{"new", std::to_string(fresh.size())},
                         {"signal", fresh.empty() ? "" : fresh[0].id},
                         {"suspected", suspected == signals.end() ? "" : suspected->id}});
    github::add_summary(report::nightly_document(signals, context).markdown(github::summary_limit));
}

} // namespace

Listing nightly(NightlyRequest request, config::Settings settings) {
    const auto repository = repository_for(request.source, settings.recipe);
    auto listing = judge(request, settings);
    // The listing lacks the series that are left out, so it cannot vouch for rules that leave them out.
    if (settings.filters.empty() && request.source.shard.count == 1) {
        auto others = settings;
        for (auto& rule : others.rules) {
            rule = rule.ignore.value_or(false) ? config::Rule{.match = {"*"}} : rule;
        }
        warn_of_idle_rules(others, listing.keys);
    }
    auto& signals = listing.signals;
    const auto fresh = std::span(signals).first(
        static_cast<std::size_t>(std::ranges::count(signals, SignalState::fresh, &SignalView::state)));
    const bool has_bisection = !fresh.empty() && (fresh[0].cause != Cause::environment || fresh[0].can_be_bisected());
    auto quiet = has_bisection ? std::nullopt : quiet_range(listing.runs);
    if (repository) {
        for (auto& signal : signals) {
            add_commits(signal, *repository);
            if (signal.is_open) {
                add_suspects(signal, *repository, listing.keys, settings);
            }
        }
        if (quiet) {
            add_commits(*quiet, *repository);
        }
    }

    const report::SignalContext context{listing, request.commit_url, request.out,
                                        request.source.db.empty() ? "" : fs::absolute(request.source.db).string()};
    const auto* chased = has_bisection ? fresh.data() : (quiet ? &*quiet : nullptr);
    if (!request.out.empty()) {
        write_file(request.out, chased == nullptr ? "{}\n" : config::bisection_yaml(*chased, settings.recipe));
    }
    if (!request.regression_out.empty() && has_bisection) {
        write_file(request.regression_out, config::regression_yaml(fresh[0]));
    }
    if (!request.save.empty()) {
        write_file(request.save, report::signals_json(signals, context, [&](const SignalView& signal) {
                       return std::array{config::bisection_yaml(signal, settings.recipe),
                                         config::portable_bisection_yaml(signal, settings.recipe)};
                   }));
    }
    if (!request.issue.empty() && !fresh.empty()) {
        write_file(request.issue, report::issue_document(fresh, context).markdown(report::github_body_limit));
    } else if (fs::is_regular_file(request.issue)) {
        fs::remove(request.issue); // Workflows test whether it exists, so one from an earlier attempt must go.
    }
    tell_actions(fresh, context);
    return listing;
}

} // namespace regress::app
