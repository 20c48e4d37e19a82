#include "analysis/profiles/trace_changes.h"

#include "analysis/profiles/frame_names.h"
#include "analysis/profiles/profile_summary.h"

#include <algorithm>
#include <cmath>
#include <set>

/// A kernel that is launched as often as before is slower or faster. The launches that were gained and lost are matched
/// in the tree of calls, from its leaves up: the first caller that has both put the ones in place of the others.
namespace regress::analysis {
namespace {

// A change is told if it is this share of all the work, and this share of the largest change.
constexpr double least_of_work = 0.005;
constexpr double least_of_largest = 0.05;

// A kernel with less than this share of a change neither names it nor counts among its launches.
constexpr double least_of_change = 0.02;

// Halfway between as many launches as before and twice as many.
constexpr double several = 1.5;

// Means of whole counts that differ by less than this share are the same but for rounding.
constexpr double count_rounding = 1e-6;

/// Rows that make one change.
struct RowGroup {
    std::map<std::string, Row> by_name;
    std::map<std::string, std::vector<const Rows::value_type*>> members;

    void add(const Rows::value_type& entry) {
        by_name[entry.first.back()] += entry.second;
        members[entry.first.back()].push_back(&entry);
    }
    void add(const RowGroup& other) {
        for (const auto& named : other.members) {
            std::ranges::for_each(named.second, [&](const auto* entry) { add(*entry); });
        }
    }

    /// Takes out the kernels that a test holds for.
    template <typename Test>
    RowGroup take_if(Test test) {
        RowGroup taken;
        for (auto named = by_name.begin(); named != by_name.end();) {
            if (const auto own = named++; test(own->second)) {
                taken.members.insert(members.extract(own->first));
                taken.by_name.insert(by_name.extract(own));
            }
        }
        return taken;
    }

    [[nodiscard]] Row sum() const {
        Row sum;
        std::ranges::for_each(by_name, [&](const auto& named) { sum += named.second; });
        return sum;
    }
};

bool has_same_calls(const Row& row) {
    return std::abs(row.next.calls - row.base.calls) <= count_rounding * (row.next.calls + row.base.calls);
}

bool has_gained(const Row& row) {
    return row.next.calls > row.base.calls && !has_same_calls(row);
}

bool has_lost(const Row& row) {
    return row.next.calls < row.base.calls && !has_same_calls(row);
}

/// Whether the time of a launch changed far more than their number.
bool is_steady(const Row& row) {
    if (has_same_calls(row) || std::min({row.base.calls, row.next.calls, row.base.amount, row.next.amount}) <= 0) {
        return has_same_calls(row);
    }
    const double launches = std::log(row.next.calls / row.base.calls);
    return 2 * std::abs(launches) < std::abs(std::log(row.next.amount / row.base.amount) - launches);
}

/// The time of the launches that a row gained or lost.
double time_moved(const Row& row) {
    const auto& more = row.next.calls > row.base.calls ? row.next : row.base;
    return more.calls > 0 ? more.amount * std::abs(row.next.calls - row.base.calls) / more.calls : 0;
}

/// The name that has most of some weight, if one has.
std::string leading(const std::map<std::string, double>& weights) {
    double total = 0;
    std::ranges::for_each(weights, [&](const auto& entry) { total += entry.second; });
    const auto found = std::ranges::find_if(weights, [&](const auto& entry) { return entry.second > total * 2 / 3; });
    return found == weights.end() ? "" : found->first;
}

class ChangeFinder {
public:
    explicit ChangeFinder(const ProfilePair& pair) : pair_(pair), work_(sum_of(pair.work)), whole_(work_) {
        whole_ += sum_of(pair.idle);
        std::ranges::for_each(pair.work, [&](const auto& entry) { ++stacks_by_name_[entry.first.back()]; });
    }

    std::vector<TraceChange> find() {
        find_fallbacks();
        for (const auto activity : {Activity::computing, Activity::copying, Activity::communicating}) {
            find_in_work(activity);
        }
        find_waits();
        find_in_host();
        return told();
    }

private:
    TraceChange& add(Alteration kind, const RowGroup& group) {
        const auto sum = group.sum();
        TraceChange change{pair_.judge(sum, whole_), kind};
        change.activity = sum.activity;
        change.rank = pair_.leading_rank(sum);
        std::map<std::string, double> operators;
        std::map<std::string, double> places;
        for (const auto& [name, entries] : group.members) {
            for (const auto* entry : entries) {
                const auto callers = std::span(entry->first).first(entry->first.size() - (is_operator(name) ? 0 : 1));
                // Waits may have no time at all.
                const double weight = std::abs(entry->second.difference()) +
                                      1e-12 * std::abs(entry->second.next.calls - entry->second.base.calls);
                operators[operator_in(callers)] += weight;
                places[place_in(callers)] += weight;
            }
            if (group.members.size() == 1) {
                change.base_names = change.next_names = {name};
                change.is_partial = stacks_by_name_[name] > entries.size() && pair_.work.contains(entries[0]->first);
            }
        }
        change.operation = leading(operators);
        change.place = leading(places);
        return changes_.emplace_back(std::move(change));
    }

    /// An operator that lost kernels and gained none, while the device now waits for it much longer than they took.
    /// Its copies and waits are a part of that.
    void find_fallbacks() {
        struct Operation {
            RowGroup kernels;
            RowGroup host;
            RowGroup copies;
        };
        std::map<std::string, Operation> operations;
        for (const auto& entry : pair_.work) {
            auto& operation = operations[operator_in(std::span(entry.first).first(entry.first.size() - 1))];
            if (entry.second.activity != Activity::communicating) {
                (entry.second.activity == Activity::copying ? operation.copies : operation.kernels).add(entry);
            }
        }
        operations.erase("");
        for (const auto& entry : pair_.idle) {
            if (const auto found = operations.find(operator_in(entry.first)); found != operations.end()) {
                found->second.host.add(entry);
            }
        }
        for (auto& [name, operation] : operations) {
            // Time in the runtime's calls is spent on the device's behalf, and computes nothing.
            Row host;
            for (const auto& named : operation.host.by_name) {
                host += is_operator(named.first) ? named.second : Row{};
            }
            auto lost = operation.kernels.take_if(has_lost);
            const auto kernels = lost.sum();
            if (lost.members.empty() || !operation.kernels.take_if(has_gained).members.empty() ||
                host.next.amount < 2 * host.base.amount + std::abs(kernels.difference())) {
                continue;
            }
            lost.add(operation.host);
            lost.add(operation.copies);
            auto& change = add(Alteration::fallback, lost);
            change.operation = name;
            change.base_calls = kernels.base.calls;
            change.next_calls = kernels.next.calls;
            for (const auto& named : lost.members) {
                explained_.insert(named.second.begin(), named.second.end());
            }
            for (const auto& wait : pair_.waits) {
                if (operator_in(wait.first) == name) {
                    explained_.insert(&wait);
                }
            }
        }
    }

    void find_in_work(Activity activity) {
        RowGroup all;
        for (const auto& entry : pair_.work) {
            if (entry.second.activity == activity && !explained_.contains(&entry) &&
                entry.first.back() != other_functions) {
                all.add(entry);
            }
        }
        // A kernel that only moved, as when a module is renamed, is no change of launches.
        steady_ = all.take_if(has_same_calls);
        std::vector<const Rows::value_type*> entries;
        for (const auto& named : all.members) {
            entries.insert(entries.end(), named.second.begin(), named.second.end());
        }
        std::ranges::sort(entries, {}, [](const auto* entry) -> const Stack& { return entry->first; });
        for (auto unmatched = match(entries, 0); !unmatched.members.empty();) {
            const auto one = take_first(unmatched);
            const bool is_more = has_gained(one.sum());
            add(is_more ? (activity == Activity::copying ? Alteration::copy : Alteration::more_calls)
                        : Alteration::fewer_calls,
                one);
        }
        while (!steady_.members.empty()) {
            const auto one = take_first(steady_);
            add(one.sum().difference() > 0 ? Alteration::slower : Alteration::faster, one);
        }
    }

    static RowGroup take_first(RowGroup& group) {
        RowGroup one;
        one.members.insert(group.members.extract(group.members.begin()));
        one.by_name.insert(group.by_name.extract(group.by_name.begin()));
        return one;
    }

    /// The entries share their first `depth` frames. Gives the launches that nothing under that frame accounts for.
    RowGroup match(std::span<const Rows::value_type* const> entries, std::size_t depth) {
        RowGroup open;
        for (auto first = entries.begin(); first != entries.end();) {
            if ((*first)->first.size() == depth) {
                open.add(**first++);
                continue;
            }
            const auto last = std::find_if(
                first, entries.end(), [&](const auto* entry) { return entry->first[depth] != (*first)->first[depth]; });
            open.add(match({first, last}, depth + 1));
            first = last;
        }
        steady_.add(open.take_if(is_steady));
        double gained = 0;
        double lost = 0;
        for (const auto& named : open.by_name) {
            (has_gained(named.second) ? gained : lost) += time_moved(named.second);
        }
        if (std::min(gained, lost) <= least_of_change * std::max(gained, lost)) {
            return open;
        }
        add_replacement(open, gained, lost);
        return {};
    }

    void add_replacement(const RowGroup& group, double gained, double lost) {
        auto& change = add(Alteration::replaced, group);
        std::vector<std::pair<std::string, Row>> kernels(group.by_name.begin(), group.by_name.end());
        std::ranges::stable_sort(kernels, std::greater{}, [](const auto& kernel) { return time_moved(kernel.second); });
        change.base_calls = change.next_calls = 0;
        for (const auto& [name, row] : kernels) {
            const bool is_new = has_gained(row);
            auto& names = is_new ? change.next_names : change.base_names;
            if (names.empty() || time_moved(row) >= least_of_change * (is_new ? gained : lost)) {
                names.push_back(name);
                (is_new ? change.next_calls : change.base_calls) += std::abs(row.next.calls - row.base.calls);
            }
        }
        if (change.next_calls >= several * change.base_calls) {
            change.kind = Alteration::split;
        } else if (change.base_calls >= several * change.next_calls) {
            change.kind = Alteration::fused;
        }
    }

    /// By the operator, and where there is none by the innermost frame.
    [[nodiscard]] std::map<std::string, RowGroup> by_operator(const Rows& rows) const {
        std::map<std::string, RowGroup> groups;
        for (const auto& entry : rows) {
            if (const auto name = operator_in(entry.first);
                !explained_.contains(&entry) && entry.first.back() != other_functions) {
                groups[name.empty() ? entry.first.back() : name].add(entry);
            }
        }
        return groups;
    }

    void find_waits() {
        for (const auto& [name, group] : by_operator(pair_.waits)) {
            // The profiler's own wait at its end is a fraction of one a step.
            if (const auto sum = group.sum(); std::abs(sum.next.calls - sum.base.calls) >= 1 - count_rounding ||
                                              (!has_same_calls(sum) && is_operator(name))) {
                auto& change = add(Alteration::synchronisation, group);
                change.base_names = change.next_names = {name};
            }
        }
    }

    /// Idle time only moves between operators when kernels change, so it is told only if all of it changed, and with
    /// the step.
    void find_in_host() {
        const auto idle = pair_.judge(sum_of(pair_.idle), whole_);
        if (idle.is_noise() || idle.difference() * sum_of(pair_.parts).difference() <= 0) {
            return;
        }
        for (const auto& [name, group] : by_operator(pair_.idle)) {
            if (group.sum().difference() * idle.difference() > 0) {
                auto& change = add(Alteration::host, group);
                change.base_names = change.next_names = {name};
            }
        }
    }

    std::vector<TraceChange> told() {
        // A wait or a transfer that was not there is a fact of the counts, and costs more than its own time.
        const auto is_counted = [](const TraceChange& change) {
            return change.kind == Alteration::synchronisation ||
                   (change.kind == Alteration::copy && change.base_calls == 0 &&
                    !change.next_names[0].starts_with("Memset"));
        };
        const auto size = [](const TraceChange& change) { return std::abs(change.difference()); };
        std::erase_if(changes_, [&](const TraceChange& change) { return change.is_noise() && !is_counted(change); });
        std::ranges::stable_sort(changes_, std::greater{}, size);
        const double least =
            std::max(least_of_work * work_.size() / 2, changes_.empty() ? 0 : least_of_largest * size(changes_[0]));
        std::erase_if(changes_,
                      [&](const TraceChange& change) { return size(change) <= least && !is_counted(change); });
        return std::move(changes_);
    }

    const ProfilePair& pair_;
    Row work_;
    Row whole_; ///< with the device's idle time
    std::map<std::string, std::size_t> stacks_by_name_;
    RowGroup steady_;
    std::set<const Rows::value_type*> explained_; ///< by a fallback
    std::vector<TraceChange> changes_;
};

} // namespace

std::vector<TraceChange> trace_changes(const ProfilePair& pair) {
    return ChangeFinder(pair).find();
}

} // namespace regress::analysis
