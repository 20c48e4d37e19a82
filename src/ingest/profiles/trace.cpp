#include "ingest/profiles/readers.h"

#include "ingest/profiles/trace_signs.h"
#include "ingest/profiles/trace_steps.h"
#include "support/bounds.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <set>
#include <unordered_map>

/// A trace's events to stacks. The host's events nest by their times. A kernel hangs under the operator whose launch
/// has its correlation id. Time in which the device is idle goes to what the host was doing then.
namespace regress::ingest {
namespace trace {
namespace {

using Node = std::uint32_t;
using Tallies = std::unordered_map<Node, Tally>;

// Older traces round each start and each length to this, so that a call may seem to outlast its caller.
constexpr Nanoseconds rounding = 1000;

class CallTree {
public:
    static constexpr Node root = 0;

    /// An operator that calls another overload of itself is one call.
    Node callee(Node caller, NameId name) {
        return (caller != root && nodes_[caller].name == name) || nodes_[caller].depth + 1 >= deepest_stack
                   ? caller
                   : child(caller, name);
    }

    Node child(Node parent, NameId name) {
        const auto [found, is_new] =
            children_.try_emplace((std::uint64_t{parent} << 32U) | name, static_cast<Node>(nodes_.size()));
        if (is_new) {
            require_at_most(nodes_.size(), limits::trace_stacks, "different stacks");
            nodes_.push_back({parent, name, nodes_[parent].depth + 1});
        }
        return found->second;
    }

    Costs costs(const Tallies& tallies, const Events& events, const Steps& steps) {
        Costs costs;
        for (const auto& [node, tally] : tallies) {
            Stack stack(nodes_[node].depth);
            for (auto at = node; at != root; at = nodes_[at].parent) {
                name_bytes_ +=
                    sizeof(std::string) + (stack[nodes_[at].depth - 1] = events.names[nodes_[at].name]).size();
            }
            require_at_most(name_bytes_ / limits::mebibyte, limits::trace_name_bytes / limits::mebibyte,
                            "MiB of stacks");
            costs[stack.empty() ? Stack{"(outside any call)"} : std::move(stack)] = steps.cost_of(tally);
        }
        return costs;
    }

private:
    struct Entry {
        Node parent = root;
        NameId name = 0;
        std::size_t depth = 0;
    };
    std::vector<Entry> nodes_{1};
    std::unordered_map<std::uint64_t, Node> children_;
    std::size_t name_bytes_ = 0;
};

/// An event of the host that has begun and not ended.
struct Open {
    Nanoseconds end = 0;
    Node node = CallTree::root;
    Node launcher = CallTree::root; ///< the innermost that is no call of the runtime
    Node scope = CallTree::root;    ///< the innermost that is no operator either
    std::optional<NameId> module;
    bool is_in_operator = false;
    bool is_in_wait = false; ///< a runtime and the driver beneath it may each record the same one
};

struct Thread {
    std::vector<Open> open;
    Nanoseconds since = 0;
    bool launches = false;
    bool has_operators = false;
};

/// The thread that marks the steps, or else the one with most to do, unless that only runs backward passes.
std::size_t main_thread(const Events& events) {
    struct Claim {
        std::size_t steps = 0;
        bool starts_forward = false;
        std::size_t calls = 0;
        auto operator<=>(const Claim&) const = default;
    };
    std::vector<Claim> claims(events.threads + 1);
    for (const auto& event : events.host) {
        auto& claim = claims[event.thread];
        claim.steps += event.role == Role::step ? 1U : 0U;
        if (event.is_operator() || event.is_runtime()) {
            claim.starts_forward |= claim.calls++ == 0 && event.role != Role::backward;
        }
    }
    return static_cast<std::size_t>(std::ranges::max_element(claims) - claims.begin());
}

class Walk {
public:
    explicit Walk(Events events) : events_(std::move(events)), threads_(events_.threads + 1) {
        const auto outer_first = [](const HostEvent& one, const HostEvent& other) {
            return std::tuple(one.start, other.end) < std::tuple(other.start, one.end);
        };
        std::ranges::stable_sort(events_.host, outer_first);
        main_ = main_thread(events_);
        find_launches();
        std::ranges::sort(events_.device, {}, &Event::start);
    }

    Profile profile() {
        const Steps steps(events_, main_);
        auto usage = usage_of(events_, steps);
        const bool has_device = !events_.device.empty();
        counted_ = has_device ? std::move(usage.gaps) : std::vector(steps.windows());
        for (const auto& event : events_.host) {
            // Python's other threads mostly sleep, and their frames would pass for work.
            if (event.role != Role::step && (event.role != Role::python || event.thread == main_)) {
                close_until(event.start);
                begin(event, steps.slice_at(event.start));
            }
        }
        close_until(std::numeric_limits<Nanoseconds>::max());
        credit(main_, std::numeric_limits<Nanoseconds>::max());
        Profile profile{.unit = "s",
                        .recording = has_device ? Recording::device_trace : Recording::host_trace,
                        .steps = steps.counted(),
                        .warmup = steps.warmup(),
                        .rank = events_.rank,
                        .device = has_device ? events_.device_model : ""};
        profile.parts = std::move(usage.parts);
        std::erase_if(host_, [](const auto& entry) {
            return entry.second.calls == 0 && std::ranges::max(entry.second.time) == 0;
        });
        (has_device ? profile.idle : profile.work) = tree_.costs(host_, events_, steps);
        if (has_device) {
            profile.work = tree_.costs(device_tallies(steps), events_, steps);
            profile.waits = tree_.costs(waits_, events_, steps);
        }
        profile.signs = signs_of(profile);
        return profile;
    }

private:
    /// One launch may have many kernels, as a graph's does.
    void find_launches() {
        std::ranges::sort(events_.device, {}, &Event::link);
        for (const auto& event : events_.host) {
            auto& thread = threads_[event.thread];
            thread.has_operators |= event.is_operator();
            if (!event.is_runtime() || event.link == 0) {
                continue;
            }
            const auto kernels = std::ranges::lower_bound(events_.device, event.link, {}, &Event::link);
            for (auto kernel = kernels;
                 kernel != events_.device.end() && kernel->link == event.link && !kernel->launched; ++kernel) {
                kernel->launched = event.start;
                thread.launches = true;
            }
        }
    }

    /// Gives the time since a thread's stack last changed to its innermost event. While the device is idle only one
    /// thread can be blamed: a helper that launches work, if any is in the middle of something, or else the main one.
    void credit(std::size_t thread, Nanoseconds until) {
        const bool has_device = !events_.device.empty();
        const auto blamed = !has_device ? thread : (busy_helpers_.empty() ? main_ : *busy_helpers_.begin());
        const auto since = std::exchange(threads_[has_device ? main_ : thread].since, until);
        if (const auto& open = threads_[blamed].open; since < until && (!open.empty() || blamed == main_)) {
            add_overlap(host_[open.empty() ? CallTree::root : open.back().node], counted_, since, until);
        }
    }

    void close(std::size_t thread, Nanoseconds time) {
        credit(thread, time);
        threads_[thread].open.pop_back();
        if (threads_[thread].open.empty()) {
            busy_helpers_.erase(thread);
        }
    }

    void close_until(Nanoseconds time) {
        for (; !ends_.empty() && ends_.top().first <= time; ends_.pop()) {
            const auto [end, thread] = ends_.top();
            if (!threads_[thread].open.empty() && threads_[thread].open.back().end == end) {
                close(thread, end);
            }
        }
    }

    /// What an event happens within. A backward pass is under the call that started it, on whichever thread it runs,
    /// and under the module of its forward pass.
    Open caller_of(const HostEvent& event) {
        const auto& own = threads_[event.thread].open;
        auto caller = own.empty() ? Open{} : own.back();
        if (event.role != Role::backward || caller.is_in_operator) {
            return caller;
        }
        if (const auto& main = threads_[main_].open; own.empty() && !main.empty()) {
            caller.node = main.back().scope;
        }
        if (const auto forward = forward_modules_.find(event.link); forward != forward_modules_.end()) {
            caller.node = tree_.callee(caller.node, forward->second);
        }
        return caller;
    }

    void begin(const HostEvent& event, std::optional<std::size_t> slice) {
        auto& thread = threads_[event.thread];
        while (!thread.open.empty() && event.end > thread.open.back().end + rounding) {
            close(event.thread, event.start);
        }
        credit(event.thread, event.start);
        const auto caller = caller_of(event);
        auto open = caller;
        open.end = thread.open.empty() ? event.end : std::min(event.end, caller.end);
        open.node = tree_.callee(caller.node, event.name);
        open.launcher = event.is_runtime() ? caller.launcher : open.node;
        open.is_in_operator |= event.is_operator();
        open.is_in_wait |= event.role == Role::wait;
        open.scope = open.is_in_operator || event.is_runtime() ? caller.scope : open.node;
        open.module = event.role == Role::module ? event.name : caller.module;
        if (event.role == Role::operation && event.link != 0 && open.module) {
            forward_modules_[event.link] = *open.module;
        }
        if (slice && open.node != caller.node) {
            ++host_[open.node].calls;
            host_[open.node].activity = event.activity;
        }
        note_launch(event, open);
        if (slice && event.role == Role::wait && !caller.is_in_wait) {
            add_wait(event, waits_[open.node]);
        }
        thread.open.push_back(open);
        ends_.emplace(open.end, event.thread);
        if (thread.launches && event.thread != main_) {
            busy_helpers_.insert(event.thread);
        }
    }

    /// A wait leaves the device with nothing to do until the host's next launch arrives.
    void add_wait(const HostEvent& wait, Tally& tally) {
        ++tally.calls;
        const auto gaps = from(counted_, wait.end);
        if (!gaps.empty() && gaps[0].start <= wait.end && std::exchange(last_gap_blamed_, gaps.data()) != gaps.data()) {
            tally.add(gaps[0].slice, gaps[0].end - std::max(gaps[0].start, wait.start));
        }
    }

    Tallies device_tallies(const Steps& steps);
    void note_launch(const HostEvent& event, const Open& open);

    Events events_;
    std::vector<Thread> threads_;
    std::size_t main_ = 0;
    std::vector<Stretch> counted_; ///< the host's time that counts: with a device, only that in which it is idle
    const Stretch* last_gap_blamed_ = nullptr;
    std::priority_queue<std::pair<Nanoseconds, std::size_t>, std::vector<std::pair<Nanoseconds, std::size_t>>,
                        std::greater<>>
        ends_;
    std::set<std::size_t> busy_helpers_;
    std::unordered_map<std::uint32_t, NameId> forward_modules_;
    std::vector<std::pair<std::uint32_t, Node>> by_correlation_;
    std::vector<std::pair<std::uint32_t, Node>> by_external_id_;
    CallTree tree_;
    Tallies host_;
    Tallies waits_;
};

void Walk::note_launch(const HostEvent& event, const Open& open) {
    if (event.is_runtime() && event.link != 0 && threads_[event.thread].has_operators) {
        by_correlation_.emplace_back(event.link, open.launcher);
    } else if (event.is_operator() && event.external != 0 && !events_.device.empty()) {
        by_external_id_.emplace_back(event.external, open.node);
    }
}

/// Some releases give a launch another thread id than its operator, or lose the launch. Then the kernel's external id
/// names the operator, except in those releases in which it only repeats the correlation id.
Tallies Walk::device_tallies(const Steps& steps) {
    using Links = std::vector<std::pair<std::uint32_t, Node>>;
    const auto find = [](const Links& links, std::uint32_t id) {
        const auto found = std::ranges::lower_bound(links, std::pair(id, CallTree::root));
        return found != links.end() && found->first == id ? std::optional(found->second) : std::nullopt;
    };
    std::ranges::sort(by_correlation_);
    std::ranges::sort(by_external_id_);
    Tallies tallies;
    for (const auto& event : events_.device) {
        if (const auto slice = steps.slice_of(event)) {
            auto launcher = find(by_correlation_, event.link);
            launcher = launcher || event.external == event.link ? launcher : find(by_external_id_, event.external);
            auto& tally = tallies[tree_.child(launcher.value_or(CallTree::root), event.name)];
            tally.add(*slice, event.end - event.start);
            ++tally.calls;
            tally.activity = event.activity;
        }
    }
    return tallies;
}

} // namespace
} // namespace trace

Profile read_trace(const ByteSource& source) {
    auto events = trace::read_events(source);
    if (events.device.empty() && std::ranges::none_of(events.host, &trace::HostEvent::is_operator)) {
        throw input_error("is JSON, but holds no operators or kernels of torch.profiler",
                          "Write a trace with `export_chrome_trace` or `tensorboard_trace_handler`. For result files, "
                          "use `regress compare`.");
    }
    return trace::Walk(std::move(events)).profile();
}

} // namespace regress::ingest
