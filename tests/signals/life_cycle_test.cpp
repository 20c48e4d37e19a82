#include "signals/life_cycle.h"

#include "signals/cause.h"
#include "signals/grouping.h"
#include "signals/merging.h"
#include "simulation.h"

#include <doctest/doctest.h>

#include <numeric>

using namespace regress;
using simulation::key;

namespace {

std::vector<RunInfo> hundred_runs() {
    std::vector<RunInfo> runs;
    for (int run = 0; run < 100; ++run) {
        runs.push_back({.commit = "c" + std::to_string(run)});
    }
    return runs;
}

Finding step(std::size_t onset, Key key, double before, double after, std::size_t gap = 1) {
    return {.episode = {.key = key,
                        .start_run = RunIndex(onset - gap),
                        .onset_run = RunIndex(onset),
                        .end_run = RunIndex(onset),
                        .base_run = RunIndex(onset - gap),
                        .move = move_between(before, after, Better::lower),
                        .noise = 0.01,
                        .error = 0.005},
            .certain = true,
            .previous_run = RunIndex(onset - gap),
            .recorded_cause = Cause::code};
}

Finding suspicion(Finding finding) {
    finding.certain = false;
    return finding;
}

Key on(const std::string& machine, const std::string& benchmark) {
    return intern({benchmark, "time", {{"machine", machine}}, "s"});
}

struct Story {
    Timeline timeline{hundred_runs()};
    signals::Context context{timeline};
    std::vector<Signal> all;

    void see(std::size_t run, std::vector<Finding> findings) {
        signals::group(
            all, std::move(findings), RunIndex(run), [](Key /*key*/) { return true; }, context);
    }
};

} // namespace

TEST_CASE_FIXTURE(Story, "a suspicion that comes back keeps its id, and one that does not is forgotten") {
    see(20,
        {suspicion(step(20, key(0), 1, 1.2)), suspicion(step(20, key(1), 1, 1.2)), suspicion(step(15, key(2), 1, 2))});
    const auto id = std::ranges::find(all, RunIndex(20), &Signal::onset_run)->id;
    see(21, {});
    CHECK(all.at(0).stage() == Stage::withdrawn);
    see(22, {step(20, key(0), 1, 1.2)});
    see(40, {});
    REQUIRE(all.size() == 1);
    CHECK(std::tuple(all[0].id, all[0].stage(), all[0].episodes.size()) == std::tuple(id, Stage::confirmed, 1U));
}

TEST_CASE_FIXTURE(Story, "a verdict on a suspicion silences no other series") {
    see(20, {suspicion(step(20, key(0), 1, 1.2))});
    all.at(0).decision = {.verdict = "false-alarm"};
    see(22, {step(20, key(1), 1, 1.2)});
    CHECK((all.size() == 2 && signals::is_news(all.at(1), RunIndex(22))));
}

TEST_CASE("a clone that saw two causes as one gives each its own episode") {
    Story dense;
    dense.see(22, {step(20, key(0), 1, 1.2)});
    dense.see(25, {step(23, key(1), 1, 1.2)});
    Story sparse;
    sparse.see(28, {step(24, key(0), 1, 1.2, 6), step(24, key(1), 1, 1.2, 6), step(24, key(2), 1, 1.2, 6)});
    REQUIRE(sparse.all.size() == 1);
    auto all = sparse.all;
    all.insert(all.end(), dense.all.begin(), dense.all.end());
    signals::merge_duplicates(all, dense.timeline, [](const Signal&, const Signal&) { return false; });
    REQUIRE(all.size() == 2);
    CHECK((all[0].id == sparse.all[0].id && all[0].goes_by(dense.all[0].id) && all[1].id == dense.all[1].id));
    CHECK(std::tuple(all[0].start_run, all[0].end_run, all[0].episodes.size(), all[1].episodes.size()) ==
          std::tuple(RunIndex(19), RunIndex(20), 2U, 1U));
}

TEST_CASE_FIXTURE(Story, "one onset is one signal for what got worse and one for what got better") {
    see(22, {step(20, key(0), 1, 1.2), step(20, key(1), 1, 0.4)});
    see(24, {step(20, key(2), 1, 1.05), step(20, key(0), 1, 1.21)});
    REQUIRE(all.size() == 2);
    CHECK(all[0].episodes.size() == 2);
    CHECK(all[0].episodes[0].move.after == 1.21);
    CHECK(all[1].episodes.size() == 1);
}

TEST_CASE("a fix is news only for what it gains beyond the regression") {
    for (const auto& [level, count] : {std::pair{1.0, 1U}, {1.08, 1U}, {0.8, 2U}}) {
        Story story;
        story.see(22, {step(20, key(0), 1, 1.2)});
        story.see(32, {step(30, key(0), 1.2, level)});
        CHECK(story.all.size() == count);
        story.see(22, {step(20, key(0), 1, 1.2)}); // as after a rebuild
        CHECK(story.all.size() == count);
    }
}

TEST_CASE_FIXTURE(Story, "a regression hides neither in a young improvement that it overshoots nor in a drift") {
    auto drift = step(60, key(1), 1, 1.05, 50);
    drift.episode.kind = Kind::drift;
    drift.episode.is_slight = true;
    see(60, {drift, step(58, key(0), 1, 0.4)});
    see(62, {step(61, key(0), 0.4, 1.1), step(59, key(1), 1.05, 1.5)});
    REQUIRE(all.size() == 4);
    CHECK(all[2].episodes[0].move.after == 1.1);
    CHECK(all[3].episodes[0].move.after == 1.5);
}

TEST_CASE_FIXTURE(Story, "machines narrow a range, and a seldom benchmark is not blamed on what moved meanwhile") {
    see(30, {step(24, on("a", "x"), 1, 1.3, 6)});
    see(31, {step(27, on("b", "x"), 1, 1.3, 6), step(25, on("a", "weekly"), 1, 1.3, 20)});
    REQUIRE(all.size() == 2);
    CHECK(all[0].episodes.size() == 2);
    CHECK(all[0].start.commit + all[0].end.commit == "c21c24");
    CHECK(all[1].start.commit + all[1].end.commit == "c5c25");
}

TEST_CASE("a machine that measures the same commits days later joins their signal") {
    auto runs = hundred_runs();
    runs[25].commit = "c19";
    runs[26].commit = "c20";
    Story story{Timeline(runs)};
    story.see(22, {step(20, on("a", "x"), 1, 1.3)});
    story.see(28, {step(26, on("b", "x"), 1, 1.3)});
    REQUIRE(story.all.size() == 1);
    CHECK(story.all[0].start.commit + story.all[0].end.commit == "c19c20");
}

TEST_CASE_FIXTURE(Story, "a signal is open while any episode stands") {
    see(22, {step(20, key(0), 1, 1.2), step(20, key(1), 1, 2)});
    all[0].episodes[0].back_run = RunIndex(30);
    signals::review(all[0], timeline);
    CHECK(signals::is_open(all[0], RunIndex(35), context));
    all[0].episodes[1].back_run = RunIndex(40);
    signals::review(all[0], timeline);
    CHECK(std::pair(all[0].stage(), all[0].events.back().run) == std::pair(Stage::recovered, RunIndex(40)));
}

TEST_CASE_FIXTURE(Story, "what nobody acts on becomes the new normal, but not before it is told") {
    see(22, {step(20, key(0), 1, 1.2), step(20, key(1), 1, 0.5)});
    CHECK(signals::is_open(all[1], RunIndex(24), context));
    CHECK_FALSE(signals::is_open(all[1], RunIndex(27), context));
    CHECK(signals::is_news(all[0], RunIndex(99)));
    CHECK(signals::is_open(all[0], RunIndex(99), context));
    signals::move_to(all[0], Stage::told, RunIndex(30), timeline);
    CHECK(signals::is_open(all[0], RunIndex(59), context));
    CHECK_FALSE(signals::is_open(all[0], RunIndex(60), context));
    all[0].decision = {.verdict = "linked"};
    CHECK(signals::is_open(all[0], RunIndex(99), context));
}

TEST_CASE("a cause is the environment's if the code stayed, or the hardware changed for good") {
    auto runs = hundred_runs();
    for (std::size_t run = 0; run < runs.size(); ++run) {
        runs[run].environment = {{"cpu", run / 2 % 2 == 0 ? "a" : "b"},
                                 {"kernel", run < 50 ? "5" : "6"},
                                 {"attempt", std::to_string(run / 70)}};
    }
    runs[10].commit = runs[9].commit;
    runs[80].commit = "";
    std::vector<RunIndex> own(runs.size());
    std::iota(own.begin(), own.end(), RunIndex());
    const auto cause_at = [&](std::size_t run) {
        return signals::cause_between(runs, own, RunIndex(run - 1), RunIndex(run));
    };
    CHECK(cause_at(10) == Cause::environment);
    CHECK(cause_at(50) == Cause::environment);
    CHECK(cause_at(30) == Cause::code);
    CHECK(cause_at(70) == Cause::code);
    CHECK(cause_at(80) == Cause::unknown);
}

TEST_CASE_FIXTURE(Story, "slight steps on the two sides of a cliff make no drift across it") {
    const auto slight = [](Finding finding) {
        finding.episode.is_slight = true;
        return finding;
    };
    see(22, {slight(step(20, key(0), 100, 97))});
    see(32, {step(30, key(0), 97, 10)});
    see(42, {slight(step(40, key(0), 10, 9.7))});
    REQUIRE(all.size() == 3);
    CHECK(std::tuple(all[0].kind, all[0].episodes[0].move.after) == std::tuple(Kind::step, 97.0));
}

TEST_CASE("two runs of one commit do not narrow a change of the code") {
    auto runs = hundred_runs();
    runs[19].commit = runs[18].commit;
    const Timeline timeline(runs);
    std::vector<Signal> all;
    for (const auto& finding : {step(21, key(0), 1, 1.2, 3), step(19, key(1), 1, 1.2)}) {
        signals::group(all, {finding}, RunIndex(23), [](Key /*key*/) { return true; }, {timeline});
    }
    REQUIRE(all.size() == 1);
    CHECK(all[0].start.commit != all[0].end.commit);
}
