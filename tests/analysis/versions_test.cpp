#include "analysis/history/versions.h"

#include "analysis/history/history.h"

#include <doctest/doctest.h>

using namespace regress;

TEST_CASE("a series goes on across a version, unless the two run side by side") {
    const auto phone = [](const char* os) { return intern({"net", "time", {{"device", "A"}, {"os", os}}, "s"}); };
    const auto* ten = phone("Android 10");
    const auto* eleven = phone("Android 11");
    const auto* twelve = phone("Android 12");
    const auto joined = analysis::join_versions(
        {std::vector<RunInfo>(4),
         {{ten, {{1, RunIndex(0)}, {2, RunIndex(1)}}}, {eleven, {{3, RunIndex(2)}}}, {twelve, {{4, RunIndex(3)}}}}});
    REQUIRE(joined.series.size() == 1);
    CHECK(joined.series[0].key == twelve);
    CHECK(analysis::values_of(joined.series[0]) == std::vector<double>{1, 2, 3, 4});
    CHECK(
        analysis::version_between(joined.successions, twelve, RunIndex(1), RunIndex(2)).value_or(Difference{}).after ==
        "Android 11");
    CHECK_FALSE(analysis::version_between(joined.successions, twelve, RunIndex(0), RunIndex(1)));
    CHECK(analysis::successions_of({{ten, RunIndex(0), RunIndex(5)}, {eleven, RunIndex(3), RunIndex(9)}}).empty());
}
