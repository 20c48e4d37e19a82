#include "ingest/formats/shared_meanings.h"
#include "ingest/identity.h"

#include <algorithm>
#include <set>

namespace regress::ingest {
namespace {

using Words = std::vector<std::string_view>;

bool is_name(std::string_view word) {
    return word.starts_with("Benchmark") && (word.size() == 9 || word[9] < 'a' || word[9] > 'z') &&
           !text::contains(word.substr(0, word.find('/')), ".");
}

/// An iteration count, then pairs of a value and a unit.
bool is_result(std::span<const std::string_view> words) {
    return words.size() >= 3 && words.size() % 2 == 1 && text::whole_number(words[0]) && parse_plain_number(words[1]) &&
           !parse_plain_number(words[2]);
}

/// The result that ends a line. What a benchmark prints lands before it, and before the name.
std::span<const std::string_view> result_in(std::span<const std::string_view> words) {
    auto start = words.size();
    while (start >= 3 && parse_plain_number(words[start - 2]) && !parse_plain_number(words[start - 1])) {
        start -= 2;
    }
    return start > 0 && is_result(words.subspan(start - 1)) ? words.subspan(start - 1) : words.last(0);
}

bool recognises(const Input& input) {
    if (input.json || !text::contains(input.text, "Benchmark")) {
        return false;
    }
    return std::ranges::any_of(text::split(input.text, '\n'), [](std::string_view line) {
        const auto words =
            text::contains(line, "Benchmark") || text::contains(line, "ns/op") ? text::words(line) : Words{};
        const auto result = result_in(words);
        return (!result.empty() && (is_name(words[0]) || result[2] == "ns/op")) ||
               text::contains(line, "--- FAIL: Benchmark");
    });
}

struct Result {
    std::string_view name; ///< as it is written
    std::string package;
    Words pairs;                   ///< none for a failure
    std::size_t configuration = 0; ///< its place among those that the log has had
};

struct Log {
    std::vector<Result> results;
    Labels configuration;
    std::vector<Labels> configurations; ///< as they stood at the results
    std::vector<std::string> crashed;   ///< the packages that failed without naming a benchmark
    std::map<std::string_view, Words> unit_metadata;
    std::set<std::string_view> names; ///< of those with figures
    std::size_t placed = 0;           ///< the results whose package is certain

    void add(std::string_view name, std::span<const std::string_view> pairs) {
        const auto& package = configuration["pkg"];
        if (configurations.empty() || configurations.back() != configuration) {
            configurations.push_back(configuration);
        }
        results.push_back({name, package, {pairs.begin(), pairs.end()}, configurations.size() - 1});
        if (!pairs.empty()) {
            names.insert(name);
            placed = results.size();
        }
        require_at_most(names.size(), limits::series_per_file, "series");
    }

    /// Go prints `pkg:` only before a package's first figures, so failures may come before it, or without it.
    void place(std::string_view package) {
        for (; placed < results.size(); ++placed) {
            results[placed].package = package;
        }
    }
};

/// Programs print lines of the same shape as `key: value`, such as `loaded: 1200 rows`. A setting is one word.
bool is_configuration(const Words& words) {
    return words.size() <= 2 || text::is_one_of(words[0], {"cpu:", "date:", "branch:"}) || is_environment(words[0]);
}

Log parse_log(std::string_view text, const std::function<void(std::string_view)>& claim) {
    Log log;
    bool is_failure_named = false; // in this package
    std::string_view pending;      // a benchmark that prints splits its line in two
    for (const auto line : text::split(text, '\n')) {
        const auto words = text::words(line);
        const auto name = std::ranges::find_if(words, is_name);
        const auto result = result_in(words);
        if (words.empty()) {
            continue;
        }
        if (const auto failure = std::ranges::find(words, "FAIL:"); words.end() - failure > 1 && is_name(failure[1])) {
            log.add(failure[1], {});
            is_failure_named = true;
            pending = "";
        } else if (!result.empty() &&
                   (text::contains(result[2], "/") ? name != words.end() || !pending.empty()
                                                   : name != words.end() && std::ranges::count(line, '\t') != 1)) {
            log.add(name != words.end() && (name == words.begin() || pending.empty() || name->starts_with(pending))
                        ? *name
                        : pending,
                    result.subspan(1));
            claim(line);
            pending = "";
        } else if (name != words.end() && (name == words.begin() || (pending.empty() && text::contains(line, "\t")))) {
            pending = *name;
        } else if (line == "PASS") {
            pending = "";
        } else if (words.size() >= 3 && words[0] == "Unit") {
            log.unit_metadata[words[1]].insert(log.unit_metadata[words[1]].end(), words.begin() + 2, words.end());
        } else if (words.size() >= 2 &&
                   (line.starts_with("FAIL\t") || line.starts_with("FAIL ") || line.starts_with("ok "))) {
            if (!std::exchange(is_failure_named, false) && words[0] == "FAIL") {
                log.crashed.emplace_back(words[1]);
            }
            log.place(words[1]);
            pending = "";
        } else if (words[0].ends_with(':') && line[0] >= 'a' && line[0] <= 'z' && is_configuration(words)) {
            const auto value = text::trim(line.substr(words[0].size()));
            log.configuration[std::string(words[0].substr(0, words[0].size() - 1))] = value;
            if (words[0] == "pkg:") {
                log.place(value);
            }
        }
    }
    // The log ends while a benchmark runs.
    if (!pending.empty()) {
        log.add(pending, {});
    }
    return log;
}

std::pair<std::string_view, std::string_view> split_number(std::string_view name) {
    const auto dash = name.rfind('-');
    return dash != std::string_view::npos && text::whole_number(name.substr(dash + 1))
               ? std::pair(name.substr(0, dash), name.substr(dash + 1))
               : std::pair(name, std::string_view());
}

/// Go appends the number of CPUs to a name, unless it is 1. A sub-benchmark's own name may end in a number too, so a
/// number is taken for CPUs only if a function's name has it, which cannot hold a dash, or every benchmark was run with
/// it.
std::set<std::string_view> cpu_counts(const Log& log) {
    std::map<std::string_view, std::size_t> uses;
    std::map<std::string_view, std::size_t> beside_plain;
    std::set<std::string_view> counts;
    for (const auto name : log.names) {
        const auto [stem, number] = split_number(name);
        ++uses[number];
        beside_plain[number] += !number.empty() && log.names.contains(stem) ? 1U : 0U;
        if (!text::contains(name, "/")) {
            counts.insert(number);
        }
    }
    std::size_t plain = log.names.size();
    for (const auto& entry : beside_plain) {
        plain -= entry.second;
    }
    for (const auto& [number, count] : uses) {
        if (count == log.names.size() || beside_plain[number] == plain) {
            counts.insert(number);
        }
    }
    return counts;
}

/// Of the units that the `testing` package reports by itself. A benchmark may report any other.
Meaning meaning_of(std::string_view spelling) {
    static const std::map<std::string_view, Meaning> own{{"ns/op", meanings::duration},
                                                         {"sec/op", meanings::duration},
                                                         {"MB/s", meanings::side_rate},
                                                         {"B/op", declared::bytes},
                                                         {"allocs/op", meanings::cost}};
    return own.contains(spelling) ? own.at(spelling) : Meaning{};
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
    subject.meaning = meaning_of(spelling);
    if (has("better=higher") || has("better=lower")) {
        subject.unit.better = has("better=higher") ? Better::higher : Better::lower;
        subject.unit.better_guessed = false;
        if (subject.meaning.sort == Sort::unstated) {
            subject.meaning = guess_meaning(subject.metric, subject.unit);
        }
        subject.meaning.better = subject.unit.better;
    }
}

std::vector<Run> read_text(std::string_view text, const std::function<void(std::string_view)>& claim) {
    auto log = parse_log(text, claim);
    Run run{{.commit = log.configuration["commit"],
             .branch = log.configuration["branch"],
             .time = parse_date(log.configuration["date"])}};
    for (const char* name : {"goos", "goarch", "cpu"}) {
        if (log.configuration.contains(name)) {
            run.info.environment[name] = log.configuration[name];
        }
    }
    Repeats repeats;
    const auto counts = cpu_counts(log);
    for (const auto& result : log.results) {
        const auto [stem, number] = split_number(result.name);
        const bool has_cpus = !number.empty() && (counts.contains(number) || !text::contains(stem, "/") ||
                                                  (result.pairs.empty() && counts.empty()));
        // A benchmark that fails on its first try is named without its CPUs.
        const auto cpus = has_cpus ? number : (result.pairs.empty() ? "" : "1");
        Subject subject{std::string(has_cpus ? stem : result.name),
                        "time",
                        {"s"},
                        {{"pkg", result.package}},
                        {{"cpus", std::string(cpus)}}};
        subject.meaning = meanings::duration;
        auto configuration = without_figures(log.configurations[result.configuration]);
        configuration.erase("cpu");
        std::erase_if(configuration,
                      [](const auto& entry) { return entry.second.size() > 3 && parse_plain_number(entry.second); });
        add_details(subject, result.pairs.empty() ? Labels{} : configuration, run.info);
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
    for (const auto& package : log.crashed) {
        run.measurements.push_back(unmeasured({package, "job"}, Status::failed));
    }
    return only(std::move(run));
}

std::vector<Run> read(const Input& input) {
    return read_text(input.text, input.claim);
}

bool recognises_json(const Input& input) {
    const auto event = input.json.first();
    return event.has("Action") && (event.has("Package") || event.has("ImportPath"));
}

/// `go test -json` wraps the same text in events, in which packages may interleave.
std::vector<Run> read_json(const Input& input) {
    Labels packages;
    for (const auto& event : input.json.items()) {
        packages[event["Package"].text()] += event["Output"].text();
    }
    std::string log;
    for (const auto& [package, output] : packages) {
        log.append("pkg: ").append(package).append("\n").append(output).append("\nok ").append(package).append("\n");
    }
    return read_text(log, [](std::string_view /*line*/) {});
}

} // namespace

extern const Reader go_reader{"go", recognises, read, true};
extern const Reader go_json_reader{"go-json", recognises_json, read_json};

} // namespace regress::ingest
