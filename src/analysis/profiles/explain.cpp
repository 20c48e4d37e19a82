#include "analysis/profiles/explain.h"

#include "analysis/profiles/frame_names.h"
#include "analysis/profiles/trace_cause.h"
#include "analysis/profiles/trace_changes.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {
namespace {

// A frame that is narrower than this on both sides cannot be seen in a flame graph.
constexpr double thinnest_frame = 0.002;

// A function is listed if it has this share of all the movement, up or down.
constexpr double least_share = 0.002;
constexpr std::size_t most_callers = 3;

// Sums of the same costs in another order differ by less than this share.
constexpr double sum_rounding = 1e-12;

void prune(Frame& frame, double least) {
    std::erase_if(frame.callees, [&](const Frame& callee) { return std::max(callee.base, callee.next) <= least; });
    for (auto& callee : frame.callees) {
        prune(callee, least);
    }
}

Frame tree_of(const Rows& rows) {
    Frame root{"all"};
    for (const auto& [stack, row] : rows) {
        // The stacks are sorted, so a frame's callee is its last or a new one.
        auto* frame = &root;
        for (std::size_t depth = 0;; ++depth) {
            frame->base += row.base.amount;
            frame->next += row.next.amount;
            if (depth == stack.size()) {
                break;
            }
            if (frame->callees.empty() || frame->callees.back().name != stack[depth]) {
                frame->callees.push_back({stack[depth]});
            }
            frame = &frame->callees.back();
        }
    }
    prune(root, thinnest_frame * std::max(root.base, root.next));
    return root;
}

struct Tally {
    Row own;
    std::map<std::string, double> by_caller;
    std::vector<std::pair<double, const Stack*>> by_stack;
};

void add_callers(FunctionChange& change, const Tally& tally, std::span<const std::string> definitions) {
    const double own = change.difference();
    change.path =
        *std::ranges::max_element(tally.by_stack, {}, [&](const auto& one) { return one.first * own; })->second;
    std::vector<std::pair<std::string, double>> callers(tally.by_caller.begin(), tally.by_caller.end());
    std::ranges::stable_sort(callers, std::greater{}, [&](const auto& caller) { return caller.second * own; });
    for (const auto& [caller, moved] : callers) {
        if (moved / own > least_share && change.callers.size() < most_callers) {
            change.callers.push_back(caller);
        }
    }
    const auto is_touched = [&](const std::string& name) {
        return std::ranges::any_of(definitions,
                                   [&](const std::string& line) { return defines(line, source_name(name)); });
    };
    change.is_touched = is_touched(change.name);
    const auto caller = std::find_if(change.path.rbegin() + 1, change.path.rend(), is_touched);
    change.touched_caller = caller == change.path.rend() ? "" : *caller;
}

Attribution attribute(const ProfilePair& pair, const Rows& rows, std::span<const std::string> definitions) {
    const auto whole = sum_of(rows);
    Attribution attribution{pair.judge(whole, whole), tree_of(rows)};
    std::map<std::string, Tally> tallies;
    for (const auto& [stack, row] : rows) {
        auto& tally = tallies[stack.back()];
        tally.own += row;
        tally.by_stack.emplace_back(row.difference(), &stack);
        if (stack.size() > 1) {
            tally.by_caller[stack[stack.size() - 2]] += row.difference();
        }
    }
    double movement = 0;
    std::ranges::for_each(tallies, [&](const auto& entry) { movement += std::abs(entry.second.own.difference()); });
    const double rounding = sum_rounding * whole.size();
    for (const auto& [name, tally] : tallies) {
        if (const double own = tally.own.difference(); std::abs(own) > std::max(least_share * movement, rounding)) {
            FunctionChange change{pair.judge(tally.own, whole), name,
                                  std::abs(whole.difference()) > rounding ? own / whole.difference() : 0};
            add_callers(change, tally, definitions);
            attribution.functions.push_back(std::move(change));
        }
    }
    std::ranges::stable_sort(attribution.functions, std::greater{},
                             [](const FunctionChange& one) { return std::pair(one.share, one.difference()); });
    return attribution;
}

} // namespace

Explanation explain(const Profiles& base, const Profiles& next, std::span<const std::string> definitions) {
    const ProfilePair pair(base, next);
    Explanation explanation{base[0].unit, base[0].recording, pair.coverage, attribute(pair, pair.work, definitions)};
    if (explanation.recording == Recording::stacks) {
        return explanation;
    }
    explanation.idle = attribute(pair, pair.idle, definitions);
    const auto step = sum_of(pair.parts);
    explanation.step = pair.judge(step, step);
    for (const auto& [stack, row] : pair.parts) {
        explanation.parts.push_back({pair.judge(row, step), stack[0]});
    }
    std::ranges::stable_sort(explanation.parts, std::greater{}, &StepPart::base);
    explanation.changes = trace_changes(pair);
    explanation.cause = trace_cause(base, next, pair, explanation);
    if (explanation.recording != Recording::host_trace) {
        std::set<std::string> kernels;
        std::ranges::for_each(pair.work, [&](const auto& entry) { kernels.insert(entry.first.back()); });
        explanation.labels = kernel_labels(kernels);
    }
    return explanation;
}

} // namespace regress::analysis
