#include "analysis/verdicts/sorts.h"

#include <algorithm>

namespace regress::analysis {
namespace {

using Group = std::vector<Pair*>;
using Groups = std::map<std::pair<Sort, std::string>, Group>;

Groups by_metric(std::span<Pair* const> pairs) {
    Groups groups;
    for (auto* pair : pairs) {
        groups[{pair->row.key->meaning.sort, pair->row.key->metric}].push_back(pair);
    }
    return groups;
}

/// How the series of a group moved.
struct Moves {
    std::size_t worse = 0;
    std::size_t better = 0;
    std::size_t all = 0;

    explicit Moves(const Group& group) : all(group.size()) {
        for (const auto* pair : group) {
            (pair->difference > 0 ? worse : better) += pair->is_still() ? 0U : 1U;
        }
    }
    [[nodiscard]] std::size_t moved() const { return worse + better; }

    /// A commit moves a few series, or many one way. Noise moves many, or moves them both ways.
    [[nodiscard]] bool has_noise() const {
        return 4 * moved() >= all || moved() >= stats::least_for_prior || std::min(worse, better) >= 2;
    }
};

} // namespace

std::vector<std::vector<Pair*>> group_by_sort(std::span<Pair* const> pairs) {
    Groups groups;
    for (const auto& [name, own] : by_metric(pairs)) {
        auto& group = groups[{name.first, own.size() >= stats::least_for_prior ? name.second : ""}];
        group.insert(group.end(), own.begin(), own.end());
    }
    std::vector<Group> all;
    for (auto& [name, group] : groups) {
        if (Moves(group).has_noise()) {
            const auto still = std::stable_partition(group.begin(), group.end(), std::not_fn(&Pair::is_still));
            all.emplace_back(still, group.end());
            group.erase(still, group.end());
        }
        all.push_back(std::move(group));
    }
    return all;
}

void find_exact(std::span<Pair> pairs) {
    Group all(pairs.size());
    std::ranges::transform(pairs, all.begin(), [](Pair& pair) { return &pair; });
    for (const auto& [name, group] : by_metric(all)) {
        const Moves moves(group);
        const bool counts_vary = name.first == Sort::count && moves.moved() >= stats::least_for_prior &&
                                 4 * std::min(moves.worse, moves.better) >= moves.moved();
        // Twelve or more learn as much from each other.
        const bool sizes_repeat = name.first == Sort::size && moves.all < stats::least_for_prior &&
                                  moves.all - moves.moved() >= 2 * std::max<std::size_t>(1, moves.moved());
        for (auto* pair : group) {
            // What is 0 on both sides says nothing about the others' noise.
            if ((!pair->scale.is_logarithmic() && pair->is_still()) ||
                (sizes_repeat && pair->evidence.own.degrees == 0)) {
                pair->row.basis = Basis::exact;
            } else if (counts_vary) {
                pair->row.basis = Basis::other_benchmarks;
            }
        }
    }
}

} // namespace regress::analysis
