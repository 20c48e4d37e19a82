#include "ingest/grid.h"

#include "ingest/cells.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::ingest {
namespace {

// Title rows, and enough of the table after them to see its shape, lie within this many rows.
constexpr std::size_t rows_to_inspect = 40;

} // namespace

std::string letters(std::string_view title) {
    return text::join(text::tokens(title), "");
}

std::vector<std::string> titles_in(const Input& input) {
    // A harness's arguments may make a header long. One that is longer still is a plain table's.
    constexpr std::size_t longest_start = 65'536;
    auto start = input;
    start.warn = [](const std::string& /*message*/) {};
    const auto some =
        input.text.size() > longest_start ? input.text.substr(0, longest_start).rfind('\n') + 1 : longest_start;
    // If the rows are broken, the reader that the first line points to says how.
    for (const auto length : {some, std::min(some, input.text.find('\n'))}) {
        try {
            start.text = input.text.substr(0, length);
            auto titles = Grid(start).header();
            std::ranges::transform(titles, titles.begin(), letters);
            return titles;
        } catch (const Error&) {
            continue;
        }
    }
    return {};
}

bool has_columns(const Input& input, std::initializer_list<std::string_view> titles) {
    return std::ranges::all_of(titles, [&](std::string_view title) { return has_any_column(input, {title}); });
}

bool has_any_column(const Input& input, std::initializer_list<std::string_view> titles) {
    return std::ranges::find_first_of(input.titles, titles) != input.titles.end();
}

Grid::Grid(const Input& input)
    : rows_(split_rows(input.text)), has_line_end_(input.text.ends_with('\n')), mark_(input.options.decimal) {
    if (!rows_.empty() && rows_[0].text.size() == 5 && text::lower(rows_[0].text).starts_with("sep=")) {
        separator_ = rows_[0].text[4];
        rows_.erase(rows_.begin());
    } else {
        const bool wide = !rows_.empty() && rows_.back().text.size() > 4096;
        separator_ = likeliest_separator(std::span(rows_).first(std::min(rows_.size(), wide ? 8 : rows_to_inspect)));
    }
    find_header(input);
    drop_margins(input);
}

Grid::Grid(const Input& input, Row header, std::vector<Row> rows)
    : rows_(std::move(rows)), has_line_end_(true), mark_(input.options.decimal) {
    take_header(header);
    drop_margins(input);
}

void Grid::take_header(Row row) {
    header_row_ = row;
    Cells names;
    split_cells(row.text, separator_, names);
    std::ranges::transform(names, std::back_inserter(header_), unescape);
    std::erase_if(rows_, [&](const Row& other) { return other.text == row.text; });
}

void Grid::find_header(const Input& input) {
    // The header is the last row without numbers before the first full row with some; titles are narrower.
    std::size_t header = rows_.size();
    std::size_t header_width = 0;
    for (std::size_t i = 0; i < std::min(rows_.size(), rows_to_inspect); ++i) {
        Cells row;
        split_cells(rows_[i].text, separator_, row);
        const auto width = filled_width(rows_[i].text, separator_);
        const auto numbers = std::ranges::count_if(row, is_figure);
        const bool named = std::ranges::any_of(row, [](std::string_view cell) {
            return cell.size() < 12 && text::is_one_of(letters(cell), {"time", "commit", "benchmark", "value"});
        });
        if ((numbers == 0 || named) && width > header_width) {
            header = i;
            header_width = width;
        } else if (numbers > 0 && header_width > 1 && width >= header_width) {
            break;
        }
    }
    if (header == rows_.size()) {
        throw input_error("has no header row", "A table's first row names its columns.");
    }
    if (header > 0) {
        input.warn(fmt::format("took line {} as the header, and skipped {} above it", rows_[header].line,
                               text::count(header, "title row")));
    }
    const auto found = rows_[header];
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(header) + 1);
    take_header(found);
    header_.resize(header_width);
}

/// A row of units under the header is set aside. Totals and notes under the table are no results.
void Grid::drop_margins(const Input& input) {
    units_.resize(header_.size());
    const auto first = rows_.empty() ? Cells{} : cells(rows_.front());
    const auto unit_of = [](std::string_view cell) {
        return cell.size() > 2 && text::contains("([", cell.substr(0, 1)) ? cell.substr(1, cell.size() - 2) : cell;
    };
    const auto is_unit = [&](std::string_view cell) {
        return cell.size() < 12 && !cell.empty() && !text::is_digit(cell[0]) && parse_unit(unit_of(cell)).known;
    };
    // Under a `unit` column, such a row is a result that has no figure.
    if (rows_.size() > 1 && !column({"unit", "units"}) && std::ranges::none_of(first, is_figure) &&
        std::ranges::any_of(first, is_unit)) {
        for (std::size_t i = 0; i < first.size(); ++i) {
            units_[i] = is_unit(first[i]) ? unit_of(first[i]) : "";
        }
        rows_.erase(rows_.begin());
    }
    for (; header_.size() > 1 && !rows_.empty(); rows_.pop_back()) {
        const auto last = rows_.back().text;
        const bool is_total = rows_.size() > 1 &&
                              text::is_one_of(letters(last.substr(0, last.find(separator_))),
                                              {"total", "totals", "grandtotal", "average"}) &&
                              !text::is_one_of(letters(header_[0]), {"name", "test"}) &&
                              (letters(header_[0]) != "benchmark" || header_.size() > 8);
        if (!is_total && (filled_width(last, separator_) > 1 || text::is_digit(last[0]))) {
            break;
        }
        input.warn(fmt::format("skipped line {}, which is a total or a note", rows_.back().line));
    }
}

bool Grid::is_figure(std::string_view cell) {
    if (parse_plain_number(cell)) {
        return true;
    }
    const auto quantity = split_quantity(cell);
    return (quantity.unit.empty() || parse_unit(quantity.unit).known) &&
           (parse_number(quantity.number) || parse_number(quantity.number, DecimalMark::comma));
}

bool Grid::holds_words(std::size_t column) const {
    const auto any = [&](auto test) {
        return std::ranges::any_of(rows_, [&](const Row& row) { return test(cells(row)[column]); });
    };
    const auto has_digit = [](std::string_view cell) {
        return !split_quantity(cell).number.empty() || cell.starts_with('#');
    };
    return !any(has_digit) && any([](std::string_view cell) { return !is_blank(cell) && text::lower(cell) != "inf"; });
}

Measurement Grid::measure(Subject subject, std::string_view cell, const Row& row) const {
    const auto quantity = split_quantity(cell);
    if (const auto value = is_figure(cell) ? number(quantity.number, row) : std::nullopt) {
        if (const auto own = parse_unit(quantity.unit); !quantity.unit.empty() && own.name == subject.unit.name) {
            subject.unit.factor = own.factor;
        }
        return measured(std::move(subject), value);
    }
    const auto word = text::lower(cell);
    if (is_blank(cell)) {
        return unmeasured(std::move(subject), Status::skipped);
    }
    // A spreadsheet's own errors start with #.
    if (status_of(word) != Status::failed || word.starts_with("err") || word.starts_with("fail") ||
        word.starts_with("time") || word.starts_with("skip") || word.starts_with('#') ||
        text::is_one_of(word, {"crash", "crashed", "oom", "inf"})) {
        return unmeasured(std::move(subject), status_of(word));
    }
    throw error(
        row, fmt::format("'{}' for {} {} is not a number", text::shorten(cell, 40), subject.benchmark, subject.metric),
        "Leave the cell empty for no result, or write 'failed'.");
}

std::optional<std::size_t> Grid::column(std::initializer_list<std::string_view> names) const {
    for (const auto name : names) {
        const auto found = std::ranges::find_if(header_, [&](const std::string& title) {
            return title.size() >= name.size() && title.size() < 2 * name.size() + 2 && (title[0] | ' ') == name[0] &&
                   letters(title) == name;
        });
        if (found != header_.end()) {
            return static_cast<std::size_t>(found - header_.begin());
        }
    }
    return std::nullopt;
}

Grid::Cells Grid::cells(const Row& row) const {
    Cells cells;
    cells.reserve(header_.size());
    split_cells(row.text, separator_, cells);
    while (cells.size() > header_.size() && cells.back().empty()) {
        cells.pop_back();
    }
    if (cells.size() > header_.size()) {
        throw error(row, fmt::format("has {} cells, but the header has {}", cells.size(), header_.size()),
                    "A cell that holds the separator needs quotes around it.");
    }
    cells.resize(header_.size());
    return cells;
}

Labels Grid::other_cells(const Cells& cells, std::span<const std::size_t> used) const {
    Labels others;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (auto cell = cells[column]; std::ranges::find(used, column) == used.end() && !is_blank(cell)) {
            // pandas writes a whole number as 4.0.
            cell.remove_suffix(cell.ends_with(".0") && parse_plain_number(cell) ? 2 : 0);
            others[text::join(text::tokens(header_[column]), "_")] = unescape(cell);
        }
    }
    return others;
}

std::string Grid::unescape(std::string_view cell) {
    // An apostrophe keeps a spreadsheet from taking text for a formula.
    const bool guarded = cell.size() > 1 && cell[0] == '\'' && text::contains("=+-@'", cell.substr(1, 1));
    auto result = text::replace_all(text::replace_all(cell.substr(guarded ? 1 : 0), "\"\"", "\""), "\u00a0", " ");
    return std::string(text::trim(result));
}

void Grid::require_whole() const {
    Cells last;
    split_cells(rows_.empty() ? "" : rows_.back().text, separator_, last);
    if (!has_line_end_ && !rows_.empty() && last.size() < header_.size() && parse_plain_number(last.back()) != 0) {
        throw error(rows_.back(), "ends in the middle of a row", "The run may have been cut off.");
    }
}

void Grid::learn_decimal_mark(std::span<const std::size_t> columns) {
    for (auto row = rows_.begin(); row != rows_.end() && mark_ == DecimalMark::unknown; ++row) {
        const auto all = cells(*row);
        for (auto column = columns.begin(); column != columns.end() && mark_ == DecimalMark::unknown; ++column) {
            if (all[*column].find_first_of(".,\xef") != std::string_view::npos) { // the last starts a full-width one
                mark_ = decimal_mark_of(split_quantity(all[*column]).number);
            }
        }
    }
}

std::optional<double> Grid::number(std::string_view cell, const Row& row) const {
    const auto value = parse_number(cell, mark_);
    // Where semicolons separate, a point may group thousands as well.
    if (mark_ == DecimalMark::unknown && value &&
        text::narrow(cell).find_first_of(separator_ == ';' ? ".," : ",") != std::string::npos) {
        throw error(row, fmt::format("'{}' may have a decimal mark or a thousands separator", cell),
                    "Say which with --decimal point or --decimal comma.");
    }
    if (!value && mark_ != DecimalMark::unknown && decimal_mark_of(cell) != DecimalMark::unknown) {
        throw error(row, fmt::format("'{}' does not use the decimal {} as the other numbers do", cell,
                                     mark_ == DecimalMark::point ? "point" : "comma"));
    }
    return value;
}

bool Grid::is_blank(std::string_view cell) {
    return cell.size() <= 4 &&
           text::is_one_of(text::lower(cell), {"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null",
                                               "none", "nil", "\\n", "?", "."});
}

Error Grid::error(const Row& row, const std::string& cause, std::string hint) {
    return input_error(fmt::format("line {}: {}", row.line, cause), std::move(hint));
}

} // namespace regress::ingest
