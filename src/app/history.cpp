#include "app/history.h"

#include "app/adding.h"
#include "app/run_profiles.h"
#include "ingest/large_export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace regress::app {
namespace {

using store::Access;
using store::Database;

constexpr const char* list_hint = "`regress history list` shows their numbers, ids and commits.";

/// For each way to read a name that fits any run, those runs.
std::map<std::string, std::set<RunNumber>> readings_of(std::span<const StoredRun> runs, const std::string& name,
                                                       const std::optional<git::Repository>& repository) {
    constexpr std::size_t shortest_commit = 4; // as in git
    const auto as = [&](const std::string& sort) {
        return name.starts_with(sort + ":") ? name.substr(sort.size() + 1) : name;
    };
    const auto number = as("number");
    const auto id = as("id");
    const auto commit = as("commit");
    const auto tag = as("tag");
    const auto tagged = repository ? repository->find("refs/tags/" + tag).value_or("") : "";
    std::map<std::string, std::set<RunNumber>> readings;
    for (const auto& run : runs) {
        if ((!tag.empty() && run.info.version == tag) ||
            (run.info.commit.size() >= shortest_commit && tagged.starts_with(run.info.commit))) {
            readings["tag:" + tag].insert(run.number);
        }
        if (to_string(run.number) == number) {
            readings["number:" + number].insert(run.number);
        }
        if (!id.empty() && run.info.id == id) {
            readings["id:" + id].insert(run.number);
        }
        if (!commit.empty() &&
            (run.info.commit == commit || (commit.size() >= shortest_commit && run.info.commit.starts_with(commit)))) {
            readings["commit:" + run.info.commit].insert(run.number);
        }
    }
    // A whole commit is not the start of another.
    if (readings.contains("commit:" + commit)) {
        std::erase_if(readings, [&](const auto& entry) {
            return entry.first.starts_with("commit:") && entry.first != "commit:" + commit;
        });
    }
    return readings;
}

std::set<RunNumber> runs_named(std::span<const StoredRun> runs, const std::string& name, Breadth breadth,
                               const std::optional<git::Repository>& repository) {
    constexpr std::size_t most_shown = 8;
    std::set<RunNumber> numbers;
    std::vector<std::string> choices;
    const auto readings = readings_of(runs, name, repository);
    for (const auto& [reading, own] : readings) {
        numbers.insert(own.begin(), own.end());
        choices.push_back(reading);
    }
    if (numbers.empty()) {
        throw input_error(fmt::format("the history has no run '{}'", name), list_hint);
    }
    if (breadth != Breadth::any &&
        std::ranges::any_of(readings, [&](const auto& entry) { return entry.second != numbers; })) {
        choices.resize(std::min(choices.size(), most_shown));
        throw input_error(fmt::format("'{}' can be read in several ways, so nothing was changed", name),
                          fmt::format("Write {}.", fmt::join(choices, " or ")));
    }
    if (breadth == Breadth::one && numbers.size() > 1) {
        throw input_error(
            fmt::format("'{}' fits {} runs, so nothing was changed", name, numbers.size()),
            fmt::format("Name one, such as number:{}, or pass --all. {}", to_string(*numbers.rbegin()), list_hint));
    }
    return numbers;
}

void carry_out(const Edit& edit, const std::function<void(Database&)>& plan,
               const std::function<void(Database&)>& change) {
    auto database = open_history(edit.db, edit.is_dry_run ? Access::read : Access::write, edit.settings);
    if (edit.is_dry_run) {
        database.read([&] { plan(database); });
        return;
    }
    database.write([&] {
        plan(database);
        change(database);
    });
}

std::vector<StoredRun> delete_runs(const Edit& edit, store::Removal removal,
                                   const std::function<std::vector<StoredRun>(Database&)>& choose) {
    std::vector<StoredRun> runs;
    carry_out(
        edit, [&](Database& database) { runs = choose(database); },
        [&](Database& database) {
            std::ranges::for_each(
                runs, [&](const StoredRun& run) { store::remove_run(database, run.info.identity, removal); });
        });
    return runs;
}

/// Each branch counts its own runs and those that name none. One of the latter stays while any branch keeps it, unless
/// a branch loses a later run: a gap in its past would look like a step.
std::vector<StoredRun> runs_to_prune(std::vector<StoredRun> runs, const Pruning& pruning) {
    std::map<std::string, std::size_t> newer; // each branch's good runs so far, from the newest
    for (const auto& run : runs) {
        if (!run.info.branch.empty()) {
            newer[run.info.branch] = 0;
        }
    }
    if (!pruning.branch.empty() && !newer.contains(pruning.branch)) {
        throw input_error(fmt::format("the history has no branch '{}'", pruning.branch));
    }
    if (newer.empty()) {
        newer[""] = 0;
    }
    std::vector<StoredRun> pruned;
    bool has_gap = false;
    std::ranges::reverse(runs);
    for (const auto& run : runs) {
        const auto& info = run.info;
        bool is_kept = false;
        for (auto& [branch, count] : newer) {
            if (info.branch.empty() || info.branch == branch) {
                is_kept |= count < pruning.keep && !(info.branch.empty() && has_gap);
                count += run.bad ? 0U : 1U;
            }
        }
        if (!is_kept && (pruning.branch.empty() || info.branch == pruning.branch) &&
            (!pruning.before || (info.time && info.time < pruning.before))) {
            has_gap = true;
            pruned.push_back(run);
        }
    }
    if (pruning.branch.empty() && !runs.empty() && pruned.size() == runs.size()) {
        throw input_error("this would delete every run, so nothing was changed", "Check the date, or add --keep.");
    }
    return {pruned.rbegin(), pruned.rend()};
}

/// The number of series of `from`.
std::size_t check_rename(Database& database, const std::string& from, const std::string& to) {
    // By branch and machine, the places of the first and the last run of each name.
    std::map<std::pair<std::string, std::string>, std::map<std::string_view, std::pair<std::size_t, std::size_t>>>
        lifetimes;
    std::set<Key> series;
    const auto runs = store::runs(database);
    for (std::size_t place = 0; place < runs.size(); ++place) {
        for (const auto& result : store::results(database, runs[place].number)) {
            if (const auto& name = result.key->benchmark; name == from || name == to) {
                lifetimes[{runs[place].info.branch, machine_of(*result.key)}]
                    .try_emplace(name, place, place)
                    .first->second.second = place;
                series.insert(name == from ? result.key : nullptr);
            }
        }
    }
    series.erase(nullptr);
    if (series.empty()) {
        throw input_error(fmt::format("the history has no benchmark '{}' to rename", from));
    }
    for (const auto& entry : lifetimes) {
        const auto& both = entry.second;
        if (both.size() == 2 && both.at(from).first <= both.at(to).second &&
            both.at(to).first <= both.at(from).second) {
            throw input_error(
                fmt::format("'{}' and '{}' were measured side by side, from run {} on, so they are two benchmarks",
                            from, to, to_string(runs[std::max(both.at(from).first, both.at(to).first)].number)),
                "Nothing was changed. Choose a name that is free.");
        }
    }
    return series.size();
}

} // namespace

std::vector<StoredRun> find_runs(Database& database, const std::vector<std::string>& names, Breadth breadth,
                                 const std::string& repo) {
    const auto repository = repository_here(repo);
    const auto all = store::runs(database);
    std::vector<StoredRun> found;
    std::set<RunNumber> seen;
    for (const auto& name : names) {
        const auto numbers = runs_named(all, name, breadth, repository);
        std::ranges::copy_if(all, std::back_inserter(found), [&](const StoredRun& run) {
            return numbers.contains(run.number) && seen.insert(run.number).second;
        });
    }
    return found;
}

Run load_run(Database& database, const StoredRun& run) {
    Run whole{run.info};
    database.read([&] { whole.measurements = store::measurements(database, run.number); });
    return whole;
}

AddedRuns add_runs(const HistorySource& source, const std::string& run_name, const config::Settings& settings) {
    auto paths = source.paths;
    const auto large = std::stable_partition(paths.begin(), paths.end(), std::not_fn(ingest::is_large_export));
    std::vector<Run> runs;
    if (large != paths.begin()) {
        runs = accept(ingest::load_history({paths.begin(), large}, source.reading), source.reading);
        name_tonight(runs, run_name);
    }
    const auto profiles = summarise_profiles(runs, source.reading.mappings.profiles);
    AddedRuns count;
    auto database = open_history(source.db, Access::create, settings);
    database.write([&] {
        const auto add = [&](std::vector<Run> some) {
            for (auto& run : some) {
                ++(add_run(database, std::move(run)).changed ? count.added : count.known);
            }
        };
        std::for_each(large, paths.end(),
                      [&](const fs::path& path) { ingest::load_in_pieces(path, source.reading, add); });
        for (std::size_t i = 0; i < runs.size(); ++i) {
            ++(add_run(database, std::move(runs[i]), 0, profiles[i]).changed ? count.added : count.known);
        }
    });
    return count;
}

std::vector<StoredRun> list_runs(const HistorySource& source) {
    std::vector<StoredRun> runs;
    auto database = open_history(source.db, Access::read, {});
    database.read([&] { runs = source.repo.empty() ? store::runs(database) : source.branch(database).runs; });
    return runs;
}

std::vector<Run> load_runs(const HistorySource& source, const std::vector<std::string>& names) {
    std::vector<Run> runs;
    auto database = open_history(source.db, Access::read, {});
    database.read([&] {
        for (const auto& run : find_runs(database, names, Breadth::any, source.repo)) {
            runs.push_back(load_run(database, run));
        }
    });
    return runs;
}

std::vector<StoredRun> remove_runs(const Edit& edit, const std::vector<std::string>& names, Breadth breadth) {
    return delete_runs(edit, store::Removal::wrong,
                       [&](Database& database) { return find_runs(database, names, breadth, edit.repo); });
}

std::vector<StoredRun> prune_runs(const Edit& edit, const Pruning& pruning) {
    return delete_runs(edit, store::Removal::pruned,
                       [&](Database& database) { return runs_to_prune(store::runs(database), pruning); });
}

std::vector<StoredRun> mark_runs(const Edit& edit, const std::string& name, const std::string& branch,
                                 const std::optional<std::string>& reason) {
    std::vector<StoredRun> runs;
    carry_out(
        edit,
        [&](Database& database) {
            runs = find_runs(database, {name}, Breadth::one_commit_or_id, edit.repo);
            std::erase_if(runs, [&](const StoredRun& run) {
                return !branch.empty() && !run.info.branch.empty() && run.info.branch != branch;
            });
            if (runs.empty()) {
                throw input_error(fmt::format("the branch '{}' has no run '{}'", branch, name), list_hint);
            }
            if (!std::ranges::all_of(runs,
                                     [&](const StoredRun& run) { return run.info.branch == runs[0].info.branch; })) {
                throw input_error(fmt::format("'{}' fits runs of several branches, so nothing was changed", name),
                                  "Pass --branch, or a run's number.");
            }
        },
        [&](Database& database) {
            std::ranges::for_each(runs,
                                  [&](const StoredRun& run) { store::mark_run(database, run.info.identity, reason); });
        });
    return runs;
}

std::size_t rename_benchmark(const Edit& edit, const std::string& from, const std::string& to) {
    if (to == from || to.empty() || text::trim(to) != to) {
        throw input_error(fmt::format("'{}' cannot be the new name", to),
                          "It must differ from the old one, and have no spaces at its ends.");
    }
    std::size_t series = 0;
    carry_out(
        edit, [&](Database& database) { series = check_rename(database, from, to); },
        [&](Database& database) { store::rename_benchmark(database, from, to); });
    return series;
}

void undo_rename(const Edit& edit, const std::string& from, const std::string& to) {
    carry_out(
        edit,
        [&](Database& database) {
            if (!store::was_renamed(database, from, to)) {
                throw input_error(fmt::format("'{}' was not renamed to '{}'", from, to));
            }
        },
        [&](Database& database) { store::undo_rename(database, from, to); });
}

} // namespace regress::app
