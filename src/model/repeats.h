#pragma once

#include "model/run.h"

/// Whether rows that nothing tells apart are repeats, or different benchmarks whose median would hide a regression.
/// One side shows it where its rows differ severalfold. Two sides show more, since a script writes its rows in one
/// order: a row is then held against the one in its place on the other side.
namespace regress {

/// Whether one series' rows can hardly be repeats. Of five rows or more, the extremes are let off, and so is a first
/// row that warms up.
[[nodiscard]] bool differ_severalfold(std::vector<double> rows, const SeriesKey& key);

/// What reading two sides row by row shows. Sizes are logarithms, and 0 where nothing stands out from the noise.
struct RowByRow {
    std::size_t row = 0; ///< the place of the one that lost most, from 0
    double loss = 0;
    bool may_be_spike = false; ///< the rows are alike, so the loss may be a disturbance of one repeat
    double spike = 0;          ///< the largest that the base had, among rows that are alike

    /// `spikes` is the largest `spike` of the suite, since a machine that disturbs one side disturbs the other.
    [[nodiscard]] bool shows_regression(double spikes) const;
};

[[nodiscard]] RowByRow read_row_by_row(const Measurement& base, const Measurement& next, Better better);

} // namespace regress
