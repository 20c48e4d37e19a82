#include "bisect/means.h"

#include "bisect/gather.h"
#include "stats/distributions.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {

BothPairs::BothPairs(const Pairs& pairs, Key key, Better better)
    : medians(pairs.of({key, better})), means(pairs.of({mean_key(key), better})), weight(pairs.weight) {
    const auto is_positive = [](const PairValues& pair) { return std::ranges::min(pair.values) > 0; };
    if (means.size() != medians.size() || !std::ranges::all_of(means, is_positive) ||
        !std::ranges::all_of(medians, is_positive) ||
        std::ranges::equal(means, medians, {}, &PairValues::values, &PairValues::values)) {
        means.clear();
    }
}

std::vector<double> BothPairs::excesses(std::size_t count) const {
    const auto move = [](const PairValues& pair) { return std::log(pair.values[1] / pair.values[0]); };
    std::vector<double> all(count);
    for (std::size_t i = 0; i < count; ++i) {
        all[i] = move(means.at(i)) - move(medians.at(i));
    }
    return all;
}

std::map<Key, double> means_that_moved(Measurer& measurer, const Range& range, const SearchOptions& options) {
    // The share of ranges with no change that may be searched again in vain.
    constexpr double false_starts = 0.02;
    // Medians may be shown to agree by fewer pairs than say anything of the means.
    constexpr double enough_pairs = 5;
    const auto& records = measurer.records();
    const Sides ends{range.at(0), range.at(range.last)};
    for (;;) {
        const auto pairs = pairs_in(measurer, ends, checks_in(records, range));
        const auto state = gather(measurer, range, options);
        const double level = 1 - false_starts / 2 / stats::real(state.keys.size());
        std::map<Key, double> moved;
        bool is_in_doubt = false;
        for (std::size_t i = 0; i < state.keys.size(); ++i) {
            const auto& test = state.evidence.tests[i];
            const BothPairs own(pairs, state.keys[i], test.better());
            const double worth = pairs.weight * stats::real(own.means.size());
            const auto excesses = own.excesses(own.means.size());
            const double excess = stats::mean(excesses);
            const double change = state.evidence.ends[i].change.value + excess;
            if (own.means.empty() || test.wanted(change) <= test.least) {
                continue;
            }
            if (worth >= 2 && test.wanted(excess) > stats::student_quantile(level, worth - 1) *
                                                        std::sqrt(stats::variance(excesses) / worth)) {
                moved[mean_key(state.keys[i])] = change;
            }
            is_in_doubt |= worth < enough_pairs;
        }
        if (!moved.empty() || !is_in_doubt || records.runs.size() + 2 > options.max_runs ||
            std::ranges::any_of(ends, [&](const Revision& end) { return records.failure_of(end).has_value(); })) {
            return moved;
        }
        measurer.measure(next_pair(measurer, {ends[0], ends[1]},
                                   {runs_a_visit(build_cost_in(records, range, options)), options.jobs,
                                    options.max_runs - records.runs.size()}));
    }
}

} // namespace regress::bisect
