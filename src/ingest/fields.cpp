#include "ingest/fields.h"

#include "model/guess.h"
#include "model/units.h"
#include "support/limits.h"
#include "support/numbers.h"
#include "support/text.h"
#include "support/time.h"

#include <algorithm>
#include <cmath>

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

} // namespace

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

bool is_remark(std::string_view name) {
    return text::has_any(words_of(name),
                         {"note", "notes", "remark", "remarks", "comment", "comments", "description", "memo",
                          "annotation", "observations", "reason", "author", "ticket", "issue", "tester"});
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
    // `gpu.name` says it only together with the object around it.
    const bool needs_outer = is_one_of(name.substr(name.rfind('.') + 1), {"name", "model", "version"});
    auto words = needs_outer ? text::tokens(name) : words_of(name);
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
        const auto sort = guess_meaning(text::join(words, "_"), unit).sort;
        return looks_measured(value) || is_of_speed(sort) || sort == Sort::failures ||
               text::has_any(words, {"mean", "median", "avg", "std", "stddev", "peak", "rss", "usage", "used", "score",
                                     "accuracy", "loss", "completed", "total"});
    });
    return fields;
}

std::string last_word_of(std::string_view name) {
    const auto words = words_of(name);
    return words.empty() ? "" : words.back();
}

bool names_a_path(std::string_view name) {
    return is_place(last_word_of(name));
}

} // namespace regress::ingest
