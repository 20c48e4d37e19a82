#include "runner/cores.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <map>

using namespace regress;

namespace {

/// A copy of the few files of `/sys` that matter.
struct System {
    explicit System(const std::map<std::string, std::string>& files) {
        for (const auto& [name, content] : files) {
            write_file(root / name, content + "\n");
        }
    }
    System(const System&) = delete;
    System& operator=(const System&) = delete;
    ~System() {
        std::error_code ignored;
        fs::remove_all(root, ignored);
    }
    fs::path root = fs::temp_directory_path() / ("regress-sys-" + std::to_string(::getpid()));
};

} // namespace

TEST_CASE("on Intel's hybrid processors both kinds of core are counted, and a duet gets a fast one") {
    const System system({{"bus/event_source/devices/cpu_core/type", "4"},
                         {"bus/event_source/devices/cpu_core/cpus", "0-3,6"},
                         {"bus/event_source/devices/cpu_atom/type", "10"},
                         {"bus/event_source/devices/cpu_atom/cpus", "4-5,7"},
                         {"bus/event_source/devices/uncore_imc_0/type", "20"},
                         {"bus/event_source/devices/uncore_imc_0/cpumask", "0"}});
    CHECK(runner::counter_kinds(system.root) == std::vector<std::uint64_t>{4, 10});
    CHECK(runner::quiet_core({0, 1, 2, 3, 4, 5, 6, 7}, system.root) == 6);
    CHECK(runner::quiet_core({1, 2, 5}, system.root) == 2);
    CHECK(runner::quiet_core({4, 5}, system.root) == 5);
}

TEST_CASE("Arm's cores go by their capacity, and cores that are alike by the kernel's default") {
    const System system({{"bus/event_source/devices/armv8_pmuv3_0/type", "8"},
                         {"bus/event_source/devices/armv8_pmuv3_0/cpus", "0-2"},
                         {"devices/system/cpu/cpu0/cpu_capacity", "1024"},
                         {"devices/system/cpu/cpu1/cpu_capacity", "1024"},
                         {"devices/system/cpu/cpu2/cpu_capacity", "446"}});
    CHECK(runner::counter_kinds(system.root) == std::vector<std::uint64_t>{0});
    CHECK(runner::quiet_core({0, 1, 2}, system.root) == 1);
}

TEST_CASE("a count is summed over the kinds of core, and scaled only for time in which none counted") {
    using Readings = std::vector<runner::CounterReading>;
    const auto migrated = runner::total_of(Readings{{700, 1000, 600}, {200, 1000, 399}});
    CHECK((migrated.instructions == 900 && !migrated.is_estimate));
    const auto shared = runner::total_of(Readings{{300, 1000, 250}});
    CHECK((shared.instructions == 1200 && shared.is_estimate));
    CHECK(runner::total_of(Readings{{0, 1000, 0}}).instructions == 0);
}
