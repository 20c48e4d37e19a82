#include "ingest/formats/table_layout.h"

#include "ingest/fields.h"
#include "ingest/formats/table_settings.h"
#include "ingest/formats/table_words.h"
#include "ingest/readings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace regress::ingest {
namespace {

using Column = TableLayout::Column;
using Columns = TableLayout::Columns;

constexpr std::string_view by_title = "its title says so";
constexpr std::string_view by_settings = "`columns` in regress.yaml says so";

Columns present(std::initializer_list<Column> columns) {
    Columns found;
    for (const auto column : columns) {
        if (column) {
            found.push_back(*column);
        }
    }
    return found;
}

Column value_column(const Grid& grid) {
    for (std::size_t i = 0; i < grid.header().size(); ++i) {
        const auto& title = grid.header()[i];
        if (text::lower(title.substr(0, 5)) == "value" && text::lower(unit_in_name(title).name) == "value") {
            return i;
        }
    }
    return std::nullopt;
}

/// Whether `time` holds how long benchmarks took, and not when they ran. Beside their names, small numbers with
/// fractions are figures, and so are any that are the only figures there are.
bool is_the_figure(const Grid& grid, const TableLayout& layout, const Sample& sample) {
    if (!layout.time || layout.time != grid.column({"time"}) || !sample.is_numeric(*layout.time)) {
        return false;
    }
    bool has_other_figures = false;
    bool has_parameter = false;
    for (std::size_t i = 0; i < grid.header().size(); ++i) {
        const auto& title = grid.header()[i];
        has_parameter |= is_parameter(title);
        has_other_figures |= i != layout.time && i != layout.commit && i != layout.run && sample.is_numeric(i) &&
                             !describes_row(title) && !is_parameter(title) && !text::lower(title).starts_with("env:");
    }
    if (!has_other_figures) {
        return layout.benchmark || has_parameter;
    }
    constexpr double year_1973 = 1e8; // nothing is timed in so many seconds, and no result is dated earlier
    const auto last = parse_plain_number(grid.cells(grid.rows().back())[*layout.time]);
    return layout.benchmark && sample.content(*layout.time) == Content::numbers && last < year_1973;
}

/// Runs are numbered, and a history has many. A few words, such as `cold` and `warm`, name cases.
bool names_cases(const Grid::Cells& cells) {
    constexpr std::size_t shortest_history = 6;
    const std::set<std::string_view> names(cells.begin(), cells.end());
    return !names.empty() && names.size() < shortest_history &&
           std::ranges::none_of(names, [](std::string_view name) { return std::ranges::any_of(name, text::is_digit); });
}

ColumnSurvey survey_of(const Grid& grid, const TableLayout& layout, Column run) {
    ColumnSurvey survey(grid, layout.time, present({layout.commit, run, layout.branch}));
    for (const auto column :
         present({layout.benchmark, layout.metric, layout.unit, grid.column({"machine"}), grid.column({"device"})})) {
        survey.count_as_identity(column);
    }
    return survey;
}

/// Numbers that start again at each time or commit are those of its trials.
bool starts_again(const Grid& grid, const TableLayout& layout, std::size_t run) {
    if (!layout.time && !layout.commit) {
        return false;
    }
    const auto pattern = survey_of(grid, layout, std::nullopt).pattern_of(run);
    return pattern.is_shared && pattern.counts_up;
}

/// Finds the runs of a sheet that has them across its header, after the columns that name its rows.
void find_runs_across(const Grid& grid, const Sample& sample, TableLayout& layout) {
    const auto& titles = grid.header();
    if (layout.time || layout.commit || layout.value || (!layout.benchmark && sample.content(0) != Content::words)) {
        return;
    }
    for (const auto across : {TableLayout::Across::dates, TableLayout::Across::commits}) {
        Columns runs;
        for (std::size_t i = 1; i < titles.size(); ++i) {
            if (sample.content(i) != Content::words &&
                (across == TableLayout::Across::dates ? is_date(titles[i]) : is_commit(titles[i]))) {
                runs.push_back(i);
            }
        }
        if (runs.size() > 1) {
            layout.across = across;
            layout.values = runs;
            layout.benchmark = layout.benchmark.value_or(0);
            return;
        }
    }
}

/// The columns that a title of their own settles, unless their cells or the settings say otherwise.
TableLayout titled_columns(const Grid& grid, const Sample& sample, const std::map<std::string, Role>& roles) {
    TableLayout layout{
        .time = grid.column({"time", "timestamp", "datetime", "date"}),
        .commit = grid.column({"commit", "commitid", "commithash", "commitsha", "gitcommit", "sha", "revision"}),
        .branch = grid.column({"branch"}),
        .run = grid.column({"run"}),
        .benchmark = grid.column({"benchmark", "benchmarkname", "name", "test"}),
        .metric = grid.column({"metric"}),
        .unit = grid.column({"unit", "units"}),
        .better = grid.column({"better"}),
        .value = value_column(grid)};
    // Beside a date, a numeric `time` is a figure.
    if (const auto date = grid.column({"timestamp", "datetime", "date"});
        date && layout.time && !layout.value && sample.is_numeric(*layout.time)) {
        layout.time = date;
    }
    if (const auto index = sample.cells(0);
        !layout.time && is_frame_index(grid.header()[0]) && !index.empty() && std::ranges::all_of(index, is_date)) {
        layout.time = 0;
    }
    for (auto* column : {&layout.time, &layout.commit, &layout.branch, &layout.run, &layout.benchmark, &layout.metric,
                         &layout.unit, &layout.better, &layout.value}) {
        const auto role = *column ? roles.find(text::lower(grid.header()[**column])) : roles.end();
        if (role != roles.end() && (column != &layout.value || role->second != Role::result)) {
            column->reset();
        }
    }
    if (layout.run && (names_cases(sample.cells(*layout.run)) || starts_again(grid, layout, *layout.run))) {
        layout.run.reset();
    }
    if (!layout.value && is_the_figure(grid, layout, sample)) {
        layout.time.reset();
    }
    find_runs_across(grid, sample, layout);
    return layout;
}

/// Gives each column its place in a layout, from left to right, and says why.
class ColumnSorter {
public:
    ColumnSorter(const Grid& grid, const Input& input)
        : grid_(grid), input_(input), sample_(grid),
          layout_(titled_columns(grid, sample_, input.options.mappings.columns)),
          survey_(survey_of(grid, layout_, layout_.run)) {}

    [[nodiscard]] TableLayout sort() {
        layout_.fields.resize(grid_.header().size());
        tell_titled();
        for (std::size_t column = 0; column < layout_.fields.size(); ++column) {
            if (layout_.fields[column].why.empty()) {
                place(column);
            }
        }
        // Only now is it known which rows are of one series.
        std::ranges::for_each(numberings_, [&](std::size_t column) { place_numbering(column); });
        std::ranges::copy_if(layout_.conditions, std::back_inserter(layout_.trials), [&](std::size_t column) {
            return condition_named(bare_title(column)) == host_fact && survey_.pattern_of(column).differs_within_run;
        });
        if (layout_.values.empty()) {
            measure_conditions();
        }
        if (!layout_.values.empty()) {
            warn_of_doubts();
        }
        return std::move(layout_);
    }

private:
    [[nodiscard]] const std::string& title(std::size_t column) const { return grid_.header()[column]; }
    [[nodiscard]] bool is_marked_fact(std::size_t column) const {
        return text::lower(title(column)).starts_with("env:");
    }
    [[nodiscard]] std::string bare_title(std::size_t column) const {
        return title(column).substr(is_marked_fact(column) ? 4 : 0);
    }
    [[nodiscard]] bool has_runs() const { return layout_.time || layout_.commit || layout_.run; }
    [[nodiscard]] bool has_names() const { return layout_.is_long() || layout_.benchmark; }

    void tell(std::size_t column, Role role, std::string_view why) {
        layout_.fields[column] = {title(column), role, std::string(why)};
    }

    void take(std::size_t column, Columns& list, Role role, std::string_view why) {
        list.push_back(column);
        tell(column, role, why);
    }

    void identify(std::size_t column, Columns& list, std::string_view why) {
        take(column, list, Role::parameter, why);
        survey_.count_as_identity(column);
    }

    void identify(std::size_t column, std::string_view why) {
        identify(column, has_names() ? layout_.dimensions : layout_.settings, why);
    }

    void pass_over(std::size_t column, std::string_view why) {
        tell(column, Role::remark, why);
        if (!title(column).empty() && sample_.content(column) != Content::nothing) {
            unused_.push_back(title(column));
        }
    }

    void tell_titled() {
        for (const auto column : present({layout_.time, layout_.commit, layout_.branch, layout_.run})) {
            tell(column, Role::run, is_frame_index(title(column)) ? "it holds dates" : by_title);
        }
        for (const auto column : present({layout_.benchmark, layout_.metric, layout_.unit, layout_.better})) {
            tell(column, Role::name, by_title);
        }
        if (layout_.across != TableLayout::Across::no_runs) {
            tell(*layout_.benchmark, Role::name, "it names the rows of a sheet whose columns are runs");
        }
        for (const auto column : layout_.values) {
            tell(column, Role::result, "one run, which its title names");
        }
    }

    void place(std::size_t column) {
        const auto& roles = input_.options.mappings.columns;
        const auto name = text::lower(title(column));
        const bool has_words = sample_.content(column) == Content::words;
        if (column == layout_.value) {
            take(column, layout_.values, Role::result, by_title);
        } else if (const auto role = roles.find(name); role != roles.end()) {
            place_as_told(column, role->second);
        } else if (is_condition(column)) {
            take(column, layout_.conditions, Role::fact, "its title names a condition of the run");
        } else if (is_marked_fact(column)) {
            place_marked_fact(column);
        } else if (text::is_one_of(name, {"machine", "device", "os"}) && (layout_.is_long() || has_words)) {
            identify(column, layout_.dimensions, "its title names the machine");
        } else if (const auto status = why_a_status(column); !status.empty()) {
            take(column, layout_.outcomes, Role::status, status);
        } else if (is_version_of_commit(column)) {
            layout_.version = column;
            tell(column, Role::run, "the project's own version, beside its commit");
        } else if (names_rows_despite_title(column)) {
            identify(column, "its words name the cases of a run");
        } else if (may_number_rows(column)) {
            numberings_.push_back(column);
        } else if (describes_row(name) || (!sample_.is_numeric(column) && varies_by_run(name))) {
            pass_over(column, "its title says that it varies by run");
        } else if (layout_.is_long() || has_words) {
            place_label(column);
        } else if (const auto setting = why_a_setting(column, grid_, sample_, layout_, survey_); !setting.empty()) {
            identify(column, layout_.settings, setting);
        } else {
            take(column, layout_.values, Role::result, "it holds figures");
        }
    }

    void place_as_told(std::size_t column, Role role) {
        switch (role) {
        case Role::parameter:
            identify(column, layout_.is_long() || !sample_.is_numeric(column) ? layout_.dimensions : layout_.settings,
                     by_settings);
            break;
        case Role::result:
            if (layout_.across != TableLayout::Across::no_runs) {
                pass_over(column, "it is of none of the sheet's runs");
            } else {
                take(column, layout_.values, role, by_settings);
            }
            break;
        case Role::trial:
            take(column, layout_.trials, role, by_settings);
            break;
        case Role::iteration:
            take(column, layout_.iterations, role, by_settings);
            break;
        case Role::status:
            take(column, layout_.outcomes, role, by_settings);
            break;
        case Role::fact:
            take(column, condition_named(bare_title(column)).empty() ? layout_.facts : layout_.conditions, role,
                 by_settings);
            break;
        default:
            tell(column, Role::remark, by_settings);
        }
    }

    /// A clock that the rows of a run sweep through is a setting.
    [[nodiscard]] bool is_condition(std::size_t column) {
        const auto fact = condition_named(bare_title(column));
        return !fact.empty() &&
               (fact != clock_fact || is_marked_fact(column) || !survey_.pattern_of(column).is_chosen_sweep());
    }

    void place_marked_fact(std::size_t column) {
        take(column, layout_.facts, Role::fact, by_title);
        const auto name = text::lower(bare_title(column));
        if (is_environment(name) && !text::contains(name, "driver") && (has_runs() || layout_.benchmark) &&
            survey_.pattern_of(column).differs_within_run) {
            identify(column, layout_.settings, "a run has rows from several");
        }
    }

    /// Empty if it is none. Any word of a status column that is not known to be good is a failure.
    [[nodiscard]] std::string_view why_a_status(std::size_t column) {
        if (text::is_one_of(letters(title(column)), {"status", "exitcode", "exitstatus", "returncode"})) {
            return by_title;
        }
        if (sample_.is_numeric(column)) {
            const auto is_answer = [&](const Grid::Row& row) {
                return text::is_one_of(grid_.cells(row)[column], {"0", "1", ""});
            };
            return is_question(title(column)) && std::ranges::all_of(grid_.rows(), is_answer)
                       ? "it answers its title with 1 or 0"
                       : "";
        }
        const auto cells = sample_.cells(column);
        if (may_be_status(title(column)) &&
            (is_question(title(column)) || cells.empty() || std::ranges::any_of(cells, is_outcome))) {
            return "its title and its words tell an outcome";
        }
        // Benchmarks that each have a row for `ok` and one for `error` measure both paths.
        const auto plain = static_cast<std::size_t>(std::ranges::count_if(cells, is_plain_outcome));
        if (sample_.content(column) == Content::words && 2 * plain >= cells.size() && !is_remark(title(column)) &&
            !survey_.pattern_of(column).is_shared) {
            return "most of its words tell an outcome";
        }
        return {};
    }

    [[nodiscard]] bool is_version_of_commit(std::size_t column) {
        if (!layout_.commit || layout_.version || !is_own_version(title(column))) {
            return false;
        }
        const auto pattern = survey_.pattern_of(column);
        return pattern.is_one_for_run && !pattern.takes_turns;
    }

    /// `build` may be 1234, or `debug`. A data frame's index may hold the names of models.
    [[nodiscard]] bool names_rows_despite_title(std::size_t column) {
        if (sample_.content(column) != Content::words) {
            return false;
        }
        const auto cells = sample_.cells(column);
        if (column == 0 && is_frame_index(title(column))) {
            return !std::ranges::all_of(cells, is_commit);
        }
        const bool is_run = letters(title(column)) == "run";
        if (!is_run && !may_name_a_case(title(column))) {
            return false;
        }
        const auto pattern = survey_.pattern_of(column);
        if (is_run) {
            return pattern.tells_apart() && !pattern.has_gaps;
        }
        return pattern.differs_within_run && pattern.is_named && pattern.is_balanced && !pattern.has_gaps &&
               !pattern.is_restless;
    }

    [[nodiscard]] bool may_number_rows(std::size_t column) {
        const auto& name = title(column);
        if (sample_.content(column) != Content::whole_numbers) {
            return numbers_trials(name) &&
                   (describes_row(name) || (!sample_.is_numeric(column) && varies_by_run(name)));
        }
        if (letters(name) == "step" || letters(name) == "round") {
            const auto pattern = survey_.pattern_of(column);
            return pattern.counts_up && pattern.differs_within_run;
        }
        return counts_repeats(name) || is_frame_index(name);
    }

    void place_numbering(std::size_t column) {
        const auto& name = title(column);
        const auto pattern = survey_.pattern_of(column, SameTime::to_the_day);
        if (!pattern.differs_within_run) {
            pass_over(column, "it tells no rows of a run apart");
        } else if (numbers_trials(name)) {
            take(column, layout_.trials, Role::trial, "its title numbers separate processes");
        } else if (numbers_iterations(name)) {
            take(column, layout_.iterations, Role::iteration, "its title numbers the repeats within a process");
        } else if (!counts_repeats(name) && !is_frame_index(name)) {
            take(column, layout_.iterations, Role::iteration, "it counts up, as the repeats within a process do");
            layout_.doubts_iterations = true;
        } else if (column == 0 && is_frame_index(name) && !pattern.counts_up && pattern.is_round &&
                   pattern.is_balanced && sample_.cells(column).front() != "0") {
            identify(column, layout_.settings, "an index of round numbers that do not count the rows");
        } else {
            pass_over(column, "it numbers the rows");
        }
    }

    /// Text, or any column beside `value`. One that tells no rows apart, and is now and then filled in or is new in
    /// every run, holds remarks or further results.
    void place_label(std::size_t column) {
        const auto& name = title(column);
        const bool is_version = text::is_one_of(letters(name), {"version", "release", "tag", "label"});
        const bool is_system = !grid_.rows().empty() && is_of_system(name, grid_.cells(grid_.rows()[0])[column]);
        // Words before the figures say what was run, unless they say what it ran on, which may change within a day.
        const bool is_name = layout_.values.empty() && sample_.content(column) == Content::words && !is_version &&
                             !is_system && !is_environment(name);
        auto pattern = survey_.pattern_of(column);
        if (is_name && layout_.time && !pattern.has_gaps && !pattern.differs_within_run) {
            pattern = survey_.pattern_of(column, SameTime::to_the_day);
        }
        const bool tells_apart = pattern.tells_apart();
        // Words after the figures are mostly remarks, unless the rows need them.
        const bool names_rows =
            has_names() || (has_runs() ? tells_apart : !is_version && (tells_apart || layout_.values.empty()));
        const bool may_come_and_go = letters(name) == "version";
        if (!tells_apart && (is_system || (!names_rows && is_environment(name)))) {
            take(column, layout_.facts, Role::fact, "its title names what the run ran on");
        } else if ((is_statistic(name) || pattern.has_fine_digits) && !pattern.is_chosen_sweep()) {
            pass_over(column, "further figures, beside the result");
        } else if (pattern.is_restless && !may_come_and_go) {
            pass_over(column, "it is new in most runs");
        } else if (!names_rows || (pattern.has_gaps && !tells_apart && !may_come_and_go)) {
            pass_over(column, "it tells no rows of a run apart");
        } else {
            identify(column, tells_apart ? "it tells the rows of a run apart" : "it says what was run");
        }
    }

    /// In a table with no other figures, clocks and temperatures are what was measured.
    void measure_conditions() {
        for (const auto column : layout_.conditions) {
            if (sample_.is_numeric(column) && !describes_row(title(column)) && !is_marked_fact(column)) {
                take(column, layout_.values, Role::result, "the table has no other figures");
            }
        }
    }

    void warn_of_doubts() const {
        // An unknown word is safer taken for a failure, but if no row has a better one, the column is likely about
        // something else.
        for (const auto column : layout_.outcomes) {
            const auto is_known = [&](const Grid::Row& row) {
                const auto cell = grid_.cells(row)[column];
                return Grid::is_blank(cell) || is_outcome(cell) || text::whole_number(cell);
            };
            if (!grid_.rows().empty() && std::ranges::none_of(grid_.rows(), is_known)) {
                input_.warn(fmt::format("took the status '{}' for a failure. If it is none, write `columns: {{{}: "
                                        "remark}}` in regress.yaml",
                                        text::shorten(grid_.cells(grid_.rows()[0])[column], 40),
                                        text::lower(title(column))));
            }
        }
        if (!unused_.empty()) {
            input_.warn(fmt::format("did not use the columns: {}", text::shorten(text::join(unused_, ", "), 200)));
        }
    }

    const Grid& grid_;
    const Input& input_;
    Sample sample_;
    TableLayout layout_;
    ColumnSurvey survey_;
    Columns numberings_;
    std::vector<std::string> unused_;
};

} // namespace

TableLayout find_layout(const Grid& grid, const Input& input) {
    return ColumnSorter(grid, input).sort();
}

} // namespace regress::ingest
