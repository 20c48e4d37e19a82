#include "bisect/shared_builds.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// The start must follow the last build this often in a row. A machine's spell does that once in 64 times, after a
// first sign that is itself rare.
constexpr std::size_t rebuilds = 6;

struct Span {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    std::size_t runs = 0;
    [[nodiscard]] double middle() const { return (low + high) / 2; }
};

std::map<Key, Span> spans_of(const Records& records, std::size_t round) {
    std::map<Key, Span> spans;
    for (const auto& run : records.runs) {
        for (const auto& [key, value] : run.round == round ? run.results : decltype(run.results){}) {
            auto& span = spans[key];
            span = {std::min(span.low, value), std::max(span.high, value), span.runs + 1};
        }
    }
    return spans;
}

bool stand_apart(const Span& one, const Span& other) {
    // Below this share, the two are not worth six builds to tell apart.
    constexpr double least = 0.01;
    const double gap = std::max(one.low - other.high, other.low - one.high);
    // A first run is often slow, so only the later runs' spread is held against the gap.
    return one.runs >= 2 && other.runs >= 3 && gap > 2 * (other.high - other.low) &&
           gap > least * std::abs(one.middle());
}

} // namespace

bool runs_follow_last_build(Measurer& measurer, const Sides& ends) {
    const auto& records = measurer.records();
    // A gate may have run its new side alone first.
    auto round = static_cast<std::size_t>(
        std::ranges::find_if(records.rounds, [&](const Round& one) { return !one.is_only_of(ends[1]); }) -
        records.rounds.begin());
    // Gives nothing if the records began otherwise, as an older journal's did.
    const auto spans_after = [&](const Round& next) {
        if (round == records.rounds.size()) {
            measurer.measure(next);
        }
        const bool is_ours = records.rounds[round].tasks == next.tasks && records.rounds[round].rebuild == next.rebuild;
        return is_ours ? spans_of(records, round++) : std::map<Key, Span>{};
    };
    auto suspects = spans_after({{{ends[0], ends[0]}}, std::nullopt, ends[0]});
    if (suspects.empty()) {
        return false;
    }
    auto later = spans_after({{{ends[1], ends[0], ends[1]}}, std::nullopt, ends[1]});
    std::erase_if(suspects, [&](const auto& entry) { return !stand_apart(entry.second, later[entry.first]); });
    for (std::size_t i = 0; i < rebuilds && !suspects.empty(); ++i) {
        auto now = spans_after({{{ends[0], ends[0]}}, std::nullopt, ends[i % 2]});
        std::erase_if(suspects, [&](const auto& entry) {
            const auto& span = now[entry.first];
            const double best = entry.first->better == Better::lower ? span.low : span.high;
            const bool is_as_at_first =
                std::abs(best - entry.second.middle()) < std::abs(best - later[entry.first].middle());
            return span.runs == 0 || is_as_at_first != (i % 2 == 0);
        });
    }
    return !suspects.empty();
}

} // namespace regress::bisect
