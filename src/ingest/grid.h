#pragma once

#include "ingest/reader.h"

namespace regress::ingest {

/// Separated values as spreadsheets and people save them: the separator and decimal mark are found from the
/// content, and title rows, comments, blank rows and repeated headers are set aside.
class Grid {
public:
    struct Row {
        std::size_t line = 0;
        std::string_view text;
    };
    using Cells = std::vector<std::string_view>;

    /// Throws if the text is no table.
    explicit Grid(const Input& input);

    /// For a table that was found in other text, and written again with commas.
    Grid(const Input& input, Row header, std::vector<Row> rows);

    [[nodiscard]] const Row& header_row() const { return header_row_; }
    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    [[nodiscard]] const std::string& unit_under(std::size_t column) const { return units_[column]; }
    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

    /// The first column with one of these names, in any case and with any spacing.
    [[nodiscard]] std::optional<std::size_t> column(std::initializer_list<std::string_view> names) const;

    /// A row's cells, trimmed, as many as the header has. Quotes are removed, but doubled ones are left for `unescape`.
    [[nodiscard]] Cells cells(const Row& row) const;

    /// A row's cells outside some columns, by titles such as `batch_size`. Blank ones are left out.
    [[nodiscard]] Labels other_cells(const Cells& cells, std::span<const std::size_t> used) const;
    [[nodiscard]] static std::string unescape(std::string_view cell);

    /// A harness ends each row with a line end, so a short one without that was cut off. Throws if so.
    void require_whole() const;

    [[nodiscard]] char separator() const { return separator_; }
    void assume(DecimalMark mark) { mark_ = mark_ == DecimalMark::unknown ? mark : mark_; }

    /// Settles the decimal mark from these columns. Call it before `number`.
    void learn_decimal_mark(std::span<const std::size_t> columns);

    /// Nothing for a cell that holds no number. Throws for one such as `1,234` that the table leaves ambiguous.
    [[nodiscard]] std::optional<double> number(std::string_view cell, const Row& row) const;

    /// A cell as a measurement: a figure, with a unit of its own or in the subject's, or a word for a status.
    /// Throws for anything else.
    [[nodiscard]] Measurement measure(Subject subject, std::string_view cell, const Row& row) const;

    /// Whether a column holds nothing but remarks.
    [[nodiscard]] bool holds_words(std::size_t column) const;

    /// Whether a cell is a number, perhaps with a unit, under either decimal mark.
    [[nodiscard]] static bool is_figure(std::string_view cell);

    /// Whether a cell says that there is no value: empty, `NA`, `-` and the like.
    [[nodiscard]] static bool is_blank(std::string_view cell);

    [[nodiscard]] static Error error(const Row& row, const std::string& cause, std::string hint = {});

private:
    void find_header(const Input& input);
    void take_header(Row row);
    void drop_margins(const Input& input);

    Row header_row_;
    std::vector<std::string> header_;
    std::vector<std::string> units_;
    std::vector<Row> rows_;
    bool has_line_end_ = false;
    char separator_ = ',';
    DecimalMark mark_;
};

/// A title in small letters, and with only its letters and digits.
[[nodiscard]] std::string letters(std::string_view title);

/// If the text is a table, the `letters` of its titles: for recognising it.
[[nodiscard]] std::vector<std::string> titles_in(const Input& input);

/// Whether a table has a column for each of these, which are spelled as `letters`.
[[nodiscard]] bool has_columns(const Input& input, std::initializer_list<std::string_view> titles);
[[nodiscard]] bool has_any_column(const Input& input, std::initializer_list<std::string_view> titles);

} // namespace regress::ingest
