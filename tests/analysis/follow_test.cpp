#include "analysis/nightly/follow.h"

#include "made_up.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::made_up;
using doctest::Approx;

TEST_CASE("an episode stands while a part that matters remains") {
    const auto after_fix = [](double level, std::size_t results) {
        Values values{10, 10.05, 10, 9.95, 12, 12.05, 11.95};
        auto episode = segmented(values, {step_at(4)}).changes.at(0).episode;
        values.insert(values.end(), results, level);
        const auto history = Benchmark(values).history;
        const Timeline timeline(history.runs);
        analysis::follow(episode, {analysis::results_in(history), history.newest(), {timeline}});
        return episode;
    };
    CHECK(after_fix(10.4, 5).stands());
    CHECK(after_fix(10.4, 5).remaining().change.value_or(0) == Approx(0.04));
    CHECK(after_fix(10.05, 2).stands());
    CHECK_FALSE(after_fix(10.05, 3).stands());
    CHECK_FALSE(after_fix(8, 3).stands());
}
