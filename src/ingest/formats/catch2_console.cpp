#include "ingest/reader.h"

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
    std::string test_case;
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

std::vector<Entry> parse_entries(std::string_view text) {
    std::vector<Entry> entries;
    std::string test_case;
    std::size_t column_width = 0; // 0 outside a table
    bool open = false;
    std::string early_name; // some versions wrap a long name above its figures, and others beside them
    const auto lines = text::split(text, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto line = text::trim(lines[i]);
        const auto row = column_width > 0 ? parse_row(line) : std::nullopt;
        if (line.starts_with("benchmark name")) {
            column_width = line.find("samples");
        } else if (line.starts_with("-----") && i > 0 && text::trim(lines[i - 1]).empty() && i + 1 < lines.size()) {
            test_case = text::trim(lines[i + 1]);
            column_width = 0;
        } else if (row && row->opens) {
            add_to_name(early_name, row->name, column_width);
            entries.push_back({std::exchange(early_name, {}), test_case, {row->cells[0]}});
            open = true;
        } else if (row && open) {
            entries.back().figures.push_back(row->cells[0]);
            add_to_name(entries.back().name, row->name, column_width);
        } else if (open && entries.back().figures.size() == 3 && !line.starts_with("=====")) {
            add_to_name(entries.back().name, line, column_width);
        } else if (line.empty() || line.starts_with("-----") || line.size() >= column_width) {
            early_name.clear();
        } else {
            add_to_name(early_name, line, column_width);
        }
        open = open && !(line.empty() && entries.back().figures.size() == 3) && column_width > 0;
    }
    return entries;
}

std::vector<Run> read(const Input& input) {
    const auto entries = parse_entries(input.text);
    std::map<std::string, int> uses;
    for (const auto& entry : entries) {
        ++uses[entry.name];
    }
    Run run;
    for (const auto& entry : entries) {
        const Subject subject{entry.name, "time", {"s"}, {{"test_case", uses[entry.name] > 1 ? entry.test_case : ""}}};
        const auto& figures = entry.figures;
        run.measurements.push_back(
            figures.size() < 3 ? unmeasured(subject, Status::failed)
                               : measured(subject, figures[1], one_summary(figures[1], figures[2], figures[0])));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader catch2_console_reader{"catch2", recognises, read};

} // namespace regress::ingest
