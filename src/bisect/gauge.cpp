#include "bisect/gauge.h"

#include "stats/robust.h"

#include <algorithm>

namespace regress::bisect {

Key failures_key() {
    static const Key key = intern({"run", "failures", {}, "count"});
    return key;
}

double Gauge::read(double figure) const {
    return usual ? static_cast<double>(figure < usual->low || figure > usual->high) : figure;
}

Key Gauge::shown() const {
    return usual ? intern({key->benchmark, key->metric + "_outliers", key->dimensions, "count"}) : key;
}

std::optional<double> Gauge::of(std::span<const RunRecord* const> runs) const {
    std::vector<double> values;
    for (const auto* run : runs) {
        if (const auto figure = run->figure(key)) {
            values.push_back(read(*figure));
        }
    }
    if (values.empty()) {
        return std::nullopt;
    }
    if (is_share()) {
        return stats::mean(values);
    }
    return better == Better::lower ? std::ranges::min(values) : std::ranges::max(values);
}

bool has_luck(Key key, const config::Recipe& recipe) {
    return recipe.builds() && feels_machine(key->meaning.sort);
}

} // namespace regress::bisect
