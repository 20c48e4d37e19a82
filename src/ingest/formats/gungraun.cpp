#include "ingest/reader.h"

#include <algorithm>

/// Gungraun, which was once iai-callgrind.
namespace regress::ingest {
namespace {

/// A benchmark's `file::group::function`, perhaps with `id:arguments` after it.
std::optional<std::string> heading_in(std::string_view line) {
    const auto words = text::words(line);
    if (words.empty() || line[0] == ' ' || words[0].ends_with(':') || words[0].find("::") == words[0].rfind("::") ||
        words[0].find_first_of("()<>[]\"'|,") != std::string_view::npos) {
        return std::nullopt;
    }
    const auto id = words.size() > 1 && !words[1].starts_with('(') && words[1] != "->"
                        ? words[1].substr(0, words[1].find(':'))
                        : "";
    return std::string(words[0]) + (id.empty() ? "" : " ") + std::string(id);
}

/// `  Metric: new|old (change)`. With `--show-grid`, a bar stands for the indent.
struct Figure {
    std::string metric;
    std::optional<std::uint64_t> count; ///< absent for a rate, and for what only the last run had
};

std::optional<Figure> figure_in(std::string_view line) {
    const auto colon = line.find(':');
    if (colon == std::string_view::npos || (!line.starts_with("  ") && !line.starts_with("| "))) {
        return std::nullopt;
    }
    const auto rest = text::trim(line.substr(colon + 1));
    const auto value = rest.substr(0, rest.find_first_of("| "));
    const bool is_whole = text::contains(rest, "|") && (rest.ends_with(')') || rest.ends_with(']'));
    const auto metric = text::join(text::tokens(line.substr(0, colon)), "_");
    // The first releases had only these, and gave the old figure only as a change.
    const bool is_usual =
        text::is_one_of(metric, {"instructions", "l1_hits", "l2_hits", "ll_hits", "ram_hits", "l1_accesses",
                                 "l2_accesses", "ram_accesses", "total_read_write", "estimated_cycles"});
    if ((!is_whole && !is_usual) || (value != "N/A" && !parse_plain_number(value))) {
        return std::nullopt;
    }
    return Figure{metric, text::whole_number(value)};
}

/// Hits in one cache are misses in another, and the estimated cycles weigh them all.
bool is_cost(std::string_view metric) {
    return (!text::contains(metric, "hit") || metric == "ram_hits") && !metric.ends_with("_rate");
}

/// Every figure is an exact count. Misses and errors may be none, but no work takes no instructions.
Subject subject_of(const std::string& name, const std::string& metric) {
    auto meaning = meanings::cost;
    if (text::is_one_of(metric, {"instructions", "estimated_cycles"})) {
        meaning.range = Range::sampled;
    }
    return {.benchmark = name, .metric = metric, .unit = {"count"}, .meaning = meaning};
}

std::string prefix_of(std::string_view tool) {
    return text::lower(tool) == "callgrind" ? "" : text::lower(tool) + "_";
}

bool recognises(const Input& input) {
    return !input.json &&
           (text::contains(input.text, " Instructions:") || text::contains(input.text, "======= ") ||
            text::contains(input.text, "ungraun") || text::contains(input.text, "allgrind")) &&
           std::ranges::any_of(text::split(input.text, '\n'),
                               [](std::string_view line) { return figure_in(line).has_value(); });
}

class LogReader {
public:
    /// Says whether the line was understood.
    bool take(std::string_view line) {
        const auto plain = text::trim(line.substr(std::min(line.find_first_not_of("|- "), line.size())));
        const auto words = text::words(plain);
        const auto figure = figure_in(line);
        // The first releases named a benchmark by its function alone. Nothing stands between that and its figures.
        const auto heading = figure && figure->metric == "instructions" && !is_waiting_ && is_bare_name(previous_)
                                 ? std::string(previous_)
                                 : heading_in(line);
        previous_ = line;
        if (heading) {
            start(*heading);
        }
        if (figure) {
            return add(*figure);
        }
        if (words.size() >= 2 && words[0].starts_with("===")) {
            finish_section();
            tool_ = prefix_of(words[1]);
        } else if (plain.starts_with("## ")) {
            // Each process and thread comes before their total, if there are several.
            section_.clear();
        } else if (plain.starts_with("Comparison with ")) {
            finish_section();
            is_comparison_ = true;
            is_waiting_ = false;
        } else if (is_waiting_ && text::contains(line, "_runner: Error")) {
            run_.measurements.push_back(unmeasured(subject_of(name_, "instructions"), Status::failed));
            is_waiting_ = false;
        }
        return false;
    }

    [[nodiscard]] Run finish() {
        finish_section();
        return std::move(run_);
    }

private:
    static bool is_bare_name(std::string_view line) {
        return text::words(line).size() == 1 && line[0] != ' ' && line[0] != '|';
    }

    void start(std::string name) {
        finish_section();
        name_ = std::move(name);
        tool_.clear();
        is_waiting_ = true;
        is_comparison_ = false;
    }

    bool add(const Figure& figure) {
        is_waiting_ = false;
        if (!name_.empty() && !is_comparison_ && figure.count && is_cost(tool_ + figure.metric)) {
            section_.emplace_back(tool_ + figure.metric, static_cast<double>(*figure.count));
        }
        return !name_.empty();
    }

    void finish_section() {
        for (const auto& [metric, count] : std::exchange(section_, {})) {
            run_.measurements.push_back(measured(occurrences_.next(subject_of(name_, metric)), count));
        }
    }

    Run run_;
    Occurrences occurrences_;
    std::vector<std::pair<std::string, double>> section_;
    std::string name_;
    std::string tool_;
    std::string_view previous_;
    bool is_waiting_ = false;    ///< for a benchmark's first figure; its arguments and what it prints come first
    bool is_comparison_ = false; ///< its figures repeat those of two benchmarks
};

std::vector<Run> read(const Input& input) {
    LogReader reader;
    for (const auto line : text::split(input.text, '\n')) {
        if (reader.take(line)) {
            input.claim(line);
        }
    }
    return only(reader.finish());
}

bool recognises_json(const Input& input) {
    return input.json.first().has("module_path") && input.json.first()["profiles"].is_array();
}

/// As the text has it, so that a history goes on from one to the other.
std::string metric_named(const std::string& event) {
    static const Labels names{{"Ir", "instructions"},
                              {"RamHits", "ram_hits"},
                              {"TotalRW", "total_read_write"},
                              {"AtTGmaxBytes", "at_t_gmax_bytes"},
                              {"AtTGmaxBlocks", "at_t_gmax_blocks"},
                              {"AtTEndBytes", "at_t_end_bytes"},
                              {"AtTEndBlocks", "at_t_end_blocks"}};
    return names.contains(event) ? names.at(event) : text::join(text::tokens(event), "_");
}

/// `--output-format=json` and `summary.json`. The left one of two figures is the new one.
std::vector<Run> read_json(const Input& input) {
    Run run;
    for (const auto& benchmark : input.json.records()) {
        const auto id = benchmark["id"].text();
        const auto name = benchmark["module_path"].text() + (id.empty() ? "" : " ") + id;
        for (const auto& profile : benchmark["profiles"].items()) {
            for (const auto& [kind, events] : profile.at("/summaries/total/summary").members()) {
                const auto tool = prefix_of(profile["tool"] ? profile["tool"].text() : kind);
                for (const auto& [event, figures] : events.members()) {
                    const auto both = figures["metrics"]["Both"];
                    const auto count = (both ? both.first() : figures["metrics"]["Left"])["Int"].number();
                    if (const auto metric = tool + metric_named(event); count && is_cost(metric)) {
                        run.measurements.push_back(measured(subject_of(name, metric), count));
                    }
                }
            }
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader gungraun_reader{"iai-callgrind", recognises, read, true};
extern const Reader gungraun_json_reader{"gungraun-json", recognises_json, read_json};

} // namespace regress::ingest
