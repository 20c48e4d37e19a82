#include "app/dashboard.h"

#include "analysis/history/means.h"
#include "analysis/levels/detect.h"
#include "app/findings.h"
#include "app/history.h"
#include "app/run_profiles.h"
#include "app/signal_commits.h"
#include "app/stored_signals.h"
#include "git/refs.h"
#include "model/settle.h"
#include "report/dashboard.h"
#include "store/decisions.h"
#include "support/console.h"

namespace regress::app {
namespace {

std::string project_name(const config::Settings& settings, const std::optional<git::Repository>& repository) {
    for (const auto& name : {settings.github.repository, environment_variable("GITHUB_REPOSITORY")}) {
        if (!name.empty()) {
            return name;
        }
    }
    const auto folder = fs::canonical(repository ? repository->path() : ".");
    return (folder.filename() == ".git" ? folder.parent_path() : folder).filename().string();
}

void add_repository(report::Dashboard& page, Listing& listing, const git::Repository& repository,
                    const config::Settings& settings) {
    for (auto& signal : listing.signals) {
        // An old signal's commits may be long gone from a clone, which is worth no warning.
        if (signal.is_open || has_ends(repository, signal)) {
            add_commits(signal, repository);
            add_suspects(signal, repository, listing.keys, settings);
        }
    }
    const auto tags = git::tags_by_commit(repository);
    for (const auto& run : page.history.runs) {
        if (const auto id = run.commit.empty() ? std::nullopt : repository.find(run.commit)) {
            page.commits[run.commit] = {repository.describe(*id), tags.contains(*id) ? tags.at(*id) : ""};
        }
    }
}

void add_remarks(report::Dashboard& page, store::Database& database) {
    for (const auto& run : store::runs(database)) {
        if (run.bad) {
            page.excluded.emplace_back(run.info, *run.bad);
        }
    }
    for (const auto& signal : page.signals) {
        auto notes = store::notes(database, signal.id);
        page.follow_ups[signal.id] = {notes[store::issue_note], notes[store::bisection_note]};
    }
}

} // namespace

std::string dashboard(const DashboardRequest& request, config::Settings settings) {
    const auto& source = request.source;
    auto database =
        source.is_database() ? std::optional(open_history(source.db, store::Access::read, settings)) : std::nullopt;
    std::vector<store::StoredRun> stored;
    std::vector<Run> runs;
    History history;
    Listing listing;
    if (database) {
        database->read([&] {
            listing = list_stored(*database, source, settings, analysis::Reach::all);
            stored = source.branch(*database).runs;
            history = store::history(*database, stored, source.shard);
        });
    } else {
        runs = source.runs(true);
        history = source.history_of(runs);
    }
    history = analysis::with_means(std::move(history));
    if (history.runs.empty()) {
        throw input_error(source.db + ": holds no runs");
    }
    listing = database ? std::move(listing) : analysis::judge(history, settings, {}, analysis::Reach::all);
    database ? database->read([&] { explain_signals(listing, *database, Explained::all); })
             : explain_signals(listing, source.reading.mappings.profiles, Explained::all);
    auto findings =
        analysis::detect(history, settings, analysis::Detail::chart, [](std::size_t done, std::size_t total) {
            console::progress("Finding changes", done, total);
        });
    analysis::drop_shared_changes(findings, history);
    warn_if_filtered_away(settings, findings.empty());
    const auto repository = repository_for(source, settings.recipe);
    report::Dashboard page{.history = history,
                           .findings = findings,
                           .signals = listing.signals,
                           .title = request.title.empty() ? project_name(settings, repository) : request.title,
                           .commit_url = request.commit_url,
                           .load = [&](std::size_t i) {
                               auto run = database ? load_run(*database, stored[i]) : std::move(runs[i]);
                               settle_identity(run, history.successions);
                               return run;
                           }};
    if (repository) {
        add_repository(page, listing, *repository, settings);
    }
    if (database) {
        database->read([&] { add_remarks(page, *database); });
    }
    return report::dashboard_page(page);
}

} // namespace regress::app
