#include "app/obstacles.h"

#include "config/rule_text.h"

namespace regress::app {

bool is_held_up(const Comparison& row) {
    if (row.obstacle == Obstacle::direction) {
        return !row.move.worse || row.verdict == Verdict::regressed;
    }
    return row.obstacle != Obstacle::none;
}

std::string rules_to_settle(const ComparisonReport& findings, Obstacle obstacle, std::string_view setting) {
    std::vector<Key> chosen;
    std::vector<Key> others;
    for (const auto& row : findings.rows) {
        if (row.obstacle == obstacle && is_held_up(row)) {
            chosen.push_back(row.key);
        } else if (obstacle != Obstacle::direction || row.key->meaning.better) {
            others.push_back(row.key);
        }
    }
    return config::rules_text(chosen, others, setting);
}

} // namespace regress::app
