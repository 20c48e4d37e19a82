#include "app/history_source.h"

#include "analysis/history/history.h"
#include "app/migration/migration.h"
#include "ingest/packages.h"
#include "ingest/runs.h"
#include "ingest/validity.h"
#include "model/packages.h"
#include "support/console.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

/// A run whose commit the branch does not have stays behind the run before it.
template <typename Item>
void order_by_ancestry(std::vector<Item>& runs, const std::string& repo, const std::string& branch) {
    if (repo.empty()) {
        return;
    }
    std::vector<std::string> commits(runs.size());
    std::ranges::transform(runs, commits.begin(), [](const Item& run) { return run.info.commit; });
    std::map<std::pair<std::size_t, std::size_t>, Item> ordered;
    std::size_t rank = 0;
    for (const auto& own : git::Repository(repo).ancestry_ranks(commits, branch)) {
        rank = own.value_or(rank);
        ordered.emplace(std::pair(rank, ordered.size()), std::move(runs[ordered.size()]));
    }
    std::ranges::transform(ordered, runs.begin(), [](auto& entry) { return std::move(entry.second); });
}

/// The number of runs on each branch that has a name.
template <typename Item>
std::map<std::string, std::size_t> branches_of(const std::vector<Item>& runs) {
    std::map<std::string, std::size_t> counts;
    for (const auto& run : runs) {
        ++counts[run.info.branch];
    }
    counts.erase("");
    return counts;
}

std::string commonest(const std::map<std::string, std::size_t>& counts) {
    return counts.empty() ? ""
                          : std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

/// A label that is new in every run leaves nothing to detect a change in.
void warn_if_scattered(const History& history) {
    constexpr std::size_t least_runs = 4;
    const auto is_lone = [](const Series& series) { return series.points.size() == 1; };
    if (history.runs.size() < least_runs ||
        2 * std::ranges::count_if(history.series, is_lone) <= std::ssize(history.series)) {
        return;
    }
    const auto twins = std::ranges::adjacent_find(history.series, [&](const Series& one, const Series& other) {
        return is_lone(one) && is_lone(other) && one.key->benchmark == other.key->benchmark &&
               one.key->metric == other.key->metric && one.points[0].run != other.points[0].run;
    });
    if (twins != history.series.end()) {
        console::warn(
            text::printable(fmt::format("most series have only one result, such as {} and {}. If a table's column "
                                        "varies by run, call it a `remark` under `columns` in regress.yaml",
                                        label(*twins->key), label(*std::next(twins)->key))));
    }
}

void add_packages(std::span<Run> runs, const fs::path& file) {
    const auto inside = fs::weakly_canonical(file).lexically_relative(fs::weakly_canonical(runs.back().info.source));
    const auto name = inside.empty() || *inside.begin() == ".." ? file.filename() : inside;
    const auto add = [](Run& run, const fs::path& list) {
        run.info.environment[packages_fact] = requirements_of(ingest::read_packages(list));
    };
    for (auto& run : runs.first(runs.size() - 1)) {
        try {
            if (std::error_code absent; fs::is_regular_file(run.info.source / name, absent)) {
                add(run, run.info.source / name);
            }
        } catch (const Error& error) {
            console::warn(error.what());
        }
    }
    const auto own = runs.back().info.source / name;
    std::error_code absent;
    add(runs.back(), !fs::exists(file) && fs::exists(own, absent) ? own : file);
}

} // namespace

std::optional<git::Repository> repository_here(const std::string& path) {
    try {
        return git::Repository(path.empty() ? "." : path);
    } catch (const Error&) {
        if (!path.empty()) {
            throw;
        }
        return std::nullopt;
    }
}

Timeline timeline_of(const Branch& branch) {
    std::vector<RunInfo> infos;
    std::vector<RunNumber> numbers;
    for (const auto& run : branch.runs) {
        infos.push_back(run.info);
        numbers.push_back(run.number);
    }
    return Timeline(std::move(infos), std::move(numbers));
}

store::Database open_history(const fs::path& file, store::Access access, const config::Settings& settings) {
    return {file, access,
            [settings](store::Database& database, int format) { migrate_database(database, format, settings); }};
}

Branch HistorySource::branch(store::Database& database) const {
    Branch found{reading.branch, store::runs(database)};
    found.name = found.name.empty() ? commonest(branches_of(found.runs)) : found.name;
    std::erase_if(found.runs, [&](const store::StoredRun& run) {
        return run.bad || (!run.info.branch.empty() && run.info.branch != found.name);
    });
    order_by_ancestry(found.runs, repo, found.name);
    return found;
}

std::vector<Run> HistorySource::runs(bool keep_iterations) const {
    if (paths.empty() == db.empty()) {
        throw input_error("give either result files or --db");
    }
    std::vector<Run> result;
    if (db.empty()) {
        auto options = reading;
        options.keep_iterations = keep_iterations;
        auto results = ingest::load_history(paths, options);
        keep_one_branch(results, reading.branch);
        result = accept(std::move(results), reading);
        order_by_ancestry(result, repo, reading.branch);
    } else {
        auto database = open_history(db, store::Access::read, {});
        database.read([&] {
            for (const auto& run : branch(database).runs) {
                result.push_back({run.info, store::measurements(database, run.number)});
            }
        });
    }
    return result;
}

History HistorySource::history() const {
    if (!is_database()) {
        return history_of(runs(false));
    }
    History history;
    auto database = open_history(db, store::Access::read, {});
    database.read([&] { history = store::history(database, branch(database).runs, shard); });
    return history;
}

History HistorySource::history_of(std::vector<Run> runs) const {
    for (auto& run : runs) {
        ingest::discount_mostly_failed(run.measurements);
    }
    auto history = analysis::build_history(std::move(runs));
    warn_if_scattered(history);
    std::erase_if(history.series, [&](const Series& series) { return !shard.holds(*series.key); });
    return history;
}

void keep_one_branch(ingest::Results& results, const std::string& wanted) {
    const auto counts = branches_of(results.runs);
    const auto is_from_table = [](const Run& run) {
        return text::is_one_of(run.info.format, {"csv", "regress", "regress-csv"});
    };
    if (counts.size() < 2 || std::ranges::none_of(results.runs, is_from_table)) {
        return;
    }
    const auto kept = counts.contains(wanted) ? wanted : commonest(counts);
    if (kept != wanted) {
        results.warnings.push_back(fmt::format("{}: has {} branches{}, so only '{}' is used; choose with --branch",
                                               results.runs[0].info.source, counts.size(),
                                               wanted.empty() ? "" : " and none is '" + wanted + "'", kept));
    }
    std::erase_if(results.runs, [&](const Run& run) { return !run.info.branch.empty() && run.info.branch != kept; });
}

std::vector<Run> accept(ingest::Results results) {
    constexpr std::size_t most_shown = 10; // more are not read
    // Earlier runs were warned of in their time.
    if (!results.runs.empty()) {
        for (const auto& measurement : results.runs.back().measurements) {
            if (const auto ratio = discord(measurement)) {
                results.warnings.push_back(fmt::format(
                    "{}: the trials of {} differ {:.0f}-fold, and may be different benchmarks under one name",
                    results.runs.back().info.source, label(*measurement.key), *ratio));
            }
        }
    }
    const auto count = results.warnings.size();
    std::ranges::for_each(std::span(results.warnings).first(std::min(count, most_shown)),
                          [](const std::string& warning) { console::warn(text::printable(warning)); });
    if (count > most_shown) {
        console::warn(fmt::format("and {} more", count - most_shown));
    }
    return std::move(results.runs);
}

std::vector<Run> accept(ingest::Results results, const ingest::Options& reading) {
    auto runs = accept(std::move(results));
    for (const auto& fact : runs.empty() ? Labels{} : reading.environment) {
        runs.back().info.environment.insert(fact);
    }
    if (!runs.empty() && !reading.packages.empty()) {
        add_packages(runs, reading.packages);
    }
    return runs;
}

void name_tonight(std::vector<Run>& runs, const std::string& name) {
    const auto number = environment_variable("GITHUB_RUN_ID");
    auto& info = runs.back().info;
    if (!name.empty()) {
        info.id = name;
        info.identity.clear();
    } else if (runs.size() == 1 && info.identity.empty() && !number.empty() && !workflow_run(info.id)) {
        info.id = "gh" + number;
        info.time = info.time.value_or(now());
    }
}

} // namespace regress::app
