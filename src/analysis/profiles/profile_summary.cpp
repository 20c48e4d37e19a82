#include "analysis/profiles/profile_summary.h"

#include "analysis/profiles/frame_names.h"
#include "analysis/profiles/profile_pair.h"
#include "stats/robust.h"

#include <algorithm>

namespace regress::analysis {
namespace {

// Whatever is left out costs less than a hundredth of the whole, which is the least change that is told by default.
constexpr std::size_t stacks_kept = 100;

/// Keeps the costliest, and gives the others.
Costs keep_costliest(Costs& costs) {
    std::vector<Costs::iterator> order;
    for (auto entry = costs.begin(); entry != costs.end(); ++entry) {
        order.push_back(entry);
    }
    std::ranges::stable_sort(order, std::greater{}, [](Costs::iterator entry) { return entry->second.amount; });
    Costs rest;
    for (const auto entry : std::span(order).subspan(std::min(stacks_kept, order.size()))) {
        rest.insert(costs.extract(entry));
    }
    return rest;
}

void add_cost(Cost& sum, const Cost& cost) {
    sum = {sum.amount + cost.amount, sum.calls + cost.calls, cost.activity};
}

Stack abridged(const Stack& stack) {
    const auto callers = std::span(stack).first(stack.size() - 1);
    const auto operation = operator_in(callers);
    return callers.empty() ? stack : Stack{operation.empty() ? callers.back() : operation, stack.back()};
}

Costs shortened(Costs costs) {
    Costs brief;
    for (const auto& [stack, cost] : keep_costliest(costs)) {
        add_cost(brief[abridged(stack)], cost);
    }
    for (const auto& entry : keep_costliest(brief)) {
        costs[{other_functions}].amount += entry.second.amount;
    }
    for (const auto& [stack, cost] : brief) {
        add_cost(costs[stack], cost);
    }
    return costs;
}

} // namespace

Profile summary_of(const Profiles& profiles) {
    const ProfilePair pair(profiles, {profiles[0]});
    const auto& coverage = pair.coverage[0];
    Profile summary{.unit = profiles[0].unit,
                    .recording = profiles[0].recording,
                    .sample = profiles[0].sample / stats::real(profiles.size()),
                    .steps = coverage.steps,
                    .warmup = coverage.warmup,
                    .device = profiles[0].device};
    for (std::size_t table = 0; table < summary.tables().size(); ++table) {
        Costs costs;
        for (const auto& [stack, row] : *pair.tables().at(table)) {
            // Which members of a family are among the costliest would change with their numbers.
            auto general = stack;
            if (summary.recording != Recording::stacks) {
                std::ranges::transform(general, general.begin(), family_of);
            }
            add_cost(costs[general], {row.base.amount, row.base.calls, row.activity});
        }
        *summary.tables().at(table) = shortened(std::move(costs));
    }
    return summary;
}

} // namespace regress::analysis
