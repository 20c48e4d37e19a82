#include "app/obstacles.h"

#include "config/rule_text.h"
#include "support/numbers.h"

#include <set>

namespace regress::app {
namespace {

/// Series that differ only in numbers are one sweep. A word, or another table, may stand for another quantity.
Labels quantity_of(const SeriesKey& key) {
    auto words = key.dimensions;
    std::erase_if(words, [](const auto& entry) {
        return parse_plain_number(entry.second) &&
               !entry.first.starts_with(std::string(scope_prefix).append(detail_prefix));
    });
    return words;
}

} // namespace

bool is_held_up(const Comparison& row) {
    if (row.obstacle == Obstacle::direction) {
        return !row.move.worse || row.verdict == Verdict::regressed;
    }
    return row.obstacle != Obstacle::none;
}

std::string rules_to_settle(const ComparisonReport& findings, Obstacle obstacle, std::string_view setting) {
    std::vector<Key> chosen;
    std::vector<Key> others;
    std::set<Labels> quantities;
    for (const auto& row : findings.rows) {
        if (row.obstacle == obstacle && is_held_up(row)) {
            chosen.push_back(row.key);
            quantities.insert(quantity_of(*row.key));
        } else {
            others.push_back(row.key);
        }
    }
    if (obstacle == Obstacle::direction) {
        std::erase_if(others, [&](Key key) { return !key->meaning.better && quantities.contains(quantity_of(*key)); });
    }
    return config::rules_text(chosen, others, setting);
}

} // namespace regress::app
