#pragma once

#include "model/mechanism.h"
#include "model/profile.h"

#include <set>

namespace regress {

/// A cost on both sides.
struct Costing {
    double base = 0;
    double next = 0;
    double base_calls = 0;
    double next_calls = 0;
    /// Whether the difference exceeds the noise. Only repeats on both sides can say yes.
    std::optional<bool> is_real;

    [[nodiscard]] double difference() const { return next - base; }
    [[nodiscard]] bool is_noise() const { return is_real == false; }
};

/// One function's own cost.
struct FunctionChange : Costing {
    std::string name;
    double share = 0;                 ///< of the whole difference
    std::vector<std::string> callers; ///< those through which it changed most, most first
    Stack path;                       ///< the stack in which it changed most
    bool is_touched = false;          ///< by the diff between the sides
    std::string touched_caller;       ///< the nearest in `path` that is
};

/// A function in the tree of calls, with what it and its callees cost.
struct Frame {
    std::string name;
    double base = 0;
    double next = 0;
    std::vector<Frame> callees;
};

/// A total, and the functions that it is the sum of.
struct Attribution : Costing {
    Frame root;
    std::vector<FunctionChange> functions; ///< largest share first

    /// Not where the difference is noise, or what is left of moves that mostly cancel: a share of it could be any
    /// number.
    [[nodiscard]] bool has_telling_shares() const {
        constexpr double largest = 2;
        return !is_noise() && !functions.empty() && functions.front().share > 0 && functions.front().share <= largest;
    }
};

struct StepPart : Costing {
    std::string name;
};

enum class Alteration {
    slower,
    faster,
    more_calls,
    fewer_calls,
    replaced,
    split,
    fused,
    copy,
    synchronisation,
    fallback,
    host
};

/// What changed in a trace, in a user's terms. For a fallback the calls are the kernels that were lost; for a
/// synchronisation the cost is the idle time after it.
struct TraceChange : Costing {
    Alteration kind = Alteration::slower;
    std::vector<std::string> base_names; ///< the kernels, costliest first
    std::vector<std::string> next_names;
    std::string operation; ///< the operator as a program calls it
    std::string place;     ///< its module, annotation or Python function
    Activity activity = Activity::computing;
    std::optional<std::size_t> rank; ///< that has most of the difference, if one stands out
    bool is_partial = false;         ///< the kernel has other callers, which are not counted here
};

/// What lies behind a trace's changes. The calls are those that show the mechanism, and the cost is all that it
/// affects.
struct TraceCause : Costing {
    Mechanism mechanism = Mechanism::recompilation;
};

/// How much was recorded of one side.
struct Coverage {
    std::size_t repeats = 1;
    std::size_t ranks = 1;
    std::size_t steps = 0; ///< of all repeats of one rank
    std::size_t warmup = 0;
    std::set<std::string> devices;
    bool has_python = false; ///< whether traces have Python's stacks
};

/// Which functions account for the difference between two sides.
struct Explanation {
    std::string unit;
    Recording recording = Recording::stacks;
    std::array<Coverage, 2> coverage;
    Attribution work;
    Attribution idle; ///< this and the next four are those of traces
    Costing step;
    std::vector<StepPart> parts;
    std::optional<TraceCause> cause;
    std::vector<TraceChange> changes;          ///< largest first
    std::map<std::string, std::string> labels; ///< for people, where a kernel's name is too long
    std::vector<std::string> files;            ///< that the diff changes
    bool is_unlike_benchmark = false;          ///< the profiles change by far more, or far less, than the benchmark did

    [[nodiscard]] const std::string& label(const std::string& name) const {
        const auto found = labels.find(name);
        return found == labels.end() ? name : found->second;
    }

    /// A step or a whole trace, and else the sum of the functions.
    [[nodiscard]] const Costing& whole() const { return parts.empty() ? work : step; }
};

} // namespace regress
