#include "ingest/formats/table_layout.h"

#include "ingest/fields.h"
#include "ingest/formats/table_columns.h"
#include "ingest/formats/table_words.h"
#include "ingest/readings.h"
#include "model/guess.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::ingest {
namespace {

// A column's kind shows within this many rows, taken from all over the table.
constexpr std::size_t rows_to_sample = 24;

enum class Content { nothing, whole_numbers, numbers, words };

std::vector<Content> classify_columns(const Grid& grid) {
    std::vector<int> figures(grid.header().size());
    std::vector<int> words(figures.size());
    std::vector<int> whole(figures.size());
    for (std::size_t i = 0; i < grid.rows().size(); i += 1 + grid.rows().size() / rows_to_sample) {
        const auto cells = grid.cells(grid.rows()[i]);
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (Grid::is_figure(cells[column])) {
                ++figures[column];
                whole[column] += text::whole_number(cells[column]) || cells[column].ends_with(".0") ? 1 : 0;
            } else if (!Grid::is_blank(cells[column]) && !is_bare_status(cells[column])) {
                ++words[column];
            }
        }
    }
    std::vector<Content> contents(figures.size(), Content::nothing);
    for (std::size_t column = 0; column < contents.size(); ++column) {
        if (figures[column] + words[column] > 0) {
            contents[column] =
                figures[column] < words[column]
                    ? Content::words
                    : (whole[column] == figures[column] + words[column] ? Content::whole_numbers : Content::numbers);
        }
    }
    return contents;
}

bool holds_numbers(Content content) {
    return content == Content::whole_numbers || content == Content::numbers;
}

TableLayout::Column value_column(const Grid& grid) {
    for (std::size_t i = 0; i < grid.header().size(); ++i) {
        const auto& title = grid.header()[i];
        if (text::lower(title.substr(0, 5)) == "value" && text::lower(unit_in_name(title).name) == "value") {
            return i;
        }
    }
    return std::nullopt;
}

/// An unknown word is safer taken for a failure, but if no row has a better one, the column is likely about something
/// else.
void warn_of_odd_status(const Grid& grid, TableLayout::Column status, const Input& input) {
    const auto is_known = [&](const Grid::Row& row) {
        const auto cell = grid.cells(row)[*status];
        return is_outcome(cell) || text::whole_number(cell);
    };
    if (status && !grid.rows().empty() && std::ranges::none_of(grid.rows(), is_known)) {
        input.warn(fmt::format(
            "took the status '{}' for a failure. If it is none, write `columns: {{status: remark}}` in regress.yaml",
            text::shorten(grid.cells(grid.rows()[0])[*status], 40)));
    }
}

/// `accuracy` may as well hold a score, and `result` a name.
bool tells_outcome(const Grid& grid, std::size_t column, Content content) {
    const auto name = letters(grid.header()[column]);
    if (text::is_one_of(name, {"exitcode", "exitstatus", "returncode"})) {
        return true;
    }
    const bool asks = is_question(grid.header()[column]);
    const auto is_answer = [&](const Grid::Row& row) {
        const auto cell = grid.cells(row)[column];
        return holds_numbers(content) ? asks && text::is_one_of(cell, {"0", "1", ""}) : is_outcome(cell);
    };
    return (asks || text::is_one_of(name, {"result", "outcome", "state", "accuracy"})) &&
           std::ranges::all_of(grid.rows(), is_answer);
}

/// Whether `time` holds how long benchmarks took, and not when they ran. Beside their names, small numbers with
/// fractions are figures, and so are any that are the only figures there are.
bool is_the_figure(const Grid& grid, const TableLayout& layout, std::span<const Content> contents) {
    if (!layout.time || layout.time != grid.column({"time"}) || !holds_numbers(contents[*layout.time])) {
        return false;
    }
    bool has_other_figures = false;
    bool has_parameter = false;
    for (std::size_t i = 0; i < contents.size(); ++i) {
        const auto& title = grid.header()[i];
        has_parameter |= is_parameter(title);
        has_other_figures |= i != layout.time && i != layout.commit && i != layout.run && holds_numbers(contents[i]) &&
                             !describes_row(title) && !is_parameter(title) && !text::lower(title).starts_with("env:");
    }
    if (!has_other_figures) {
        return layout.benchmark || has_parameter;
    }
    constexpr double year_1973 = 1e8; // nothing is timed in so many seconds, and no result is dated earlier
    const auto last = parse_plain_number(grid.cells(grid.rows().back())[*layout.time]);
    return layout.benchmark && contents[*layout.time] == Content::numbers && last < year_1973;
}

/// Gives each column without a fixed meaning its place in a layout.
class ColumnSorter {
public:
    ColumnSorter(const Grid& grid, TableLayout& layout, std::vector<Content> contents)
        : grid_(grid), layout_(layout), contents_(std::move(contents)),
          survey_(grid, layout.time, present({layout.commit, layout.run, layout.branch})) {
        for (const auto column : present(
                 {layout.benchmark, layout.metric, layout.unit, grid.column({"machine"}), grid.column({"device"})})) {
            survey_.count_as_identity(column);
        }
    }

    void place(std::size_t column, const std::map<std::string, Role>& roles) {
        const auto title = text::lower(grid_.header()[column]);
        const bool is_numeric = holds_numbers(contents_[column]);
        if (const auto role = roles.find(title); role != roles.end()) {
            if (role->second == Role::parameter) {
                identify(column, layout_.is_long || !is_numeric ? layout_.dimensions : layout_.settings);
            } else if (role->second == Role::result && !layout_.is_long) {
                layout_.values.push_back(column);
            }
        } else if (is_condition_column(column)) {
            layout_.conditions.push_back(column);
        } else if (title.starts_with("env:")) {
            layout_.facts.push_back(column);
            if (is_environment(title.substr(4)) && !text::contains(title, "driver") && tells_runs_rows_apart(column)) {
                identify(column, layout_.settings);
            }
        } else if (tells_outcome(grid_, column, contents_[column])) {
            layout_.outcomes.push_back(column);
        } else if (text::is_one_of(title, {"machine", "device", "os"}) &&
                   (layout_.is_long || contents_[column] == Content::words)) {
            identify(column, layout_.dimensions);
        } else if (describes_row(title) || (contents_[column] == Content::whole_numbers && counts_repeats(title)) ||
                   (!is_numeric && varies_by_run(title))) {
            const auto pattern = may_name_a_case(title) && !is_numeric ? survey_.pattern_of(column) : Pattern{};
            if (pattern.differs_within_run && pattern.is_named && pattern.is_balanced && !pattern.has_gaps &&
                !pattern.is_restless) {
                identify(column, layout_.is_long || layout_.benchmark ? layout_.dimensions : layout_.settings);
            } else {
                pass_over(column);
            }
        } else if (layout_.is_long || contents_[column] == Content::words) {
            place_label(column);
        } else if (is_setting(column)) {
            identify(column, layout_.settings);
        } else {
            layout_.values.push_back(column);
        }
    }

    [[nodiscard]] const std::vector<std::string>& unused() const { return unused_; }

private:
    static std::vector<std::size_t> present(std::initializer_list<TableLayout::Column> columns) {
        std::vector<std::size_t> found;
        for (const auto column : columns) {
            if (column) {
                found.push_back(*column);
            }
        }
        return found;
    }

    [[nodiscard]] bool has_runs() const { return layout_.time || layout_.commit || layout_.run; }
    [[nodiscard]] bool tells_runs_rows_apart(std::size_t column) {
        const auto pattern = survey_.pattern_of(column);
        return pattern.differs_within_run && (has_runs() || layout_.benchmark);
    }

    /// A clock that the rows of a run sweep through is a setting.
    [[nodiscard]] bool is_condition_column(std::size_t column) {
        const auto& title = grid_.header()[column];
        if (text::lower(title).starts_with("env:")) {
            return !condition_named(title.substr(4)).empty();
        }
        const auto fact = condition_named(title);
        return !fact.empty() && (fact != clock_fact || !is_swept(survey_.pattern_of(column)));
    }

    static bool is_swept(const Pattern& pattern) {
        return pattern.is_shared ||
               (pattern.differs_within_run && pattern.is_balanced && pattern.is_round && pattern.spans_twofold);
    }

    void identify(std::size_t column, std::vector<std::size_t>& list) {
        list.push_back(column);
        survey_.count_as_identity(column);
    }

    void pass_over(std::size_t column) {
        if (!grid_.header()[column].empty() && contents_[column] != Content::nothing) {
            unused_.push_back(grid_.header()[column]);
        }
    }

    /// Text, or any column beside `value`. One that tells no rows apart, and is now and then filled in or is new in
    /// every run, holds remarks or further results.
    void place_label(std::size_t column) {
        const auto& title = grid_.header()[column];
        const bool is_version = text::is_one_of(letters(title), {"version", "release", "tag", "label"});
        const bool is_system = !grid_.rows().empty() && is_of_system(title, grid_.cells(grid_.rows()[0])[column]);
        // Words before the figures say what was run, unless they say what it ran on, which may change within a day.
        const bool is_name = layout_.values.empty() && contents_[column] == Content::words && !is_version &&
                             !is_system && !is_environment(title);
        auto pattern = survey_.pattern_of(column);
        if (is_name && layout_.time && !pattern.has_gaps && !pattern.differs_within_run) {
            pattern = survey_.pattern_of(column, SameTime::to_the_day);
        }
        const bool tells_apart = pattern.differs_within_run || pattern.takes_turns;
        const bool is_remark =
            ((is_statistic(title) || pattern.has_fine_digits) && !is_swept(pattern)) ||
            ((pattern.is_restless || (pattern.has_gaps && !tells_apart)) && letters(title) != "version");
        const bool has_names = layout_.is_long || layout_.benchmark;
        // Words after the figures are mostly outcomes, unless the rows need them.
        const bool names_rows =
            has_names || (has_runs() ? tells_apart : !is_version && (tells_apart || layout_.values.empty()));
        if (!tells_apart && (is_system || (!names_rows && is_environment(title)))) {
            layout_.facts.push_back(column);
        } else if (names_rows && !is_remark) {
            identify(column, has_names ? layout_.dimensions : layout_.settings);
        } else {
            pass_over(column);
        }
    }

    /// Tables give their settings first. This says whether no figure stands before a column, and one whose title has a
    /// unit or a direction stands after it.
    [[nodiscard]] bool precedes_results(std::size_t column) const {
        for (auto later = column + 1; later < contents_.size() && layout_.values.empty(); ++later) {
            if (holds_numbers(contents_[later]) && !unit_in_name(grid_.header()[later]).unit.better_guessed) {
                return layout_.benchmark || !has_runs();
            }
        }
        return false;
    }

    /// Whether the next column that a title settles is a setting, or the repeat's number, and no result.
    [[nodiscard]] bool precedes_setting(std::size_t column) const {
        for (auto later = column + 1; later < contents_.size() && precedes_results(later); ++later) {
            const auto& title = grid_.header()[later];
            if (!unit_in_name(title).unit.better_guessed) {
                return false;
            }
            if (!title.empty() && (is_parameter(title) || may_be_parameter(title) || counts_repeats(title))) {
                return true;
            }
        }
        return false;
    }

    /// Numbers are a setting if their title says so, or if the rows of one run sweep through them.
    bool is_setting(std::size_t column) {
        const auto& title = grid_.header()[column];
        const bool has_others =
            !layout_.values.empty() ||
            std::any_of(contents_.begin() + static_cast<std::ptrdiff_t>(column) + 1, contents_.end(), holds_numbers);
        // A table with a column for each of many benchmarks has no sweeps, and too many columns to survey.
        constexpr std::size_t most_columns = 100;
        if (!has_others || (contents_.size() > most_columns && !is_parameter(title))) {
            return false;
        }
        const auto unit = unit_in_name(title).unit;
        const auto sort = guess_meaning(title, unit).sort;
        const bool may_be_an_input = sort == Sort::other || sort == Sort::work ||
                                     (sort == Sort::size && unit.name == "B") || text::lower(title).ends_with("count");
        if (!is_parameter(title) && (!may_be_an_input || unit.better == Better::higher)) {
            return false;
        }
        const auto pattern = survey_.pattern_of(column);
        const bool leads = layout_.values.empty();
        const bool is_sweep = pattern.differs_within_run && pattern.is_balanced && pattern.spans_twofold;
        if (!pattern.is_bare || pattern.is_shared || is_statistic(title)) {
            return pattern.is_bare && pattern.is_shared;
        }
        if (is_parameter(title)) {
            return leads ? pattern.is_round || pattern.differs_within_run : is_sweep;
        }
        if ((may_be_parameter(title) && precedes_results(column) && (pattern.is_round || pattern.is_whole)) ||
            (pattern.is_whole && pattern.differs_within_run && precedes_setting(column))) {
            return true;
        }
        const bool leads_named_rows = (leads && layout_.benchmark) || precedes_results(column);
        return pattern.is_whole ? is_sweep && (pattern.is_round || leads_named_rows)
                                : pattern.differs_within_run && pattern.is_balanced && pattern.is_round &&
                                      leads_named_rows && unit.better_guessed && sort == Sort::other;
    }

    const Grid& grid_;
    TableLayout& layout_;
    std::vector<Content> contents_;
    ColumnSurvey survey_;
    std::vector<std::string> unused_;
};

} // namespace

TableLayout find_layout(const Grid& grid, const Input& input) {
    TableLayout layout{
        .time = grid.column({"time", "timestamp", "datetime", "date"}),
        .commit = grid.column({"commit", "commitid", "commithash", "commitsha", "gitcommit", "sha", "revision"}),
        .branch = grid.column({"branch"}),
        .run = grid.column({"run"}),
        .benchmark = grid.column({"benchmark", "benchmarkname", "name", "test"}),
        .metric = grid.column({"metric"}),
        .unit = grid.column({"unit", "units"}),
        .better = grid.column({"better"})};
    const auto& roles = input.options.mappings.columns;
    auto status = grid.column({"status"});
    for (auto* fixed :
         {&layout.time, &layout.commit, &layout.branch, &layout.run, &layout.benchmark, &layout.metric, &status}) {
        *fixed = *fixed && roles.contains(text::lower(grid.header()[**fixed])) ? std::nullopt : *fixed;
    }
    const auto contents = classify_columns(grid);
    const auto value = value_column(grid);
    // Beside a date, a numeric `time` is a figure.
    if (const auto date = grid.column({"timestamp", "datetime", "date"});
        date && layout.time && !value && holds_numbers(contents[*layout.time])) {
        layout.time = date;
    }
    layout.is_long = value.has_value();
    if (!value && is_the_figure(grid, layout, contents)) {
        layout.time.reset();
    }
    ColumnSorter sorter(grid, layout, contents);
    for (std::size_t i = 0; i < contents.size(); ++i) {
        const std::array fixed{layout.time,      layout.commit, layout.branch, layout.run,
                               layout.benchmark, layout.metric, layout.unit,   layout.better};
        if (i == value || i == status) {
            (i == value ? layout.values : layout.outcomes).push_back(i);
        } else if (std::ranges::find(fixed, i) == fixed.end()) {
            sorter.place(i, roles);
        }
    }
    warn_of_odd_status(grid, status, input);
    // In a table with no other figures, clocks and temperatures are what was measured.
    if (layout.values.empty()) {
        std::ranges::copy_if(layout.conditions, std::back_inserter(layout.values), [&](std::size_t column) {
            return holds_numbers(contents[column]) && !describes_row(grid.header()[column]) &&
                   !text::lower(grid.header()[column]).starts_with("env:");
        });
    }
    if (layout.values.empty()) {
        throw input_error("has no column of figures",
                          "A table needs a 'value' column, or a numeric column for each benchmark.");
    }
    if (const auto& unused = sorter.unused(); !unused.empty()) {
        input.warn(fmt::format("did not use the columns: {}", text::shorten(text::join(unused, ", "), 200)));
    }
    return layout;
}

} // namespace regress::ingest
