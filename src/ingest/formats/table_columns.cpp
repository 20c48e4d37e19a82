#include "ingest/formats/table_columns.h"

#include "ingest/fields.h"
#include "ingest/formats/table_words.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <unordered_map>

namespace regress::ingest {
namespace {

// A column's kind shows within this many rows.
constexpr std::size_t rows_to_sample = 24;

// A pattern shows in this many cells, which take a few hundredths of a second to split.
constexpr std::size_t most_cells = 400'000;
constexpr std::size_t least_rows = 16;

std::string name_from(const Grid::Cells& cells, std::span<const std::size_t> columns) {
    std::string name;
    for (const auto column : columns) {
        name.append(cells[column]).push_back('\0');
    }
    return name;
}

bool is_round(double number) {
    constexpr double largest = 1e15;
    const bool is_whole = number == std::floor(number);
    auto digits = static_cast<std::uint64_t>(std::min(largest, std::round(std::abs(number) * (is_whole ? 1 : 1e6))));
    const bool is_binary = is_whole && std::popcount(digits) <= 2;
    while (digits > 0 && digits % 10 == 0) {
        digits /= 10;
    }
    return is_binary || digits < 100;
}

/// A time's cell without its clock. Of seconds since 1970, or of their fractions, the first five digits last 28 hours.
std::string_view day_of(std::string_view time) {
    constexpr std::size_t day_digits = 5;
    constexpr double year_2001 = 1e9;
    if (const auto number = parse_plain_number(time)) {
        return *number >= year_2001 ? time.substr(0, day_digits) : time;
    }
    const auto clock = time.find(':');
    return clock == std::string_view::npos ? time : time.substr(0, time.find_last_of(" T", clock) + 1);
}

/// One series' cells in the column, in order.
struct Track {
    std::map<std::string_view, std::size_t> counts;
    std::map<std::string, std::set<std::string_view>> by_run;
    std::optional<std::string_view> last;
    std::size_t returns = 0; ///< to a value that it had left
};

Content content_of(std::span<const Grid::Cells> rows, std::size_t column) {
    std::size_t figures = 0;
    std::size_t whole = 0;
    std::size_t words = 0;
    for (const auto& row : rows) {
        const auto cell = row[column];
        if (Grid::is_figure(cell)) {
            ++figures;
            // Data frames write whole numbers as 4.0, or 4.000000.
            const auto point = std::min(cell.find('.'), cell.size());
            const bool is_whole = text::whole_number(cell.substr(0, point)) &&
                                  cell.find_first_not_of('0', point + 1) == std::string_view::npos;
            whole += is_whole ? 1U : 0U;
        } else if (!Grid::is_blank(cell) && !is_bare_status(cell)) {
            ++words;
        }
    }
    if (figures + words == 0) {
        return Content::nothing;
    }
    if (figures < words) {
        return Content::words;
    }
    return whole == figures + words ? Content::whole_numbers : Content::numbers;
}

} // namespace

Sample::Sample(const Grid& grid) {
    for (std::size_t i = 0; i < grid.rows().size(); i += 1 + grid.rows().size() / rows_to_sample) {
        rows_.push_back(grid.cells(grid.rows()[i]));
    }
    for (std::size_t column = 0; column < grid.header().size(); ++column) {
        contents_.push_back(content_of(rows_, column));
        if (is_numeric(column)) {
            numbers_end_ = column + 1;
        }
    }
}

Grid::Cells Sample::cells(std::size_t column) const {
    Grid::Cells cells;
    for (const auto& row : rows_) {
        if (!Grid::is_blank(row[column])) {
            cells.push_back(row[column]);
        }
    }
    return cells;
}

ColumnSurvey::ColumnSurvey(const Grid& grid, std::optional<std::size_t> time, std::vector<std::size_t> run_columns)
    : grid_(grid), time_(time), run_columns_(std::move(run_columns)) {}

Pattern ColumnSurvey::pattern_of(std::size_t column, SameTime same) {
    const auto& all = grid_.rows();
    const auto half = std::max(least_rows, most_cells / grid_.header().size()) / 2;
    for (std::size_t i = rows_.empty() ? 0 : all.size(); i < all.size(); ++i) {
        if (i < half || i + half >= all.size()) {
            rows_.push_back(grid_.cells(all[i]));
        }
    }
    Pattern pattern;
    std::map<std::string, Track> tracks;
    std::unordered_map<std::string, std::string_view> first_of_run;
    std::set<double> numbers;
    for (const auto& cells : rows_) {
        const auto cell = Grid::is_blank(cells[column]) ? "" : cells[column];
        auto& track = tracks[name_from(cells, identity_)];
        const auto time = time_ ? cells[*time_] : "";
        const auto run = name_from(cells, run_columns_).append(same == SameTime::exactly ? time : day_of(time));
        if (pattern.is_one_for_run) {
            pattern.is_one_for_run = first_of_run.try_emplace(run, cell).first->second == cell;
        }
        auto& own = track.by_run[run];
        own.insert(cell);
        pattern.differs_within_run |= own.size() > 1;
        track.returns += track.counts[cell]++ > 0 && !cell.empty() && track.last != cell ? 1U : 0U;
        track.last = cell;
        const auto number = parse_plain_number(cell);
        pattern.is_named &= is_plain_name(cell);
        pattern.is_bare &= number || cell.empty();
        pattern.is_whole &= number.value_or(0) == std::floor(number.value_or(0));
        pattern.is_round &= is_round(number.value_or(0));
        pattern.has_fine_digits |= looks_measured(cell);
        if (number) {
            numbers.insert(*number);
        }
    }
    // The same remark may be made twice.
    constexpr std::size_t least_returns = 3;
    constexpr std::size_t least_runs = 4;
    std::map<std::set<std::string_view>, std::size_t> sweeps;
    for (const auto& [name, track] : tracks) {
        pattern.takes_turns |= track.returns >= least_returns;
        pattern.has_gaps |= track.counts.contains("") && track.counts.size() > 1;
        std::size_t values = 0;
        for (const auto& [run, own] : track.by_run) {
            values += own.size();
            sweeps[own] += own.size() > 1 ? 1U : 0U;
        }
        pattern.is_restless |= track.by_run.size() >= least_runs && 2 * track.counts.size() > values;
        pattern.is_balanced &= std::ranges::all_of(
            track.counts, [first = track.counts.begin()->second](const auto& count) { return count.second == first; });
    }
    pattern.is_shared = sweeps.size() == 1 && sweeps.begin()->second > 1;
    if (!numbers.empty()) {
        const double lowest = *numbers.begin();
        const double highest = *numbers.rbegin();
        pattern.spans_twofold = highest >= 2 * lowest;
        pattern.counts_up =
            pattern.is_whole && lowest >= 0 && lowest <= 1 && highest - lowest < static_cast<double>(numbers.size());
    }
    return pattern;
}

} // namespace regress::ingest
