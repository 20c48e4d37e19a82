#include "ingest/formats/cargo.h"
#include "ingest/formats/shared_meanings.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const bool criterion = text::contains(input.text, "time:   [") ||
                           (text::contains(input.text, "time:") && text::contains(input.text, "Benchmarking "));
    const bool libtest = text::contains(input.text, "bench:") && text::contains(input.text, " ... ");
    return !input.json && (libtest || criterion);
}

Subject subject_of(std::string name, const Unit& unit) {
    return {.benchmark = std::move(name), .metric = metric_for(unit), .unit = unit, .meaning = declared::by_unit(unit)};
}

/// libtest: `test name ... bench: 3,161 ns/iter (+/- 975) = 12 MB/s`. It prints the name before the benchmark runs, and
/// whatever that prints comes between the two.
class Libtest {
public:
    /// Says whether the line gave a figure.
    bool take(std::string_view line, Run& run) {
        const auto marker = line.find(" ... ") == std::string_view::npos && line.ends_with(" ...") ? line.size() - 4
                                                                                                   : line.find(" ... ");
        if (const auto start = line.substr(0, marker).rfind("test ");
            marker != std::string_view::npos && start != std::string_view::npos &&
            (line.starts_with("test ") || text::contains(line, "bench:"))) {
            finish(run);
            const auto from = (line.starts_with("test ") ? 0 : start) + 5;
            name_ = text::trim(line.substr(from, marker - std::min(marker, from)));
            line = text::trim(line.substr(marker + 4));
        }
        const auto figure = line.rfind("bench:");
        const auto words = text::words(line.substr(figure == std::string_view::npos ? 0 : figure + 6));
        if (name_.empty() || words.empty()) {
            return false;
        }
        if (figure != std::string_view::npos && words.size() >= 2 && parse_number(words[0]) &&
            text::contains(words[1], "/")) {
            const auto unit = parse_unit(words[1]);
            run.measurements.push_back(measured(subject_of(std::exchange(name_, {}), unit), parse_number(words[0])));
            return true;
        }
        if (line.ends_with("FAILED")) {
            finish(run);
        } else if (line.ends_with("ok") || words[0].starts_with("ignored")) {
            name_.clear();
        }
        return false;
    }

    /// A benchmark that was named and gave no figure has failed.
    void finish(Run& run) {
        if (!name_.empty()) {
            run.measurements.push_back(unmeasured(subject_of(std::exchange(name_, {}), {"s"}), Status::failed));
        }
    }

private:
    std::string name_;
};

/// Criterion: `time: [320.62 ps 323.90 ps 327.55 ps]`, of which the middle is the estimate.
std::optional<Measurement> read_estimate(std::string_view rest, const std::string& name) {
    const auto open = rest.find('[');
    const auto words = text::words(rest.substr(open + 1, rest.find(']') - open - 1));
    if (open == std::string_view::npos || words.size() != 6 || name.empty()) {
        return std::nullopt;
    }
    const auto unit = parse_unit(words[3]);
    if (!parse_number(words[2])) {
        return std::nullopt;
    }
    return measured(subject_of(name, unit), parse_number(words[2]));
}

/// Cargo names its targets on standard error, which is often not kept. Then a name that comes again is another
/// benchmark, unless the whole list comes again, as it does when several runs are appended.
void number_namesakes(Run& run, const std::vector<Labels>& scopes) {
    std::map<Key, std::size_t> uses;
    for (const auto& measurement : run.measurements) {
        ++uses[measurement.key];
    }
    const bool are_repeats = uses.size() > 1 && std::ranges::all_of(uses, [&](const auto& use) {
                                 return use.second == uses.begin()->second;
                             });
    Occurrences occurrences;
    for (std::size_t i = 0; i < run.measurements.size(); ++i) {
        auto& key = run.measurements[i].key;
        const Subject subject{.benchmark = key->benchmark,
                              .metric = key->metric,
                              .unit = {key->unit, 1, key->better, key->better_guessed},
                              .scope = scopes[i],
                              .meaning = key->meaning};
        key = key_of(are_repeats || !scopes[i].empty() ? subject : occurrences.next(subject));
    }
}

std::vector<Run> read(const Input& input) {
    Run run;
    std::vector<Labels> scopes; // of each measurement
    Labels scope;
    CargoTargets target;
    std::string name;
    std::string started;
    std::string_view previous;
    Libtest libtest;
    const auto note_unfinished = [&] {
        if (!started.empty()) {
            run.measurements.push_back(unmeasured(subject_of(std::exchange(started, {}), {"s"}), Status::failed));
        }
    };
    for (const auto raw : text::split(input.text, '\n')) {
        const auto line = text::trim(raw);
        const auto time = text::contains(line, "time:   [") ? line.find("time:   [") : line.rfind("time:");
        if (target.take(line)) {
            note_unfinished();
            libtest.finish(run);
            scopes.resize(run.measurements.size(),
                          std::exchange(scope, {{"target", target.name()}, {"occurrence", target.occurrence()}}));
        } else if (libtest.take(line, run)) {
            input.claim(raw);
        } else if (const auto warming = line.find(": Warming up");
                   line.starts_with("Benchmarking ") && warming != std::string_view::npos) {
            note_unfinished();
            started = line.substr(13, warming - std::min<std::size_t>(warming, 13));
        } else if (line.starts_with("Benchmarking ") && line.ends_with(": Analyzing")) {
            started = line.substr(13, line.rfind(':') - std::min<std::size_t>(line.rfind(':'), 13));
        } else if (time != std::string_view::npos) {
            // A long name stands on a line of its own. The relative change's lines have three words, and are passed
            // over.
            const std::string named(time == 0 ? previous : text::trim(line.substr(0, time)));
            const bool is_started = !started.empty() && (time == 0 || named.ends_with(started));
            if (auto measurement = read_estimate(line.substr(time), is_started ? started : named)) {
                input.claim(raw);
                name = measurement->key->benchmark;
                started.clear();
                run.measurements.push_back(std::move(*measurement));
            }
        } else if (auto measurement = line.starts_with("thrpt:") ? read_estimate(line, name) : std::nullopt) {
            input.claim(raw);
            run.measurements.push_back(std::move(*measurement));
        }
        previous = line.empty() || line.starts_with("Criterion.rs ") || line.starts_with("Warning: ") ? previous : line;
    }
    note_unfinished();
    libtest.finish(run);
    scopes.resize(run.measurements.size(), scope);
    number_namesakes(run, scopes);
    return only(std::move(run));
}

} // namespace

extern const Reader rust_text_reader{"rust", recognises, read, true};

} // namespace regress::ingest
