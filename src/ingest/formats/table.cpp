#include "ingest/formats/table_layout.h"
#include "ingest/formats/table_words.h"
#include "ingest/readings.h"
#include "model/guess.h"
#include "support/parallel.h"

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

class TableReader {
public:
    explicit TableReader(const Input& input) : input_(input), grid_(input), layout_(find_layout(grid_, input)) {
        grid_.learn_decimal_mark(layout_.values);
        std::ranges::copy_if(layout_.conditions, std::back_inserter(numeric_conditions_), [&](std::size_t column) {
            return text::is_one_of(condition_named(name_of(column)), {clock_fact, temperature_fact});
        });
        grid_.learn_decimal_mark(numeric_conditions_);
        for (const auto column : layout_.values) {
            auto& title = titles_.emplace_back(unit_in_name(grid_.header()[column]));
            title.unit =
                grid_.unit_under(column).empty() ? title.unit : parse_unit(grid_.unit_under(column), title.name);
        }
        // In the plainest table a column is one series, whose key need not be made again for each row.
        if (!layout_.is_long && !layout_.benchmark && !layout_.metric && !layout_.unit && !layout_.better &&
            layout_.dimensions.empty() && layout_.settings.empty()) {
            for (std::size_t i = 0; i < titles_.size(); ++i) {
                column_keys_.push_back(key_of(subject_of({}, i, {})));
            }
        }
    }

    [[nodiscard]] std::vector<Run> read() const {
        const auto& rows = grid_.rows();
        auto parsed = parse_rows();
        std::vector<std::string_view> time_cells(rows.size());
        std::ranges::transform(parsed, time_cells.begin(), &Parsed::time);
        const auto times =
            layout_.time ? read_times(grid_, *layout_.time, time_cells, input_.options.dates) : std::vector<double>{};
        std::vector<Run> runs;
        std::map<std::tuple<double, std::string_view, std::string_view, std::string_view>, std::size_t> places;
        const bool row_is_run = !layout_.time && !layout_.run && !layout_.benchmark && !layout_.metric &&
                                layout_.dimensions.empty() && layout_.settings.empty();
        for (std::size_t i = 0; i < rows.size(); ++i) {
            auto& row = parsed[i];
            const auto time = layout_.time ? std::optional(times[i]) : std::nullopt;
            const auto place =
                row_is_run
                    ? runs.size()
                    : places
                          .try_emplace(places.end(), {time.value_or(0), row.commit, row.run, row.branch}, runs.size())
                          ->second;
            if (place == runs.size()) {
                runs.push_back(
                    {{.commit = Grid::unescape(row.commit), .branch = Grid::unescape(row.branch), .time = time},
                     std::move(row.measurements)});
                for (const auto column : layout_.facts) {
                    if (const auto fact = grid_.cells(rows[i])[column]; !Grid::is_blank(fact)) {
                        runs.back().info.environment[name_of(column)] = Grid::unescape(fact);
                    }
                }
            } else {
                std::ranges::move(row.measurements, std::back_inserter(runs[place].measurements));
            }
            add_readings(runs[place].info, rows[i]);
        }
        warn_of_mixed_hosts(runs);
        // In a table of many runs, NaN is how a data frame fills the cells of a benchmark that was not run.
        if (runs.size() > 1) {
            for (auto& run : runs) {
                std::erase_if(run.measurements, [](const Measurement& one) { return one.flaw == Flaw::impossible; });
            }
        }
        return runs;
    }

private:
    struct Parsed {
        std::string_view time, commit, branch, run;
        std::vector<Measurement> measurements;
    };

    /// A long table names each series again in every run. By the cells that name it, its key and its unit's factor.
    using KnownSeries = std::unordered_map<std::string, std::pair<Key, double>>;

    static std::string_view cell(const Grid::Cells& cells, TableLayout::Column column) {
        return column ? cells[*column] : "";
    }

    [[nodiscard]] std::string name_of(std::size_t column) const {
        const auto title = text::lower(grid_.header()[column]);
        return std::string(text::trim(std::string_view(title).substr(title.starts_with("env:") ? 4 : 0)));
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
        const auto spelling = own_unit.empty() ? Grid::unescape(cell(cells, layout_.unit)) : std::string(own_unit);
        const auto better = text::lower(cell(cells, layout_.better));
        if (layout_.metric) {
            const auto written = Grid::unescape(cell(cells, layout_.metric));
            const auto named = better.empty() ? unit_in_name(written) : NamedUnit{written};
            subject.metric = named.name;
            subject.unit = title.unit.name.empty() ? named.unit : title.unit;
        }
        if (!layout_.is_long) {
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
        if (!layout_.is_long && !layout_.benchmark) {
            subject.meaning = guess_meaning(title.name, subject.unit, Titled::benchmark);
        }
        for (const auto column : layout_.dimensions) {
            subject.dimensions[text::lower(grid_.header()[column])] = Grid::unescape(cells[column]);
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
        if (const auto text = layout_.is_long && layout_.values.size() == 1 && layout_.outcomes.empty()
                                  ? cells[layout_.values[0]]
                                  : "";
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
            const auto share = layout_.is_long ? block / 4 : 1 + 4096 / grid_.header().size();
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
    return TableReader(input).read();
}

} // namespace

extern const Reader table_reader{"csv", recognises, read};

} // namespace regress::ingest
