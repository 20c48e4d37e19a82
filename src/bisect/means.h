#pragma once

#include "bisect/pairs.h"
#include "bisect/range.h"
#include "model/means.h"

/// A run's figure is its median iteration, which outliers leave alone, and which a slowdown in under half of the
/// iterations leaves alone too. So each run also keeps their mean. That is far noisier, and is judged only where it has
/// moved apart from the median.
namespace regress::bisect {

/// A benchmark's pairs, by its median iteration and by the mean of its iterations.
struct BothPairs {
    std::vector<PairValues> medians;
    std::vector<PairValues> means; ///< empty unless all are positive, and some differ from the medians
    double weight = 1;

    BothPairs(const Pairs& pairs, Key key, Better better);

    /// How much further the mean moved than the median in each of the first `count` pairs, as a logarithm.
    [[nodiscard]] std::vector<double> excesses(std::size_t count) const;
};

/// The series of means that show a wanted change between a range's ends where their medians do not, with that change.
/// It rests on the pairs of the ends, of which it runs more while a mean seems to have moved and they are few.
[[nodiscard]] std::map<Key, double> means_that_moved(Measurer& measurer, const Range& range,
                                                     const SearchOptions& options);

} // namespace regress::bisect
