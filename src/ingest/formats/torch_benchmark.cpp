#include "ingest/formats/declared.h"

#include <algorithm>

// torch.utils.benchmark writes no file. People keep what it prints for a `Measurement` or a `Compare`, or the
// measurements themselves. Both printed forms choose their unit by the figures, so no resolution holds for a series.
namespace regress::ingest {
namespace {

constexpr std::string_view measurement_mark = "Measurement object at 0x";
constexpr std::string_view unit_mark = "Times are in ";

using Lines = std::span<const std::string_view>;

struct Task {
    std::string title;
    std::string description;
    std::string env;
    std::string threads;
};

Subject subject_of(const Task& task, std::string_view unit) {
    return figure_of({.benchmark = task.title,
                      .dimensions = {{"description", task.description}, {"env", task.env}, {"threads", task.threads}}},
                     "time", parse_unit(unit), meanings::duration);
}

std::string title_of(const std::string& label, const std::string& row) {
    return label.empty() || row.empty() ? label + row : label + ": " + row;
}

/// A statement of several lines, as a name.
std::string one_line(std::string_view statement) {
    std::vector<std::string> lines;
    for (const auto line : text::split(statement, '\n')) {
        if (!text::trim(line).empty()) {
            lines.emplace_back(text::trim(line));
        }
    }
    return text::join(lines, "; ");
}

Error error_at(std::size_t index, const std::string& cause) {
    return input_error("line " + std::to_string(index + 1) + ": " + cause, "The log may have been cut off.");
}

/// The lines above a measurement's figures: its title, perhaps a description, and perhaps its setup.
Task task_in(Lines head) {
    Task task{std::string(text::trim(head[0]))};
    std::size_t next = 1;
    if (task.title.starts_with("stmt:")) {
        // `stmt: (sub_label)`, and then the statement, indented.
        std::string statement;
        for (; next < head.size() && head[next].find_first_not_of(' ') > head[0].find_first_not_of(' '); ++next) {
            statement.append(head[next]).push_back('\n');
        }
        const auto open = task.title.find('(');
        task.title =
            title_of(one_line(statement),
                     open == std::string::npos ? "" : task.title.substr(open + 1, task.title.size() - open - 2));
    }
    if (next < head.size() && !text::trim(head[next]).starts_with("setup:")) {
        task.description = text::trim(head[next]);
    }
    return task;
}

/// `5 measurements, 100 runs per measurement, 1 thread`.
bool is_last_line(std::string_view line) {
    const auto words = text::words(line);
    return words.size() > 1 && text::whole_number(words[0]) && words[1].starts_with("measurement") &&
           text::contains(line, " thread");
}

/// Reads the measurement that `lines[start]` opens, and returns its last line.
std::size_t read_measurement(Lines lines, std::size_t start, Occurrences& occurrences, Run& run) {
    auto last = start + 1;
    while (last < lines.size() && !is_last_line(lines[last]) && !text::contains(lines[last], measurement_mark)) {
        ++last;
    }
    const bool has_iqr = text::trim(lines[last - 1]).starts_with("IQR:");
    const std::size_t figure_lines = has_iqr ? 2 : 1;
    if (last == lines.size() || !is_last_line(lines[last]) || last < start + 2 + figure_lines) {
        throw error_at(start, "a measurement has no title, time or count");
    }
    const auto middle = last - figure_lines;
    const auto time = split_quantity(text::trim(lines[middle].substr(lines[middle].find(':') + 1)));
    const auto value = parse_plain_number(time.number);
    if (!value || parse_unit(time.unit).name != "s") {
        throw error_at(middle, "'" + text::shorten(text::trim(lines[middle]), 40) + "' is not a time");
    }
    auto task = task_in(lines.subspan(start + 1, middle - start - 1));
    const auto counts = text::words(lines[last].substr(0, lines[last].find(" thread")));
    task.threads = counts.back();
    std::vector<Trial> trials;
    if (const auto iqr = text::words(lines[last - 1]); has_iqr && iqr.size() > 1) {
        trials = one_summary(value, parse_plain_number(iqr[1]).value_or(0) / iqr_sigmas, parse_plain_number(counts[0]));
    }
    // A loop may time one statement on other inputs, which are not printed.
    run.measurements.push_back(measured(occurrences.next(subject_of(task, time.unit)), value, std::move(trials)));
    return last;
}

/// `[---- label ----]`, above the titles of the columns.
bool opens_table(Lines lines, std::size_t index) {
    const auto line = text::trim(lines[index]);
    return (line.starts_with("[-") || line.starts_with("[ ")) && (line.ends_with("-]") || line.ends_with(" ]")) &&
           index + 1 < lines.size() && text::trim(lines[index + 1]).starts_with('|');
}

std::string label_in(std::string_view line) {
    line = text::trim(line);
    const auto first = std::min(line.find(' '), line.size());
    return std::string(text::trim(line.substr(first, line.rfind(' ') - first)));
}

/// A row's name may hold a bar itself, so the cells are counted from the right.
void read_row(std::string_view row, std::size_t index, Lines columns, std::string_view unit, Task& task, Run& run) {
    const auto cells = text::split(row, '|');
    if (cells.size() <= columns.size()) {
        throw error_at(index, "a row has fewer cells than its table has columns");
    }
    const auto figures = std::span(cells).last(columns.size());
    auto name = row.substr(0, static_cast<std::size_t>(figures[0].data() - row.data()) - 1);
    // The first row of an environment names it in a margin that the others leave empty.
    if (const auto close = name.find(")  "); name.starts_with("  (") && close != std::string_view::npos) {
        task.env = name.substr(3, close - 3);
        name.remove_prefix(close + 1);
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
        // A warning may follow the figure: `12.5 (! 20%)`.
        const auto cell = text::trim(figures[column].substr(0, figures[column].find('(')));
        const auto value = parse_plain_number(cell);
        if (!value && !cell.empty()) {
            throw error_at(index, "'" + text::shorten(cell, 40) + "' is not a time");
        }
        if (value) {
            const Task own{title_of(task.title, std::string(text::trim(name))),
                           std::string(text::trim(columns[column])), task.env, task.threads};
            run.measurements.push_back(measured(subject_of(own, unit), value));
        }
    }
}

/// Reads the table that `lines[start]` opens, and returns its last line, which gives the unit.
std::size_t read_table(Lines lines, std::size_t start, Run& run) {
    auto last = start + 1;
    while (last < lines.size() && !text::trim(lines[last]).starts_with(unit_mark) && !opens_table(lines, last)) {
        ++last;
    }
    const auto footer = last < lines.size() ? text::trim(lines[last]) : "";
    const auto open = footer.find('(') + 1;
    const auto unit = footer.substr(open, footer.find(')') - open);
    if (!footer.starts_with(unit_mark) || parse_unit(unit).name != "s") {
        throw error_at(start, "a table ends before it gives its unit");
    }
    const auto margin = lines[start].find('[');
    const auto titles = text::split(lines[start + 1], '|');
    Task task{label_in(lines[start])};
    for (auto index = start + 2; index < last; ++index) {
        const auto line = lines[index].substr(std::min(margin, lines[index].size()));
        if (const auto words = text::words(line); words.size() > 1 && words[1] == "threads:" && line[0] != ' ') {
            task.threads = words[0];
        } else if (!words.empty()) {
            read_row(line, index, std::span(titles).subspan(1), unit, task, run);
        }
    }
    return last;
}

bool recognises_printed(const Input& input) {
    const auto has = [&](std::string_view mark) { return text::contains(input.text, mark); };
    return !input.json && (has(measurement_mark) || (has(" threads: -") && has("  |  ")));
}

std::vector<Run> read_printed(const Input& input) {
    Run run;
    Occurrences occurrences;
    const auto log = with_plain_spaces(input.text);
    const auto lines = text::split(log, '\n');
    for (std::size_t index = 0; index < lines.size(); ++index) {
        // In a printed list, the last line of one measurement opens the next.
        while (text::contains(lines[index], measurement_mark)) {
            index = read_measurement(lines, index, occurrences, run);
        }
        if (opens_table(lines, index)) {
            index = read_table(lines, index, run);
        }
    }
    if (!run.measurements.empty() && text::contains(input.text, "Traceback (most recent call last):")) {
        run.measurements.push_back(unmeasured({"torch.utils.benchmark", "job"}, Status::failed));
    }
    return only(std::move(run));
}

bool recognises_saved(const Input& input) {
    return input.json.first().has("raw_times") && input.json.first().has("task_spec");
}

/// As PyTorch merges them, measurements of one task are one sample.
std::vector<Run> read_saved(const Input& input) {
    Repeats repeats;
    const auto measurements = input.json.records();
    for (std::size_t index = 0; index < measurements.size(); ++index) {
        const auto spec = measurements[index]["task_spec"];
        const auto runs = measurements[index]["number_per_run"].number();
        const auto times = measurements[index]["raw_times"].numbers();
        if (!runs || *runs <= 0 || times.empty()) {
            throw bad_item("measurements", index, "has no raw_times, or no number_per_run");
        }
        const auto statement = one_line(spec["stmt"].text());
        auto subject = subject_of({title_of(spec["label"] ? spec["label"].text() : statement, spec["sub_label"].text()),
                                   spec["description"].text(), spec["env"].text(), spec["num_threads"].text()},
                                  "s");
        subject.details = {{"stmt", statement},
                           {"setup", one_line(spec["global_setup"].text() + "\n" + spec["setup"].text())}};
        for (const double time : times) {
            repeats.add(subject, time / *runs);
        }
    }
    Run run;
    repeats.move_to(run);
    return only(std::move(run));
}

} // namespace

extern const Reader torch_benchmark_reader{"torch-benchmark", recognises_printed, read_printed, true};
extern const Reader torch_measurements_reader{"torch-measurements", recognises_saved, read_saved};

} // namespace regress::ingest
