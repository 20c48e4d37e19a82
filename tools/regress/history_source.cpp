#include "history_source.h"

#include "git/repository.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::cli {
namespace {

/// A run whose commit the repository does not know stays behind the run before it.
template <typename Item>
void order_by_ancestry(std::vector<Item>& runs, const std::string& repo) {
    if (repo.empty()) {
        return;
    }
    std::vector<std::string> commits(runs.size());
    std::ranges::transform(runs, commits.begin(), [](const Item& run) { return run.info.commit; });
    std::map<std::pair<std::size_t, std::size_t>, Item> ordered;
    std::size_t rank = 0;
    for (const auto& own : git::Repository(repo).ancestry_ranks(commits)) {
        rank = own.value_or(rank);
        ordered.emplace(std::pair(rank, ordered.size()), std::move(runs[ordered.size()]));
    }
    std::ranges::transform(ordered, runs.begin(), [](auto& entry) { return std::move(entry.second); });
}

} // namespace

void HistorySource::add_to(const Command& command) {
    command.option("paths", paths, "Result files, folders or archives; - is standard input");
    command.option("--db", db, "A history database, in place of paths");
    command.option("--repo", repo, "A repository, to order the runs by ancestry");
    command.option("--shard", shard_text, "I/N: only the machines of job I of N, counted from 1");
    reading.add_to(command);
}

analysis::Shard HistorySource::shard() const {
    const auto parts = text::split(shard_text.empty() ? "1/1" : std::string_view(shard_text), '/');
    const auto index = text::whole_number(parts.front()).value_or(0);
    const auto count = text::whole_number(parts.back()).value_or(0);
    if (parts.size() != 2 || index < 1 || index > count) {
        throw input_error("--shard cannot be '" + shard_text + "'", "Write I/N, with I from 1 to N.");
    }
    return {index - 1, count};
}

std::vector<store::StoredRun> HistorySource::stored_runs(const store::Database& database) const {
    auto runs = database.runs();
    // Without --branch, the history is that of the branch with the most runs.
    std::map<std::string, std::size_t> counts;
    for (const auto& run : runs) {
        ++counts[run.info.branch];
    }
    const auto branch =
        reading.branch.empty() && !runs.empty()
            ? std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first
            : reading.branch;
    std::erase_if(runs, [&](const store::StoredRun& run) {
        return run.bad || (!run.info.branch.empty() && run.info.branch != branch);
    });
    order_by_ancestry(runs, repo);
    return runs;
}

std::vector<Run> HistorySource::runs(bool keep_iterations) const {
    if (paths.empty() == db.empty()) {
        throw input_error("give either result files or --db");
    }
    std::vector<Run> result;
    if (db.empty()) {
        auto options = reading.options();
        options.keep_iterations = keep_iterations;
        result = accept(ingest::load_history(std::vector<fs::path>(paths.begin(), paths.end()), options));
        order_by_ancestry(result, repo);
    } else {
        store::Database database(db, store::IfMissing::fail);
        for (const auto& run : stored_runs(database)) {
            result.push_back(database.load(run));
        }
    }
    return result;
}

History HistorySource::history() const {
    if (db.empty() || !paths.empty()) {
        return history_of(runs(false));
    }
    store::Database database(db, store::IfMissing::fail);
    return database.history(stored_runs(database), shard());
}

std::vector<Signal> HistorySource::signals(const config::Settings& settings, const store::Database& database) const {
    return analysis::find_signals(history(), settings, {database.triage(now()).decisions});
}

History HistorySource::history_of(std::vector<Run> runs) const {
    auto history = analysis::build_history(std::move(runs));
    std::erase_if(history.series, [part = shard()](const Series& series) { return !part.holds(*series.key); });
    return history;
}

std::vector<store::StoredRun> find_runs(const store::Database& database, const std::string& name) {
    const auto all = database.runs();
    std::vector<store::StoredRun> found;
    std::ranges::copy_if(all, std::back_inserter(found), [&](const store::StoredRun& run) {
        return std::to_string(run.number) == name || (!name.empty() && run.info.id == name);
    });
    if (found.empty() && name.size() >= 4) {
        std::ranges::copy_if(all, std::back_inserter(found),
                             [&](const store::StoredRun& run) { return run.info.commit.starts_with(name); });
    }
    if (found.empty()) {
        throw input_error(fmt::format("the history has no run '{}'", name),
                          "`regress history list` shows their numbers, ids and commits.");
    }
    return found;
}

} // namespace regress::cli
