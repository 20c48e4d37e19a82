#include "analysis/verdicts/ratios.h"

#include <algorithm>

namespace regress::analysis {

std::vector<Term> terms_of(const SeriesKey& ratio) {
    const auto sibling = [&](const char* metric, const char* unit) {
        return intern({ratio.benchmark, metric, ratio.dimensions, unit});
    };
    if (ratio.metric == "speedup") {
        return {{sibling("abs_latency", "s")}, {sibling("latency", "s")}, {sibling("time", "s")}};
    }
    return ratio.metric == "compression_ratio" ? std::vector<Term>{{sibling("eager_peak_mem", "B"), true}}
                                               : std::vector<Term>{};
}

bool is_from_reference(const Move& ratio, const Term& term, const Move& move) {
    const double share = distance(move.before, move.after) / distance(ratio.before, ratio.after);
    return (term.is_reference ? share : 1 + share) > 0.5;
}

bool is_hollow_gain(const SeriesKey& ratio, const Move& move, const Results& results, std::size_t onset,
                    std::size_t last) {
    constexpr std::size_t some_results = 6; // enough for a median that ignores a spike or two
    return !move.worse && onset > 0 && std::ranges::any_of(terms_of(ratio), [&](const Term& term) {
        const auto before = results(term.key, 0, onset - 1, some_results);
        const auto after = results(term.key, onset, std::min(last, onset + 2 * some_results), SIZE_MAX);
        return !before.empty() && !after.empty() &&
               is_from_reference(move, term, move_between(median_of(before), median_of(after), Better::lower));
    });
}

} // namespace regress::analysis
