#include "bisect/evidence.h"

namespace regress::bisect {

TestRuns TestRuns::at_ends(std::size_t last) const {
    auto ends = *this;
    std::erase_if(ends.runs, [&](const stats::RunValue& run) { return run.position % last != 0; });
    return ends;
}

std::array<std::vector<double>, 2> TestRuns::values_at_ends(std::size_t last) const {
    std::array<std::vector<double>, 2> ends;
    for (const auto& run : runs) {
        if (run.position % last == 0) {
            ends[run.position / last].push_back(run.value);
        }
    }
    return ends;
}

stats::Estimate Contrast::widest() const {
    return builds && builds->change.margin() > change.margin() ? builds->change : change;
}

bool Contrast::is_within_luck() const {
    return builds && std::abs(builds->change.value) <= builds->reach;
}

} // namespace regress::bisect
