#include "ingest/formats/table_columns.h"

#include "ingest/fields.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace regress::ingest {
namespace {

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

} // namespace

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
    std::set<double> numbers;
    for (const auto& cells : rows_) {
        const auto cell = Grid::is_blank(cells[column]) ? "" : cells[column];
        auto& track = tracks[name_from(cells, identity_)];
        const auto time = time_ ? cells[*time_] : "";
        auto& own =
            track.by_run[name_from(cells, run_columns_).append(same == SameTime::exactly ? time : day_of(time))];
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
    pattern.spans_twofold = !numbers.empty() && *numbers.rbegin() >= 2 * *numbers.begin();
    return pattern;
}

} // namespace regress::ingest
