#include "ingest/identity.h"

#include "model/condense.h"
#include "model/meaning.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>
#include <unordered_map>

namespace regress::ingest {
namespace {

using text::is_one_of;
using Words = std::vector<std::string>;

/// Of a field's own name, without those of the objects around it.
Words words_of(std::string_view name) {
    return text::tokens(name.substr(name.rfind('.') + 1));
}

bool is_place(std::string_view word) {
    return is_one_of(word, {"dir", "directory", "path", "file", "filename", "json", "csv"});
}

/// A date, a digest, a nightly build's version or an address in memory.
bool is_stamp(std::string_view value) {
    constexpr std::size_t shortest = 12; // fewer hexadecimal digits may be a shape or a mask
    const auto is_digest = [](std::string_view word) {
        return word.size() >= shortest && word.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
               !text::whole_number(word) && word.find_first_of("123456789") != std::string_view::npos;
    };
    return value.size() >= 8 && (text::contains(value, " at 0x") || text::contains(value, ".dev20") ||
                                 (value.starts_with("20") && !text::whole_number(value) && parse_date(value)) ||
                                 std::ranges::any_of(text::tokens(value), is_digest));
}

enum class Role { none, environment, doubtful, detail, setting };

Role role_by_name(const std::string& name) {
    const auto words = words_of(name);
    if (words.empty() || varies_by_run(name)) {
        return !words.empty() && may_name_a_case(words.back()) ? Role::doubtful : Role::none;
    }
    if (is_environment(name) || words.back() == "version") {
        return Role::environment;
    }
    // An input's path says which input it is, but is often a temporary one. Tags and nodes are as ambiguous, and so is
    // the part of a suite that was chosen.
    return is_place(words.back()) || is_one_of(words.back(), {"tag", "node", "hash", "image", "header"}) ||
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
    return std::ranges::any_of(text::tokens(fact),
                               [](const std::string& word) {
                                   return is_one_of(word, {"gpu", "cuda", "rocm", "python", "jdk", "vm", "runtime",
                                                           "compiler", "arch", "goarch", "goos", "architecture"});
                               }) &&
           !text::contains(fact, "driver");
}

void sort_fields(Subject& subject, const Labels& fields, RunInfo& run, Labels& settings) {
    for (const auto& [name, value] : fields) {
        const auto role = value.empty() || subject.dimensions.contains(name) ? Role::none : role_of(name);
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
            subject.details[name] = is_place(words_of(name).back()) ? fs::path(value).filename().string() : value;
        }
    }
}

void flatten(const Json& value, const std::string& name, Labels& fields) {
    // A longer list is one of results.
    constexpr std::size_t longest_list = 8;
    if (value.is_object()) {
        for (const auto& [inner, member] : value.members()) {
            flatten(member, name + "." + inner, fields);
        }
        return;
    }
    std::vector<std::string> items;
    for (const auto& item : value.items()) {
        items.push_back(item.text());
        if (items.back().empty() || looks_measured(items.back()) ||
            (items.size() > longest_list && !item.is_string())) {
            return;
        }
    }
    if (auto text = value.is_array() ? text::join(items, " ") : value.text(); !text.empty()) {
        fields[name] = text.size() > limits::name_bytes ? text::digest(text).substr(0, 8) : std::move(text);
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

struct Row {
    Measurement* result = nullptr;
    const RunInfo* run = nullptr;
};

/// The rows of each key that has several.
std::vector<std::vector<Row>> namesakes_in(std::span<Run> runs) {
    thread_local std::vector<std::uint32_t> counts; // by key
    const auto for_each_row = [&](auto visit) {
        for (auto& run : runs) {
            std::ranges::for_each(run.measurements, [&](Measurement& result) { visit(Row{&result, &run.info}); });
        }
    };
    bool has_namesakes = false;
    for_each_row([&](Row row) {
        if (const auto serial = row.result->key->serial; serial >= counts.size()) {
            counts.resize(2 * serial + 1);
        }
        has_namesakes |= counts[row.result->key->serial]++ > 0;
    });
    std::vector<std::vector<Row>> groups;
    std::unordered_map<Key, std::size_t> places;
    if (has_namesakes) {
        for_each_row([&](Row row) {
            if (counts[row.result->key->serial] > 1) {
                const auto [place, is_new] = places.try_emplace(row.result->key, groups.size());
                (is_new ? groups.emplace_back() : groups[place->second]).push_back(row);
            }
        });
    }
    for_each_row([&](Row row) { counts[row.result->key->serial] = 0; });
    return groups;
}

void split_by_details(std::span<const Row> rows) {
    if (std::ranges::all_of(rows, [&](Row row) {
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
void mark_unlike(std::span<const std::vector<Row>> groups) {
    constexpr double odd_share = 0.1;
    std::vector<std::span<const Row>> unlike;
    std::size_t repeated = 0;
    for (const auto& rows : groups) {
        Measurement pooled;
        for (const auto& row : rows) {
            if (row.result->status == Status::ok) {
                pooled.trials.push_back({.centre = row.result->value});
            }
        }
        const auto& key = *rows[0].result->key;
        repeated += pooled.trials.size() > 1 ? 1U : 0U;
        // Small counts, far tails and times lost to chance do treble by themselves.
        if (discord(pooled) && range_of(key) != Range::not_negative &&
            (sort_of(key) == Sort::speed || sort_of(key) == Sort::size || key.metric == "value" ||
             key.metric == "instructions")) {
            unlike.emplace_back(rows);
        }
    }
    if (static_cast<double>(unlike.size()) > odd_share * static_cast<double>(repeated)) {
        for (const auto rows : unlike) {
            std::ranges::for_each(rows, [](Row row) {
                row.result->flaw = row.result->status == Status::ok ? Flaw::pooled : row.result->flaw;
            });
        }
    }
}

} // namespace

bool is_remark(std::string_view name) {
    return std::ranges::any_of(words_of(name), [](const std::string& word) {
        return is_one_of(word, {"note", "notes", "remark", "remarks", "comment", "comments", "description", "memo",
                                "annotation", "observations", "reason", "author", "ticket", "issue", "tester"});
    });
}

bool varies_by_run(std::string_view name) {
    const auto words = words_of(name);
    if (words.empty() || is_remark(name)) {
        return true;
    }
    const auto whole = text::join(words, "_");
    const auto& last = words.back();
    const bool is_when = is_one_of(last, {"date", "timestamp", "datetime", "at", "started", "finished"}) ||
                         is_one_of(whole, {"time", "test_time", "start_time", "end_time"});
    const bool is_where =
        (is_one_of(last, {"host", "hostname", "port", "url", "link", "arn", "pid", "worker"}) && words[0] != "no") ||
        is_one_of(whole, {"output", "node_name"}) ||
        (is_place(last) && is_one_of(words[0], {"output", "out", "result", "results", "log", "save"}));
    const bool is_which_run =
        is_one_of(last, {"uuid", "seed", "attempt", "trial", "sha", "commit", "branch", "partitions"}) ||
        is_one_of(whole, {"id", "index", "row", "rep", "repetition", "run", "job", "build", "message", "subject", "pr",
                          "ci_build", "ci_job", "pipeline"}) ||
        (words.size() > 1 && is_one_of(words[1], {"id", "number", "index", "hash", "name", "message", "conclusion"}) &&
         is_one_of(words[0],
                   {"run", "job", "build", "workflow", "request", "partition", "commit", "git", "repetition"})) ||
        is_one_of(whole, {"gpu_id", "device_id", "device_index"});
    const bool is_effort = is_one_of(whole, {"iterations", "rounds", "samples", "repeat", "repetitions", "forks",
                                             "epochs", "timeout", "min_rounds", "min_time", "max_time"}) ||
                           words[0] == "warmup";
    return is_when || is_where || is_which_run || is_effort;
}

bool may_name_a_case(std::string_view name) {
    return is_one_of(text::lower(name), {"build", "index", "output", "description", "job", "id", "subject", "message",
                                         "url", "pipeline", "worker"});
}

bool is_plain_name(std::string_view value) {
    constexpr std::ptrdiff_t most_digits = 1; // as in `O2`
    return !text::whole_number(value) && std::ranges::count_if(value, text::is_digit) <= most_digits &&
           !is_place(text::lower(value.substr(value.rfind('.') + 1))) &&
           (value.size() < 4 || !text::is_digit(value.back()));
}

bool is_environment(std::string_view name) {
    auto words = words_of(name);
    const auto qualifiers = std::erase_if(words, [](const std::string& word) {
        return is_one_of(word, {"info", "name", "model", "type", "brand", "version", "nvidia"});
    });
    return !words.empty() && !(qualifiers == 0 && words[0] == "cuda") &&
           std::ranges::all_of(words, [](const std::string& word) {
               return is_one_of(word,
                                {"gpu", "driver", "cuda", "cudnn", "rocm", "hip", "oneapi", "runtime", "jdk", "vm"});
           });
}

bool looks_measured(std::string_view value) {
    constexpr std::size_t most_typed_digits = 4;
    const auto number = parse_plain_number(value);
    auto digits = value.substr(0, value.find_first_of("eE"));
    if (!number || *number == std::floor(*number)) {
        return false;
    }
    digits = digits.substr(0, digits.find_last_not_of('0') + 1);
    digits.remove_prefix(std::min(digits.find_first_not_of("-0."), digits.size()));
    return static_cast<std::size_t>(std::ranges::count_if(digits, text::is_digit)) > most_typed_digits;
}

Labels fields_of(const Json& record, std::initializer_list<std::string_view> used) {
    Labels fields;
    for (const auto& [name, value] : record.members()) {
        if (!is_one_of(name, used)) {
            flatten(value, name, fields);
        }
    }
    return fields;
}

Labels without_figures(Labels fields) {
    std::erase_if(fields, [](const auto& field) {
        const auto& [name, value] = field;
        if (!parse_plain_number(value.substr(0, value.find(' ')))) {
            return value == "NaN";
        }
        // A size in the name, or a count, is more often an input's than a result's.
        const auto words = words_of(name);
        const auto unit = unit_in_name(name.substr(name.rfind('.') + 1)).unit;
        const auto sort = sort_of({"", text::join(words, "_"), {}, unit.name});
        return looks_measured(value) || is_of_speed(sort) || sort == Sort::failures ||
               std::ranges::any_of(words, [](const std::string& word) {
                   return is_one_of(word, {"mean", "median", "avg", "std", "stddev", "peak", "rss", "usage", "used",
                                           "score", "accuracy", "loss", "completed", "total"});
               });
    });
    return fields;
}

void add_settings(Subject& subject, const Labels& settings, RunInfo& run) {
    sort_fields(subject, settings, run, subject.scope);
}

void add_details(Subject& subject, const Labels& details, RunInfo& run) {
    sort_fields(subject, details, run, subject.details);
}

void add_environment(RunInfo& run, const Labels& facts) {
    std::ranges::copy_if(facts, std::inserter(run.environment, run.environment.end()),
                         [](const auto& fact) { return is_environment(fact.first); });
}

std::uint32_t number_of(const Labels& details) {
    if (details.empty()) {
        return 0;
    }
    auto& table = details_table();
    const std::scoped_lock lock(table.mutex);
    const auto [entry, is_new] = table.numbers.try_emplace(details, static_cast<std::uint32_t>(table.by_number.size()));
    if (is_new) {
        table.by_number.push_back(&entry->first);
    }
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
