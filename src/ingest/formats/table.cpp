#include "ingest/formats/table.h"

#include "ingest/formats/table_repeats.h"
#include "ingest/formats/table_words.h"
#include "ingest/readings.h"
#include "model/guess.h"
#include "support/parallel.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto extension = text::lower(input.path.extension().string());
    if (input.json || text::is_one_of(extension, {".csv", ".tsv"})) {
        return !input.json;
    }
    // Any text has commas, so other files must name a column that this format knows.
    const auto start = text::lower(input.text.substr(0, 2000));
    return start.find_first_of(",;\t|") != std::string::npos &&
           std::ranges::any_of(text::split(start, '\n'), [](std::string_view line) {
               const auto words = text::tokens(line.substr(0, line.find_first_of(",;\t|")));
               const bool known = words.size() == 1 && text::is_one_of(words[0], {"time", "timestamp", "date", "commit",
                                                                                  "benchmark", "name", "run", "value"});
               return known && line.find_first_of(",;\t|") != std::string_view::npos;
           });
}

/// NaN is mostly 0 / 0. So a time or a rate is checked as a 0 is, and what may be 0 or not sampled is a gap.
std::optional<Measurement> not_a_number(const Subject& subject) {
    const auto* key = key_of(subject);
    const auto range = key->meaning.range;
    if (range != Range::positive && range != Range::unknown) {
        return std::nullopt;
    }
    return Measurement{
        .key = key, .status = range == Range::positive ? Status::ok : Status::failed, .flaw = Flaw::impossible};
}

std::string why_this_direction(const Subject& subject) {
    const auto better = subject.meaning.better;
    if (!better) {
        return "nothing says which way is better";
    }
    const auto& unit = subject.unit.name;
    std::string_view reason = "by the words of its title";
    if (unit == "s" || unit == "B" || unit.ends_with("/s")) {
        reason = "by its unit";
    } else if (unit == "count" && better == Better::lower) {
        reason = "since a count is a cost";
    }
    return fmt::format("{} is better, {}", better == Better::lower ? "lower" : "higher", reason);
}

class TableReader {
public:
    TableReader(Grid grid, TableLayout layout, const Input& input)
        : input_(input), grid_(std::move(grid)), layout_(std::move(layout)) {
        grid_.learn_decimal_mark(layout_.values);
        std::ranges::copy_if(layout_.conditions, std::back_inserter(numeric_conditions_), [&](std::size_t column) {
            return text::is_one_of(condition_named(name_of(column)), {clock_fact, temperature_fact});
        });
        grid_.learn_decimal_mark(numeric_conditions_);
        for (const auto column : layout_.values) {
            auto& title = titles_.emplace_back(unit_in_name(has_runs_across() ? "value" : grid_.header()[column]));
            title.unit =
                grid_.unit_under(column).empty() ? title.unit : parse_unit(grid_.unit_under(column), title.name);
        }
        // In the plainest table a column is one series, whose key need not be made again for each row.
        if (!layout_.is_long() && !layout_.names_rows() && !layout_.unit && !layout_.better) {
            for (std::size_t i = 0; i < titles_.size(); ++i) {
                column_keys_.push_back(key_of(subject_of({}, i, {})));
            }
        }
    }

    [[nodiscard]] std::vector<Run> read() const {
        auto runs = has_runs_across() ? read_across() : read_down();
        warn_of_mixed_hosts(runs);
        const auto first = std::ranges::find_if(runs, [](const Run& run) { return !run.measurements.empty(); });
        if (first != runs.end()) {
            first->fields = fields();
        }
        return runs;
    }

private:
    struct Parsed {
        std::string_view time, commit, branch, run;
        std::vector<Measurement> measurements;
    };

    [[nodiscard]] bool has_runs_across() const { return layout_.across != TableLayout::Across::no_runs; }

    [[nodiscard]] std::vector<Run> read_down() const {
        const auto& rows = grid_.rows();
        auto parsed = parse_rows();
        std::vector<std::string_view> time_cells(rows.size());
        std::ranges::transform(parsed, time_cells.begin(), &Parsed::time);
        const auto times =
            layout_.time ? read_times(grid_, layout_.time, time_cells, input_.options.dates) : std::vector<double>{};
        const auto places = runs_of_rows(parsed, times);
        const bool has_several_runs = std::ranges::any_of(places, [](std::size_t place) { return place > 0; });
        std::vector<Run> runs;
        std::vector<std::vector<RowOfRun>> members;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            auto& results = parsed[i].measurements;
            // In a table of many runs, NaN is how a data frame fills the cells of a benchmark that was not run.
            std::erase_if(results,
                          [&](const Measurement& one) { return has_several_runs && one.flaw == Flaw::impossible; });
            const RowOfRun row{&rows[i], results.size()};
            if (places[i] == runs.size()) {
                runs.push_back({{.commit = Grid::unescape(parsed[i].commit),
                                 .branch = Grid::unescape(parsed[i].branch),
                                 .time = layout_.time ? std::optional(times[i]) : std::nullopt},
                                std::move(results)});
                add_facts(runs.back().info, rows[i]);
                members.emplace_back();
            } else {
                std::ranges::move(results, std::back_inserter(runs[places[i]].measurements));
            }
            members[places[i]].push_back(row);
            add_readings(runs[places[i]].info, rows[i]);
        }
        parallel_for(runs.size(), 16, [&](std::size_t i) { gather_trials(runs[i], members[i], grid_, layout_); });
        mark_unnumbered_runs(runs, layout_);
        return runs;
    }

    /// Each row's run, counted in order of first appearance.
    [[nodiscard]] std::vector<std::size_t> runs_of_rows(const std::deque<Parsed>& rows,
                                                        std::span<const double> times) const {
        std::vector<std::size_t> places(rows.size());
        // Rows that say nothing of themselves are a history.
        if (!layout_.time && !layout_.run && !layout_.names_rows() && layout_.iterations.empty()) {
            for (std::size_t i = 1; i < rows.size(); ++i) {
                places[i] = places[i - 1] + (continues_trial(i) ? 0 : 1);
            }
            return places;
        }
        std::map<std::tuple<double, std::string_view, std::string_view, std::string_view>, std::size_t> known;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const auto& row = rows[i];
            places[i] = known
                            .try_emplace(known.end(), {times.empty() ? 0 : times[i], row.commit, row.run, row.branch},
                                         known.size())
                            ->second;
        }
        return places;
    }

    [[nodiscard]] bool continues_trial(std::size_t row) const {
        if (layout_.trials.empty() || layout_.commit) {
            return false;
        }
        const auto before = grid_.cells(grid_.rows()[row - 1]);
        const auto own = grid_.cells(grid_.rows()[row]);
        // One host runs many processes.
        const auto is_numbered = [&](std::size_t column) { return layout_.fields[column].role == Role::trial; };
        return std::ranges::any_of(layout_.trials, is_numbered) &&
               std::ranges::all_of(layout_.trials, [&](std::size_t column) { return before[column] == own[column]; });
    }

    [[nodiscard]] std::vector<Run> read_across() const {
        std::vector<std::string_view> titles;
        for (const auto column : layout_.values) {
            titles.emplace_back(grid_.header()[column]);
        }
        const bool is_dated = layout_.across == TableLayout::Across::dates;
        const auto times =
            is_dated ? read_times(grid_, std::nullopt, titles, input_.options.dates) : std::vector<double>{};
        std::vector<Run> runs(titles.size());
        std::vector<std::vector<RowOfRun>> members(titles.size());
        for (const auto& row : grid_.rows()) {
            const auto cells = grid_.cells(row);
            for (std::size_t i = 0; i < runs.size(); ++i) {
                if (auto result = measure(row, cells, i); result && result->flaw != Flaw::impossible) {
                    runs[i].measurements.push_back(std::move(*result));
                    members[i].push_back({&row, 1});
                }
            }
        }
        for (std::size_t i = 0; i < runs.size(); ++i) {
            runs[i].info = is_dated ? RunInfo{.time = times[i]} : RunInfo{.commit = std::string(titles[i])};
            if (!members[i].empty()) {
                add_facts(runs[i].info, *members[i][0].row);
            }
            gather_trials(runs[i], members[i], grid_, layout_);
        }
        return runs;
    }

    /// What was decided for each column. Of a table with a column for each of many benchmarks, only the first.
    [[nodiscard]] std::vector<Field> fields() const {
        constexpr std::size_t most_results = 16;
        const auto& values = layout_.values;
        auto listed = layout_.fields;
        for (std::size_t i = 0; i < std::min(values.size(), most_results); ++i) {
            listed[values[i]].why += "; " + direction_of(i);
        }
        if (values.size() > most_results) {
            const auto last_listed = values[most_results - 1];
            const auto rest =
                std::remove_if(listed.begin() + static_cast<std::ptrdiff_t>(last_listed) + 1, listed.end(),
                               [](const Field& field) { return field.role == Role::result; });
            const auto count = static_cast<std::size_t>(listed.end() - rest);
            listed.erase(rest, listed.end());
            listed.push_back({text::count(count, "more column"), Role::result, "as those above"});
        }
        return listed;
    }

    [[nodiscard]] std::string direction_of(std::size_t value) const {
        if (layout_.better) {
            return "the column `better` says which way is better";
        }
        const auto cells = grid_.cells(grid_.rows()[0]);
        const auto figure = cells[layout_.values[value]];
        if (layout_.unit || layout_.metric || has_runs_across()) {
            return "each row's unit or metric says which way is better, if any does";
        }
        auto subject = subject_of(cells, value, Grid::is_figure(figure) ? split_quantity(figure).unit : "");
        if (subject.meaning.sort == Sort::unstated) {
            subject.meaning = guess_meaning(subject.metric, subject.unit);
        }
        return why_this_direction(subject);
    }

    /// A long table names each series again in every run. By the cells that name it, its key and its unit's factor.
    using KnownSeries = std::unordered_map<std::string, std::pair<Key, double>>;

    static std::string_view cell(const Grid::Cells& cells, TableLayout::Column column) {
        return column ? cells[*column] : "";
    }

    [[nodiscard]] std::string name_of(std::size_t column) const {
        const auto title = grid_.header()[column].empty() ? "index" : text::lower(grid_.header()[column]);
        return std::string(text::trim(std::string_view(title).substr(title.starts_with("env:") ? 4 : 0)));
    }

    void add_facts(RunInfo& run, const Grid::Row& row) const {
        if (layout_.facts.empty() && !layout_.version) {
            return;
        }
        const auto cells = grid_.cells(row);
        for (const auto column : layout_.facts) {
            if (!Grid::is_blank(cells[column])) {
                run.environment[name_of(column)] = Grid::unescape(cells[column]);
            }
        }
        run.version = Grid::unescape(cell(cells, layout_.version));
    }

    void add_readings(RunInfo& run, const Grid::Row& row) const {
        if (layout_.conditions.empty()) {
            return;
        }
        const auto cells = grid_.cells(row);
        for (const auto column : layout_.conditions) {
            if (!Grid::is_blank(cells[column])) {
                add_reading(run, name_of(column), reading_in(cells[column], column, row));
            }
        }
    }

    /// A clock or a temperature has the table's decimal mark. One that could mean two things is left out, since no
    /// result depends on it.
    [[nodiscard]] std::string reading_in(std::string_view cell, std::size_t column, const Grid::Row& row) const {
        if (std::ranges::find(numeric_conditions_, column) == numeric_conditions_.end()) {
            return Grid::unescape(cell);
        }
        const auto [digits, unit] = split_quantity(cell);
        try {
            const auto number = grid_.number(digits, row);
            return number ? std::to_string(*number).append(" ").append(unit) : "";
        } catch (const Error&) {
            return {};
        }
    }

    /// Rows from several hosts are pooled as repeats, which their author may not expect.
    void warn_of_mixed_hosts(std::span<const Run> runs) const {
        for (const auto column : layout_.conditions) {
            const auto name = name_of(column);
            if (condition_named(name) == host_fact &&
                std::ranges::any_of(runs, [&](const Run& run) { return has_several_readings(run.info, name); })) {
                input_.warn("did not use the column " + grid_.header()[column] +
                            " where it differs within a run. To keep those rows apart, call it `identity` under "
                            "`columns` in regress.yaml");
            }
        }
    }

    [[nodiscard]] Status status_in(const Grid::Cells& cells) const {
        auto worst = Status::ok;
        for (const auto column : layout_.outcomes) {
            // An exit code of 0 is a success, and an HTTP status such as 200.
            const bool is_well = Grid::is_blank(cells[column]) ||
                                 cells[column] == (is_question(grid_.header()[column]) ? "1" : "0") ||
                                 text::matches("20?", cells[column]);
            worst = worst != Status::ok || is_well ? worst : outcome_of(cells[column]);
        }
        return worst;
    }

    [[nodiscard]] Subject subject_of(const Grid::Cells& cells, std::size_t value, std::string_view own_unit) const {
        const auto& title = titles_[value];
        Subject subject{Grid::unescape(cell(cells, layout_.benchmark)), {}, title.unit};
        // The settings may call a column beside `value` a result too.
        const bool is_further = layout_.value && layout_.values[value] != layout_.value;
        const bool takes_rows_unit = own_unit.empty() && (!is_further || title.unit.better_guessed);
        const auto spelling = takes_rows_unit ? Grid::unescape(cell(cells, layout_.unit)) : std::string(own_unit);
        const auto better = text::lower(cell(cells, layout_.better));
        if (has_runs_across()) {
            if (auto named = unit_in_name(subject.benchmark); named.unit.known && named.unit.name != "count") {
                subject.benchmark = std::move(named.name);
                subject.unit = std::move(named.unit);
            }
        }
        if (layout_.metric) {
            const auto written = Grid::unescape(cell(cells, layout_.metric));
            const auto named = better.empty() ? unit_in_name(written) : NamedUnit{written};
            subject.metric = named.name;
            subject.unit = subject.unit.name.empty() ? named.unit : subject.unit;
        }
        if (is_further) {
            subject.metric += (subject.metric.empty() ? "" : " ") + title.name;
        } else if (!layout_.is_long()) {
            (layout_.benchmark ? subject.metric : subject.benchmark) = title.name;
        }
        if (subject.benchmark.empty() && !layout_.benchmark) {
            subject.benchmark = subject.metric.empty() ? title.name : subject.metric;
        }
        if (!spelling.empty()) {
            subject.unit = parse_unit(spelling, subject.metric);
        }
        if (subject.metric.empty()) {
            subject.metric = metric_for(subject.unit);
        }
        if (better == "lower" || better == "higher") {
            subject.unit.better = better == "lower" ? Better::lower : Better::higher;
            subject.unit.better_guessed = false;
        }
        if (!layout_.is_long() && !layout_.benchmark) {
            subject.meaning = guess_meaning(title.name, subject.unit, Titled::benchmark);
            if (!better.empty() && !subject.unit.better_guessed) {
                subject.meaning.better = subject.unit.better;
            }
        }
        for (const auto column : layout_.dimensions) {
            subject.dimensions[grid_.header()[column].empty() ? name_of(column) : text::lower(grid_.header()[column])] =
                Grid::unescape(cells[column]);
        }
        for (const auto column : layout_.settings) {
            subject.scope[name_of(column)] = Grid::unescape(cells[column]);
        }
        return subject;
    }

    [[nodiscard]] std::optional<Measurement> measure(const Grid::Row& row, const Grid::Cells& cells,
                                                     std::size_t value) const {
        const auto text = cells[layout_.values[value]];
        if (const auto status = status_in(cells); status != Status::ok) {
            return unmeasured(subject_of(cells, value, {}), status);
        }
        if (Grid::is_blank(text)) {
            return text::lower(text) == "nan" ? not_a_number(subject_of(cells, value, {})) : std::nullopt;
        }
        return grid_.measure(subject_of(cells, value, Grid::is_figure(text) ? split_quantity(text).unit : ""), text,
                             row);
    }

    /// For a row whose one value is a bare number.
    [[nodiscard]] Measurement measure_bare(const Grid::Cells& cells, double number, KnownSeries& known) const {
        std::string name;
        for (const auto column : {layout_.benchmark, layout_.metric, layout_.unit, layout_.better}) {
            name.append(cell(cells, column)).push_back('\0');
        }
        for (const auto* columns : {&layout_.dimensions, &layout_.settings}) {
            std::ranges::for_each(*columns, [&](std::size_t column) { name.append(cells[column]).push_back('\0'); });
        }
        const auto [series, is_new] = known.try_emplace(std::move(name));
        if (is_new) {
            const auto subject = subject_of(cells, 0, {});
            series->second = {key_of(subject), subject.unit.factor};
        }
        return {series->second.first, number * series->second.second};
    }

    [[nodiscard]] Parsed parse(const Grid::Row& row, KnownSeries& known) const {
        const auto cells = grid_.cells(row);
        Parsed parsed{cell(cells, layout_.time), cell(cells, layout_.commit), cell(cells, layout_.branch),
                      cell(cells, layout_.run)};
        parsed.measurements.reserve(layout_.values.size());
        if (const auto text =
                layout_.value && layout_.values.size() == 1 && layout_.outcomes.empty() ? cells[layout_.values[0]] : "";
            !Grid::is_blank(text) && text.find_first_not_of("0123456789.e+-") == std::string_view::npos) {
            if (const auto number = grid_.number(text, row)) {
                parsed.measurements.push_back(measure_bare(cells, *number, known));
                return parsed;
            }
        }
        const bool plain = !column_keys_.empty() && layout_.outcomes.empty();
        for (std::size_t value = 0; value < layout_.values.size(); ++value) {
            if (const auto number = plain ? grid_.number(cells[layout_.values[value]], row) : std::nullopt) {
                parsed.measurements.push_back({column_keys_[value], *number * titles_[value].unit.factor});
            } else if (auto measurement = measure(row, cells, value)) {
                parsed.measurements.push_back(std::move(*measurement));
            }
        }
        return parsed;
    }

    /// A block at a time, so that a table past the limit on series is refused early.
    [[nodiscard]] std::deque<Parsed> parse_rows() const {
        constexpr std::size_t block = 65'536;
        const auto& rows = grid_.rows();
        std::deque<Parsed> parsed;
        for (std::size_t first = 0; first < rows.size(); first += block) {
            parsed.resize(std::min(rows.size(), first + block));
            const auto share = layout_.value ? block / 4 : 1 + 4096 / grid_.header().size();
            parallel_for((parsed.size() - first + share - 1) / share, 1, [&](std::size_t part) {
                KnownSeries known;
                for (auto i = first + part * share; i < std::min(parsed.size(), first + (part + 1) * share); ++i) {
                    parsed[i] = parse(rows[i], known);
                }
            });
            for (auto i = first; i < parsed.size() && column_keys_.empty(); ++i) {
                std::ranges::for_each(parsed[i].measurements, SeriesCount::see, &Measurement::key);
            }
        }
        return parsed;
    }

    const Input& input_;
    Grid grid_;
    TableLayout layout_;
    std::vector<NamedUnit> titles_;
    std::vector<Key> column_keys_;
    std::vector<std::size_t> numeric_conditions_; ///< the columns of clocks and temperatures
};

std::vector<Run> read(const Input& input) {
    auto runs = read_table(Grid(input), input);
    if (!runs) {
        throw input_error("has no column of figures",
                          "A table needs a 'value' column, or a numeric column for each benchmark.");
    }
    return std::move(*runs);
}

} // namespace

std::optional<std::vector<Run>> read_table(Grid grid, const Input& input) {
    auto layout = find_layout(grid, input);
    if (layout.values.empty()) {
        return std::nullopt;
    }
    return TableReader(std::move(grid), std::move(layout), input).read();
}

extern const Reader table_reader{"csv", recognises, read};

} // namespace regress::ingest
