#include "analysis/nightly/modes.h"

#include "made_up.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::made_up;
using analysis::Permanence;
using doctest::Approx;

namespace {

/// A step that the forward detector has proposed, at the first of some results that follow a past.
struct Stepped {
    Stepped(Values past, const Values& since) {
        auto proposal = step_at(past.size());
        proposal.expected = distance(past.back(), since.front());
        proposal.may_be_young = true;
        past.insert(past.end(), since.begin(), since.end());
        series = segmented(past, {proposal});
        const auto found = std::ranges::find(series.changes, series.first_from(proposal.onset_run), &Change::first);
        REQUIRE(found != series.changes.end());
        step = *found;
    }

    [[nodiscard]] Permanence permanence() const { return analysis::permanence_of(step, series); }
    [[nodiscard]] std::optional<Episode> instability() const { return analysis::instability_in(step, series); }

    analysis::Segmentation series;
    Change step;
};

/// At 1, with four visits to another level.
Values restless(double other) {
    return stretches({{9, 1}, {2, other}, {6, 1}, {4, other}, {6, 1}, {2, other}, {5, 1}, {2, other}, {9, 1}});
}

} // namespace

TEST_CASE("a step to where a series has never been is lasting from its third result") {
    CHECK(Stepped(stretches({{40, 1}}), stretches({{2, 1.2}})).permanence() == Permanence::young);
    const Stepped quiet(stretches({{40, 1}}), stretches({{3, 1.2}}));
    CHECK(quiet.permanence() == Permanence::lasting);
    CHECK_FALSE(quiet.instability());
    const Stepped beyond(restless(1.2), stretches({{3, 3}}));
    CHECK(beyond.permanence() == Permanence::lasting);
    CHECK_FALSE(beyond.instability());
}

TEST_CASE("a stay in a mode waits until it has outlasted the visits, and is never dropped") {
    CHECK(Stepped(restless(1.1), stretches({{11, 1.1}})).permanence() == Permanence::waiting);
    CHECK(Stepped(restless(1.1), stretches({{12, 1.1}})).permanence() == Permanence::lasting);
    CHECK(Stepped(restless(0.9), stretches({{4, 0.9}})).permanence() == Permanence::waiting);
    CHECK(Stepped(restless(0.9), stretches({{5, 0.9}})).permanence() == Permanence::lasting);
    CHECK(Stepped(restless(1.5), stretches({{6, 1.5}})).permanence() == Permanence::overdue);
}

TEST_CASE("one more visit is over once the newest result has left it") {
    CHECK(Stepped(restless(1.1), stretches({{3, 1.1}, {1, 1}})).permanence() == Permanence::over);
}

TEST_CASE("the end of a short gain only returns, unless the gain had held or the loss goes beyond it") {
    CHECK(Stepped(stretches({{30, 1}, {4, 0.7}}), stretches({{3, 1}})).permanence() == Permanence::returning);
    CHECK(Stepped(stretches({{30, 1}, {20, 0.7}}), stretches({{3, 1}})).permanence() == Permanence::lasting);
    CHECK(Stepped(stretches({{30, 1}, {4, 0.7}}), stretches({{3, 1.2}})).permanence() == Permanence::lasting);
}

TEST_CASE("a series that keeps flipping is unstable, from its better level to its worse") {
    for (const double other : {1.2, 0.8}) {
        CAPTURE(other);
        const auto unstable = Stepped(restless(other), stretches({{3, other}})).instability();
        REQUIRE(unstable);
        CHECK(unstable->kind == Kind::unstable);
        CHECK(unstable->move.worse);
        CHECK(unstable->move.before == Approx(std::min(1.0, other)).epsilon(0.01));
        CHECK(unstable->move.after == Approx(std::max(1.0, other)).epsilon(0.01));
        CHECK(unstable->grounds.visits == 4);
        CHECK(unstable->grounds.longest_visit == 4);
    }
}

TEST_CASE("one earlier spike does not make a series unstable") {
    CHECK_FALSE(Stepped(stretches({{20, 1}, {1, 1.2}, {15, 1}}), stretches({{3, 1.2}})).instability());
}
