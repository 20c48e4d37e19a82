#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace regress {

/// Functions from the outermost to the one that did the work.
using Stack = std::vector<std::string>;

/// What a profiler wrote. The numbers of this and the next are stored in history databases.
enum class Recording { stacks = 0, host_trace = 1, device_trace = 2, kernel_summary = 3 };

enum class Activity : std::uint8_t { computing = 0, copying = 1, communicating = 2 };

/// For a trace that marks steps, its figures are those of one step.
struct Cost {
    double amount = 0;
    double calls = 0; ///< 0 if they are not counted
    Activity activity = Activity::computing;
    std::vector<double> slices; ///< the amount in each of a few stretches of the steps, which shows how it varies
    bool operator==(const Cost&) const = default;
};
using Costs = std::map<Stack, Cost>;

/// What a profile or a comparison of two knows of each stack. Only traces have more than `work`.
template <typename Table>
struct Tables {
    Table work;  ///< functions, operators, or a device's kernels and copies
    Table idle;  ///< what the host did while the device had nothing to do
    Table waits; ///< the host's waits for the device, each with the idle time that it left behind
    Table parts; ///< a step's time by its use. No moment counts twice, and each stack is one name.
    Table signs; ///< the calls that show each `Mechanism`, and the time that it affects. Each stack is one name.

    [[nodiscard]] std::array<Table*, 5> tables() { return {&work, &idle, &waits, &parts, &signs}; }
    [[nodiscard]] std::array<const Table*, 5> tables() const { return {&work, &idle, &waits, &parts, &signs}; }
    bool operator==(const Tables&) const = default;
};

/// One recording of one process.
struct Profile : Tables<Costs> {
    std::string unit; ///< `instructions`, `s`, `samples`, or what the profiler said
    Recording recording = Recording::stacks;
    double sample = 0;      ///< what one sample costs; 0 unless the profiler samples
    std::size_t steps = 0;  ///< that the costs are the mean of; 0 if the trace marks none
    std::size_t warmup = 0; ///< the steps before those
    std::size_t rank = 0;   ///< in a distributed job
    std::string device;     ///< its model, if the trace says
    bool operator==(const Profile&) const = default;

    [[nodiscard]] bool is_exact() const { return unit == "instructions"; }
};

/// The profiles of one side of a comparison: its repeats, for each of its ranks.
using Profiles = std::vector<Profile>;

/// Deeper frames are left out, so that recursion cannot exhaust the page or this program's stack.
constexpr std::size_t deepest_stack = 200;

/// What a module's frame starts with in a trace.
constexpr std::string_view module_prefix = "nn.Module: ";

/// The name of the part of a step in which the device has nothing to do.
constexpr const char* idle_part = "idle";

} // namespace regress
