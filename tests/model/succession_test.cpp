#include "model/settle.h"

#include "analysis/history/history.h"

#include <doctest/doctest.h>

#include <bit>
#include <utility>

using namespace regress;

namespace {

Key net(Labels dimensions) {
    return intern({"net", "time", std::move(dimensions), "s"});
}

/// A run for each list of keys, each at a commit of its own.
History history_with(const std::vector<std::vector<Key>>& nights) {
    std::vector<Run> runs;
    for (const auto& keys : nights) {
        auto& run = runs.emplace_back(Run{{.commit = std::to_string(runs.size())}});
        for (const auto* key : keys) {
            run.measurements.push_back({key, static_cast<double>(runs.size())});
        }
    }
    return analysis::build_history(std::move(runs));
}

std::vector<Difference> changes_in(const History& history, Key key) {
    return history.successions.between(key, RunIndex(0), history.newest()).differences;
}

} // namespace

TEST_CASE("a series goes on across a version, unless the two run side by side") {
    const auto phone = [](const char* os) { return net({{"device", "A"}, {"os", os}}); };
    const auto* ten = phone("Android 10");
    const auto* eleven = phone("Android 11");
    const auto* twelve = phone("Android 12");
    const auto joined = history_with({{ten}, {ten}, {eleven}, {twelve}});
    REQUIRE(joined.series.size() == 1);
    CHECK(joined.series[0].key == twelve);
    CHECK(analysis::values_of(joined.series[0]) == std::vector<double>{1, 2, 3, 4});
    const auto upgrade = joined.successions.between(twelve, RunIndex(1), RunIndex(2));
    CHECK(upgrade.has_new_version);
    CHECK(upgrade.differences == std::vector<Difference>{{"os", "Android 10", "Android 11"}});
    CHECK_FALSE(joined.successions.between(twelve, RunIndex(0), RunIndex(1)).has_new_version);
    CHECK(history_with({{ten}, {ten, eleven}, {eleven}}).series.size() == 2);
}

TEST_CASE("a change that is taken back leaves one series, unless the two keep taking turns") {
    const auto* half = net({{"dtype", "fp16"}});
    const auto* full = net({{"dtype", "fp32"}});
    const auto back = history_with({{half}, {full}, {full}, {half}});
    REQUIRE(back.series.size() == 1);
    CHECK(back.series[0].key == half);
    CHECK(back.successions.between(half, RunIndex(0), RunIndex(1)).differences ==
          std::vector<Difference>{{"setting dtype", "fp16", "fp32"}});
    CHECK(back.successions.between(half, RunIndex(2), RunIndex(3)).differences ==
          std::vector<Difference>{{"setting dtype", "fp32", "fp16"}});
    CHECK(changes_in(back, half).empty());
    const auto staged = history_with({{half}, {full}, {half}, {half}, {full}, {full}});
    REQUIRE(staged.series.size() == 1);
    CHECK(staged.series[0].key == full);
    CHECK(history_with({{half}, {full}, {half}, {full}, {half}, {full}}).series.size() == 2);
    CHECK(history_with({{half}, {full}, {half, full}}).series.size() == 2);
}

TEST_CASE("whichever keys run when, no result is lost and each run has one for a series") {
    const std::array keys{net({{"dtype", "a"}}), net({{"dtype", "b"}}), net({{"dtype", "c"}})};
    constexpr unsigned night_count = 5;
    for (unsigned pattern = 0; pattern < 1U << (keys.size() * night_count); pattern += 3) {
        std::vector<std::vector<Key>> nights(night_count);
        for (unsigned bit = 0; bit < keys.size() * night_count; ++bit) {
            if ((pattern >> bit & 1U) != 0) {
                nights[bit / keys.size()].push_back(keys.at(bit % keys.size()));
            }
        }
        std::size_t points = 0;
        for (const auto& series : history_with(nights).series) {
            points += series.points.size();
        }
        REQUIRE(std::cmp_equal(points, std::popcount(pattern)));
    }
}

TEST_CASE("a move is named") {
    const auto* before = net({{"scope:module", "csv.py"}});
    const auto* after = net({{"scope:module", "xml.py"}});
    CHECK(changes_in(history_with({{before}, {after}}), after) ==
          std::vector<Difference>{{"setting module", "csv.py", "xml.py"}});
}

TEST_CASE("another machine is another series") {
    CHECK(history_with({{net({{"device", "A"}})}, {net({{"device", "B"}})}}).series.size() == 2);
}

TEST_CASE("each case of a sweep is continued by its own twin, however many there are") {
    for (const int cases : {2, 500}) {
        std::vector<std::vector<Key>> nights(2);
        for (int i = 0; i < cases; ++i) {
            nights[0].push_back(net({{"N", std::to_string(i)}, {"fused", "TRUE"}, {"layers", "99"}}));
            nights[1].push_back(net({{"N", std::to_string(i) + ".0"}, {"fused", "1"}, {"layers", "-1"}}));
        }
        const auto history = history_with(nights);
        CHECK(std::ssize(history.series) == cases);
        for (std::size_t i = 0; i < nights[0].size(); ++i) {
            CHECK(history.successions.newest(nights[0][i]) == nights[1][i]);
        }
        CHECK(changes_in(history, nights[1][1]) == std::vector<Difference>{{"setting layers", "99", "-1"}});
    }
}

TEST_CASE("a case that takes another's place in a sweep is a new series") {
    const auto size = [](const char* n, const char* wheel) { return net({{"N", n}, {"wheel", wheel}}); };
    CHECK(history_with({{size("1", "a"), size("2", "a")}, {size("1", "a"), size("3", "a")}}).series.size() == 3);
    CHECK(history_with({{size("1", "a"), size("2", "a")}, {size("1", "b"), size("3", "b")}}).series.size() == 3);
    CHECK(history_with({{size("1", "a"), size("2", "a")}, {size("3", "a"), size("4", "a")}}).series.size() == 4);
}

TEST_CASE("a field that is new in every run is not named, but one that changes beside it is") {
    const auto build = [](const char* wheel, const char* size) { return net({{"wheel", wheel}, {"size", size}}); };
    const auto history = history_with({{build("a", "8")}, {build("b", "8")}, {build("c", "64")}, {build("d", "64")}});
    REQUIRE(history.series.size() == 1);
    CHECK(changes_in(history, build("d", "64")) == std::vector<Difference>{{"setting size", "8", "64"}});
}

TEST_CASE("keys that differ only in meaning are one series, with the newest meaning") {
    const auto* guessed = intern({"net", "figure", {}, "", Better::lower, true});
    const auto* declared = intern({"net", "figure", {}, "", Better::higher, false, meanings::rate});
    const auto history = history_with({{guessed}, {declared}, {guessed}, {declared}});
    REQUIRE(history.series.size() == 1);
    CHECK(history.series[0].key == declared);
    CHECK(analysis::values_of(history.series[0]) == std::vector<double>{1, 2, 3, 4});
}

TEST_CASE("a meaning comes back from its text") {
    const Meaning rounded{Sort::tail, Better::lower, Range::positive, Standing::side, 1e-3};
    CHECK(meaning_from(text_of(rounded)) == rounded);
    CHECK(meaning_from(text_of({Sort::other})) == Meaning{Sort::other});
    CHECK(meaning_from("fast lower any side 0").sort == Sort::unstated);
}
