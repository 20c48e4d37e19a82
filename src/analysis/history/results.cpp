#include "analysis/history/results.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

namespace regress::analysis {

Results results_in(const History& history) {
    auto by_key = std::make_shared<std::unordered_map<Key, const Series*>>();
    for (const auto& series : history.series) {
        by_key->emplace(series.key, &series);
    }
    return [by_key](Key key, RunIndex first, RunIndex last, std::size_t most) {
        std::vector<Point> found;
        if (!by_key->contains(key)) {
            return found;
        }
        const auto& points = by_key->at(key)->points;
        found.reserve(std::min(most, points.size()));
        for (auto point = std::make_reverse_iterator(std::ranges::upper_bound(points, last, {}, &Point::run));
             point != points.rend() && point->run >= first && found.size() < most; ++point) {
            if (point->status == Status::ok) {
                found.push_back(*point);
            }
        }
        std::ranges::reverse(found);
        return found;
    };
}

} // namespace regress::analysis
