#include "analysis/ratios.h"

#include <algorithm>

namespace regress::analysis {

std::vector<Key> measured_terms(const SeriesKey& ratio) {
    const auto term = [&](const char* metric, const char* unit) {
        return intern({ratio.benchmark, metric, ratio.dimensions, unit});
    };
    if (ratio.metric == "speedup") {
        return {term("abs_latency", "s"), term("latency", "s"), term("time", "s")};
    }
    return ratio.metric == "compression_ratio" ? std::vector{term("dynamo_peak_mem", "B")} : std::vector<Key>{};
}

bool is_from_reference(const Move& ratio, const Move& term) {
    return !ratio.worse && distance(term.after, term.before) < distance(ratio.before, ratio.after) / 2;
}

bool is_from_reference(const SeriesKey& ratio, const Move& move, const Results& results, std::size_t onset,
                       std::size_t last) {
    constexpr std::size_t some_results = 6; // enough for a median that ignores a spike or two
    return onset > 0 && std::ranges::any_of(measured_terms(ratio), [&](Key term) {
               const auto before = results(term, 0, onset - 1, some_results);
               const auto after = results(term, onset, std::min(last, onset + 2 * some_results), SIZE_MAX);
               return !before.empty() && !after.empty() &&
                      is_from_reference(move, move_between(median_of(before), median_of(after), Better::lower));
           });
}

} // namespace regress::analysis
