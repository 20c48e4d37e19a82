#include "ingest/reader.h"

#include <algorithm>
#include <set>

namespace regress::ingest {
namespace {

using Words = std::vector<std::string_view>;

bool is_name(std::string_view word) {
    return word.starts_with("Benchmark") && (word.size() == 9 || word[9] < 'a' || word[9] > 'z');
}

/// An iteration count, then pairs of a value and a unit.
bool is_result(std::span<const std::string_view> words) {
    return words.size() >= 3 && words.size() % 2 == 1 && text::whole_number(words[0]) && parse_plain_number(words[1]) &&
           !parse_plain_number(words[2]);
}

bool recognises(const Input& input) {
    if (input.json || !text::contains(input.text, "Benchmark")) {
        return false;
    }
    return std::ranges::any_of(text::split(input.text, '\n'), [](std::string_view line) {
        const auto words =
            text::contains(line, "Benchmark") || text::contains(line, "ns/op") ? text::words(line) : Words{};
        return !words.empty() && ((is_name(words[0]) && is_result(std::span(words).subspan(1))) ||
                                  (is_result(words) && words[2] == "ns/op") || line.starts_with("--- FAIL: Benchmark"));
    });
}

struct Result {
    std::string name; ///< without the GOMAXPROCS suffix
    std::string procs;
    std::string package;
    Words pairs; ///< none for a failure
};

Result result_of(std::string_view name, const std::string& package, std::span<const std::string_view> pairs) {
    const auto dash = name.rfind('-');
    const bool suffixed = dash != std::string_view::npos && text::whole_number(name.substr(dash + 1));
    return {std::string(name.substr(0, suffixed ? dash : name.size())),
            suffixed ? std::string(name.substr(dash + 1)) : "",
            package,
            {pairs.begin(), pairs.end()}};
}

struct Log {
    std::vector<Result> results;
    Labels configuration;
    std::map<std::string_view, Words> unit_metadata;
    std::map<std::pair<std::string, std::string>, std::set<std::string>> suffixes; ///< by package and name

    void add(std::string_view name, std::span<const std::string_view> pairs) {
        const auto& result = results.emplace_back(result_of(name, configuration["pkg"], pairs));
        auto& seen = suffixes[{result.package, result.name}];
        if (!pairs.empty()) {
            seen.insert(result.procs);
        }
        require_at_most(suffixes.size(), limits::series_per_file, "series");
    }
};

Log parse_log(std::string_view text) {
    Log log;
    std::string_view pending; // a benchmark that prints splits its line in two
    for (const auto line : text::split(text, '\n')) {
        const auto words = text::words(line);
        const std::span<const std::string_view> rest = std::span(words).subspan(words.empty() ? 0 : 1);
        if (words.empty()) {
            continue;
        }
        if (is_name(words[0])) {
            pending = is_result(rest) ? "" : words[0];
            if (is_result(rest)) {
                log.add(words[0], rest.subspan(1));
            }
        } else if (!pending.empty() && is_result(words) && text::contains(words[2], "/")) {
            log.add(std::exchange(pending, {}), rest);
        } else if (words.size() >= 3 && words[0] == "---" && words[1] == "FAIL:" && is_name(words[2])) {
            log.add(words[2], {});
        } else if (words.size() >= 3 && words[0] == "Unit") {
            log.unit_metadata[words[1]].insert(log.unit_metadata[words[1]].end(), words.begin() + 2, words.end());
        } else if (words[0].ends_with(':') && line[0] >= 'a' && line[0] <= 'z') {
            log.configuration[std::string(words[0].substr(0, words[0].size() - 1))] =
                text::trim(line.substr(words[0].size()));
        }
    }
    return log;
}

void set_unit(Subject& subject, std::string_view spelling, const Words& metadata) {
    const auto has = [&](std::string_view word) { return std::ranges::find(metadata, word) != metadata.end(); };
    // A custom unit may end in a known one, as `p99-ns` does.
    subject.unit = parse_unit(spelling);
    if (const auto tail = parse_unit(spelling.substr(spelling.rfind('-') + 1)); !subject.unit.known && tail.known) {
        subject.unit = tail;
    }
    subject.metric = spelling;
    if (text::is_one_of(spelling, {"ns/op", "sec/op", "MB/s"})) {
        subject.metric = metric_for(subject.unit);
    }
    if (has("assume=exact") && !subject.unit.known) {
        subject.unit.name = "count";
    }
    if (has("better=higher") || has("better=lower")) {
        subject.unit.better = has("better=higher") ? Better::higher : Better::lower;
        subject.unit.better_guessed = false;
    }
}

std::vector<Run> read(const Input& input) {
    auto log = parse_log(input.text);
    Run run{{.commit = log.configuration["commit"],
             .branch = log.configuration["branch"],
             .time = parse_date(log.configuration["date"])}};
    for (const char* name : {"goos", "goarch", "cpu"}) {
        if (log.configuration.contains(name)) {
            run.info.environment[name] = log.configuration[name];
        }
    }
    Repeats repeats;
    for (const auto& result : log.results) {
        // The suffix follows the machine's cores, so it is part of the identity only where a name has several. Then it
        // may as well be a sub-benchmark's own number.
        const bool several = log.suffixes[{result.package, result.name}].size() > 1 && !result.procs.empty();
        Subject subject{result.name + (several ? "-" + result.procs : ""), "time", {"s"}, {{"pkg", result.package}}};
        if (result.pairs.empty()) {
            run.measurements.push_back(unmeasured(subject, Status::failed));
        }
        for (std::size_t i = 0; i + 1 < result.pairs.size(); i += 2) {
            set_unit(subject, result.pairs[i + 1], log.unit_metadata[result.pairs[i + 1]]);
            if (const auto value = parse_plain_number(result.pairs[i])) {
                repeats.add(subject, *value);
            } else {
                run.measurements.push_back(unmeasured(subject, Status::skipped));
            }
        }
    }
    repeats.move_to(run);
    return only(std::move(run));
}

} // namespace

extern const Reader go_reader{"go", recognises, read};

} // namespace regress::ingest
