#include "ingest/identity.h"

#include "ingest/readings.h"
#include "ingest/series_tally.h"
#include "model/repeats.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_map>

namespace regress::ingest {
namespace {

using text::is_one_of;

enum class Role { none, condition, environment, doubtful, detail, setting };

Role role_by_name(const std::string& name) {
    if (!condition_named(name).empty()) {
        return Role::condition;
    }
    const auto last = last_word_of(name);
    if (varies_by_run(name)) {
        return may_name_a_case(last) ? Role::doubtful : Role::none;
    }
    if (is_environment(name) || last == "version") {
        return Role::environment;
    }
    // An input's path says which input it is, but is often a temporary one. Tags and nodes are as ambiguous, and so is
    // the part of a suite that was chosen.
    return names_a_path(name) || is_one_of(last, {"tag", "node", "hash", "image", "header"}) ||
                   is_one_of(name,
                             {"only", "filter", "exclude", "exclude_exact", "rank", "baseline", "benchmark_config"})
               ? Role::detail
               : Role::setting;
}

Role role_of(const std::string& name) {
    thread_local std::unordered_map<std::string, Role> roles; // every record has the same names
    const auto known = roles.find(name);
    return known != roles.end() ? known->second : roles[name] = role_by_name(name);
}

/// Results from two drivers or two models of CPU are repeats on a farm. Those from two GPUs or runtimes are not.
bool tells_machines_apart(std::string_view fact) {
    // As pytest-benchmark and TorchBench name the architecture, the system, the GPU and the suite.
    if (is_one_of(fact, {"machine", "system", "device", "userbenchmark"})) {
        return true;
    }
    return text::has_any(text::tokens(fact), {"gpu", "cuda", "rocm", "python", "jdk", "vm", "runtime", "compiler",
                                              "arch", "goarch", "goos", "architecture"}) &&
           !text::contains(fact, "driver");
}

void sort_fields(Subject& subject, const Labels& fields, RunInfo& run, Labels& settings) {
    for (const auto& [name, value] : fields) {
        const auto role = value.empty() || subject.dimensions.contains(name) ? Role::none : role_of(name);
        if (role == Role::condition) {
            add_reading(run, name, value);
            // Among a benchmark's arguments, a clock may be one of several that a run tries.
            if (&settings == &subject.scope && condition_named(name) == clock_fact) {
                subject.details[name] = value;
            }
            continue;
        }
        if (role == Role::environment) {
            run.environment.try_emplace(name, value);
        }
        if (role == Role::none || (role == Role::doubtful && !is_plain_name(value)) || is_stamp(value) ||
            (role == Role::environment && !tells_machines_apart(name))) {
            continue;
        }
        if (role == Role::setting) {
            settings[name] = value;
        } else {
            subject.details[name] = names_a_path(name) ? fs::path(value).filename().string() : value;
        }
    }
}

struct DetailsTable {
    std::mutex mutex;
    std::map<Labels, std::uint32_t> numbers{{{}, 0}};
    std::vector<const Labels*> by_number{&numbers.begin()->first};
};

DetailsTable& details_table() {
    static auto& table = *new DetailsTable; // lives as long as the keys
    return table;
}

Labels details_of(const Measurement& result, const RunInfo& run) {
    auto& table = details_table();
    std::unique_lock lock(table.mutex);
    auto details = *table.by_number[result.details];
    lock.unlock();
    std::ranges::copy_if(run.environment, std::inserter(details, details.end()),
                         [](const auto& fact) { return tells_machines_apart(fact.first); });
    return details;
}

struct ResultOfRun {
    Measurement* result = nullptr;
    const RunInfo* run = nullptr;
};

/// The rows of each key that has several.
std::vector<std::vector<ResultOfRun>> namesakes_in(std::span<Run> runs) {
    thread_local SeriesTally tally;
    std::ranges::for_each(runs, [](const Run& run) { tally.add(run.measurements); });
    std::vector<std::vector<ResultOfRun>> groups;
    std::unordered_map<Key, std::size_t> places;
    for (auto& run : tally.has_repeats() ? runs : std::span<Run>()) {
        for (auto& result : run.measurements) {
            if (tally.repeats(result.key)) {
                const auto [place, is_new] = places.try_emplace(result.key, groups.size());
                (is_new ? groups.emplace_back() : groups[place->second]).push_back({&result, &run.info});
            }
        }
    }
    std::ranges::for_each(runs, [](const Run& run) { tally.clear(run.measurements); });
    return groups;
}

void split_by_details(std::span<const ResultOfRun> rows) {
    if (std::ranges::all_of(rows, [&](ResultOfRun row) {
            return row.result->details == rows[0].result->details &&
                   (row.run == rows[0].run || row.run->environment == rows[0].run->environment);
        })) {
        return;
    }
    std::vector<Labels> details;
    std::set<std::string> differing;
    for (const auto& row : rows) {
        details.push_back(details_of(*row.result, *row.run));
        std::vector<std::pair<std::string, std::string>> odd;
        std::ranges::set_symmetric_difference(details.front(), details.back(), std::back_inserter(odd));
        std::ranges::for_each(odd, [&](const auto& entry) { differing.insert(entry.first); });
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        auto key = *rows[i].result->key;
        for (const auto& [name, value] : details[i]) {
            if (differing.contains(name)) {
                key.dimensions[std::string(scope_prefix).append(detail_prefix).append(name)] = value;
            }
        }
        rows[i].result->key = intern(std::move(key));
    }
}

/// Among hundreds of benchmarks that repeat well, the odd one that does not is only noisy.
void mark_unlike(std::span<const std::vector<ResultOfRun>> groups) {
    constexpr double odd_share = 0.1;
    std::vector<std::span<const ResultOfRun>> unlike;
    std::size_t repeated = 0;
    for (const auto& rows : groups) {
        std::vector<double> figures;
        for (const auto& row : rows) {
            if (row.result->status == Status::ok) {
                figures.push_back(row.result->value);
            }
        }
        repeated += figures.size() > 1 ? 1U : 0U;
        if (differ_severalfold(std::move(figures), *rows[0].result->key)) {
            unlike.emplace_back(rows);
        }
    }
    if (static_cast<double>(unlike.size()) > odd_share * static_cast<double>(repeated)) {
        for (const auto rows : unlike) {
            std::ranges::for_each(rows, [](ResultOfRun row) {
                row.result->flaw = row.result->status == Status::ok ? Flaw::pooled : row.result->flaw;
            });
        }
    }
}

} // namespace

void add_settings(Subject& subject, const Labels& settings, RunInfo& run) {
    sort_fields(subject, settings, run, subject.scope);
}

void add_details(Subject& subject, const Labels& details, RunInfo& run) {
    sort_fields(subject, details, run, subject.details);
}

void add_environment(RunInfo& run, const Labels& facts) {
    for (const auto& [name, value] : facts) {
        if (role_of(name) == Role::condition) {
            add_reading(run, name, value);
        } else if (is_environment(name)) {
            run.environment.try_emplace(name, value);
        }
    }
}

std::uint32_t number_of(const Labels& details) {
    // Most records of a file have the same, and threads need not wait for each other to learn that.
    thread_local std::pair<Labels, std::uint32_t> last;
    if (details.empty() || details == last.first) {
        return details.empty() ? 0 : last.second;
    }
    auto& table = details_table();
    const std::scoped_lock lock(table.mutex);
    const auto [entry, is_new] = table.numbers.try_emplace(details, static_cast<std::uint32_t>(table.by_number.size()));
    if (is_new) {
        table.by_number.push_back(&entry->first);
    }
    last = *entry;
    return entry->second;
}

void tell_apart(std::span<Run> runs) {
    const auto groups = namesakes_in(runs);
    if (!groups.empty()) {
        std::ranges::for_each(groups, split_by_details);
        mark_unlike(namesakes_in(runs));
    }
}

} // namespace regress::ingest
