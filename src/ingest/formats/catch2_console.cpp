#include "ingest/reader.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return !input.json && text::contains(input.text, "benchmark name") && text::contains(input.text, "low mean");
}

/// A line of the table: a piece of a name, then three cells that each hold a count or a time.
struct Row {
    std::string_view name;
    std::vector<double> cells;
    bool opens = false; ///< the first of a benchmark's three lines, with samples and iterations
};

std::optional<Row> parse_row(std::string_view line) {
    auto words = text::words(line);
    Row row;
    for (; !words.empty(); words.pop_back()) {
        double factor = 1;
        const auto unit = parse_unit(words.back());
        row.opens = unit.name != "s";
        if (!row.opens && words.size() > 1) {
            factor = unit.factor;
            words.pop_back();
        }
        const auto number = parse_number(words.back());
        if (!number || (row.opens && row.cells.empty())) {
            break;
        }
        row.cells.insert(row.cells.begin(), *number * factor);
        if (row.cells.size() == 3) {
            row.name = text::trim(line.substr(0, static_cast<std::size_t>(words.back().data() - line.data())));
            return row;
        }
    }
    return std::nullopt;
}

struct Entry {
    std::string name;
    Labels scope;
    std::size_t process = 0;
    std::vector<double> figures; ///< samples, mean, standard deviation
};

void add_to_name(std::string& name, std::string_view piece, std::size_t column_width) {
    // Catch2 wraps at a space, after punctuation, or within a word that fills the column, where it adds a hyphen.
    const auto last_piece = name.substr(name.rfind(' ') + 1);
    if (name.ends_with('-') && last_piece.size() + 4 >= column_width && !piece.empty()) {
        name.pop_back();
    } else if (!piece.empty() && !name.empty() && !text::contains("/,.:;-_|", name.substr(name.size() - 1)) &&
               !text::contains("<([{", piece.substr(0, 1))) {
        name += ' ';
    }
    name += piece;
}

/// A heading ends in a rule, a place in the source, and dots. Between that rule and the one before stand a test case
/// and its sections. `lines` end before the dots.
Labels scope_above(std::span<const std::string_view> lines) {
    const auto is_rule = [](std::string_view line) { return text::trim(line).starts_with("-----"); };
    const auto near = lines.last(std::min(lines.size(), limits::nesting));
    const auto lower = std::find_if(near.rbegin(), near.rend(), is_rule);
    const auto upper = lower == near.rend() ? lower : std::find_if(lower + 1, near.rend(), is_rule);
    if (upper == near.rend() || upper == lower + 1) {
        return {};
    }
    std::vector<std::string> sections;
    for (auto line = upper.base() + 1; line != lower.base() - 1; ++line) {
        sections.emplace_back(text::trim(*line));
    }
    return {{"test_case", std::string(text::trim(*upper.base()))}, {"section", text::join(sections, " / ")}};
}

std::vector<Entry> parse_entries(std::string_view text) {
    std::vector<Entry> entries;
    Labels scope;
    std::size_t process = 0;      // several runs' output may follow each other
    std::size_t column_width = 0; // 0 outside a table
    bool open = false;
    std::string early_name; // some versions wrap a long name above its figures, and others beside them
    const auto lines = text::split(text, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto line = text::trim(lines[i]);
        const auto row = column_width > 0 ? parse_row(line) : std::nullopt;
        if (line.starts_with("benchmark name")) {
            column_width = line.find("samples");
        } else if (line.starts_with(".....")) {
            scope = scope_above(std::span(lines).first(i));
            column_width = 0;
        } else if (line.starts_with("-----")) {
            open = false;
            early_name.clear();
        } else if (line.starts_with("=====")) {
            ++process;
            open = false;
        } else if (const auto failure = line.find("Benchmark failed");
                   failure != std::string_view::npos && column_width > 0) {
            // It may fail before its first figures are printed, or after.
            if (!open) {
                add_to_name(early_name, text::trim(line.substr(0, failure)), column_width);
                entries.push_back({std::exchange(early_name, {}), scope, process});
            }
            open = false;
        } else if (row && row->opens) {
            add_to_name(early_name, row->name, column_width);
            entries.push_back({std::exchange(early_name, {}), scope, process, {row->cells[0]}});
            open = true;
        } else if (row && open) {
            entries.back().figures.push_back(row->cells[0]);
            add_to_name(entries.back().name, row->name, column_width);
        } else if (open && entries.back().figures.size() == 3) {
            add_to_name(entries.back().name, line, column_width);
        } else if (line.empty() || line.size() >= column_width) {
            early_name.clear();
        } else {
            add_to_name(early_name, line, column_width);
        }
        open = open && !(line.empty() && entries.back().figures.size() == 3) && column_width > 0;
    }
    return entries;
}

std::vector<Run> read(const Input& input) {
    Run run;
    std::map<std::size_t, Occurrences> occurrences;
    for (const auto& entry : parse_entries(input.text)) {
        const auto subject = occurrences[entry.process].next({.benchmark = entry.name,
                                                              .metric = "time",
                                                              .unit = {"s"},
                                                              .scope = entry.scope,
                                                              .meaning = meanings::duration});
        const auto& figures = entry.figures;
        run.measurements.push_back(
            figures.size() < 3 ? unmeasured(subject, Status::failed)
                               : measured(subject, figures[1], one_summary(figures[1], figures[2], figures[0])));
    }
    // An assertion may fail after its benchmark has been timed.
    const auto summary = input.text.substr(std::min(input.text.rfind("\ntest cases: "), input.text.size()));
    const auto totals = summary.substr(0, summary.find('\n', 1));
    if (!run.measurements.empty() && std::ranges::none_of(run.measurements, has_failed) &&
        text::contains(text::replace_all(totals, "failed as expected", ""), " failed")) {
        run.measurements.push_back(unmeasured({"Catch2's assertions", "job"}, Status::failed));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader catch2_console_reader{"catch2", recognises, read, true};

} // namespace regress::ingest
