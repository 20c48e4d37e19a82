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

bool is_hollow_move(const Episode& episode, RunIndex last, const Results& results, const Origins& origins) {
    if (!episode.is_of_level()) {
        return false;
    }
    return std::ranges::any_of(terms_of(*episode.key), [&](const Term& term) {
        const auto crossing = crossing_of(term.key, episode.start_run, episode.end_run, last, results, origins, {});
        return crossing && is_from_reference(episode.move, term, crossing->move);
    });
}

} // namespace regress::analysis
