#include "ingest/formats/table_settings.h"

#include "ingest/formats/table_words.h"
#include "model/guess.h"

namespace regress::ingest {
namespace {

// A table with a column for each of many benchmarks has no sweeps, and too many columns to survey.
constexpr std::size_t most_columns = 100;

bool names_a_result(const std::string& title) {
    return !unit_in_name(title).unit.better_guessed;
}

/// A size or a count may be an input's. A time, a rate or a load may not.
bool may_be_an_input(const std::string& title) {
    const auto unit = unit_in_name(title).unit;
    const auto sort = guess_meaning(title, unit).sort;
    return unit.better != Better::higher &&
           (sort == Sort::other || sort == Sort::work || (sort == Sort::size && unit.name == "B") ||
            text::lower(title).ends_with("count"));
}

/// Where a column stands among the others.
class Position {
public:
    Position(const Grid& grid, const Sample& sample, const TableLayout& layout)
        : titles_(grid.header()), sample_(sample), layout_(layout) {}

    [[nodiscard]] bool has_result_after(std::size_t column) const {
        const bool follows_setting = !layout_.settings.empty() && sample_.is_numeric(layout_.settings.back());
        for (auto later = column + 1; later < titles_.size(); ++later) {
            if (sample_.is_numeric(later) &&
                (names_a_result(titles_[later]) || (follows_setting && sample_.content(later) == Content::numbers))) {
                return true;
            }
        }
        return false;
    }

    /// In a history whose columns are benchmarks, a column's place says nothing.
    [[nodiscard]] bool precedes_results(std::size_t column) const {
        return (layout_.benchmark || !(layout_.time || layout_.commit || layout_.run)) && has_result_after(column);
    }

    [[nodiscard]] bool is_titled_setting(std::size_t column) const {
        return is_parameter(titles_[column]) || (may_be_parameter(titles_[column]) && precedes_results(column));
    }

    /// Whether the row goes on to say what was run, before any result.
    [[nodiscard]] bool precedes_setting(std::size_t column) const {
        for (auto later = column + 1; sample_.has_numbers_after(later); ++later) {
            const auto& title = titles_[later];
            if (later == layout_.benchmark || is_titled_setting(later) ||
                (!title.empty() && counts_repeats(title) && precedes_results(later))) {
                return true;
            }
            if (names_a_result(title) || sample_.content(later) == Content::numbers) {
                return false;
            }
        }
        return false;
    }

private:
    const std::vector<std::string>& titles_;
    const Sample& sample_;
    const TableLayout& layout_;
};

} // namespace

std::string_view why_a_setting(std::size_t column, const Grid& grid, const Sample& sample, const TableLayout& layout,
                               ColumnSurvey& survey) {
    const auto& title = grid.header()[column];
    const bool leads = layout.values.empty();
    if ((leads && !sample.has_numbers_after(column)) ||
        (!is_parameter(title) && (grid.header().size() > most_columns || !may_be_an_input(title)))) {
        return {};
    }
    const Position position(grid, sample, layout);
    auto pattern = survey.pattern_of(column);
    // Each row may have a time of its own.
    if (layout.time && pattern.is_round && !pattern.differs_within_run && position.has_result_after(column)) {
        pattern = survey.pattern_of(column, SameTime::to_the_day);
    }
    if (!pattern.is_bare) {
        return {};
    }
    if (pattern.is_shared) {
        return "several benchmarks or runs sweep through the same values";
    }
    if (is_statistic(title)) {
        return {};
    }
    if (leads && position.is_titled_setting(column) &&
        (pattern.is_round || pattern.is_whole || pattern.differs_within_run)) {
        return "its title names a setting, and it stands before the results";
    }
    if ((leads || column < layout.benchmark.value_or(0)) && pattern.is_whole &&
        (pattern.differs_within_run || (pattern.is_round && !pattern.is_restless)) &&
        position.precedes_setting(column)) {
        return "whole numbers among the columns that say what was run";
    }
    // Results differ between repeats too, so it takes more than that.
    const bool leads_rows = leads && (layout.benchmark || position.precedes_results(column));
    const bool is_swept = pattern.is_whole || is_parameter(title)
                              ? pattern.is_sweep() && (pattern.is_round || leads_rows || is_parameter(title))
                              : pattern.differs_within_run && pattern.is_balanced && pattern.is_round && leads_rows &&
                                    !names_a_result(title);
    return is_swept ? "the rows of a run sweep through its values" : "";
}

} // namespace regress::ingest
