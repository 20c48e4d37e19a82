#include "store/database.h"

#include "simulation.h"

#include <doctest/doctest.h>
#include <unistd.h>

using namespace regress;
using simulation::key;

namespace {

struct Stored {
    fs::path file = fs::temp_directory_path() / ("regress-test-" + std::to_string(::getpid()) + ".db");
    store::Database database{file, store::IfMissing::create};
    Timeline timeline{{{.id = "gh1", .commit = "a"}, {.id = "gh2", .commit = "b"}, {.id = "gh3", .commit = "c"}}};

    Stored() {
        for (const auto& info : timeline.runs()) {
            database.add({{info, {{key(0), 1.5}}}});
        }
    }
    ~Stored() { fs::remove(file); }
};

Signal some_signal() {
    return {.kind = Kind::drift,
            .certain = true,
            .start_run = 0,
            .onset_run = 1,
            .end_run = 2,
            .episodes = {{.key = key(0),
                          .kind = Kind::drift,
                          .onset_run = 1,
                          .end_run = 2,
                          .move = {0, 3, {}, {}, true},
                          .now = 0.5,
                          .probability = 0.97,
                          .back_run = 2}},
            .id = "abc",
            .former_ids = {"old"},
            .cause = Cause::environment,
            .events = {{Stage::confirmed, 2, 3, 5.0, "c"}},
            .seen_run = 2,
            .start = {.commit = "a", .environment = {{"cpu", "x"}}},
            .end = {.commit = "c"},
            .is_due = true};
}

} // namespace

TEST_CASE_FIXTURE(Stored, "a run's revision grows only when it gains results") {
    database.add({{timeline.runs()[0], {{key(0), 1.5}}}});
    database.add({{timeline.runs()[1], {{key(1), 2.5}}}});
    const auto runs = database.runs();
    CHECK(runs[0].revision == runs[2].revision);
    CHECK(runs[1].revision == runs[2].revision + 1);
    CHECK(runs[1].measurements == 2);
    CHECK(database.results(2).at(1).point.value == 2.5);
}

TEST_CASE_FIXTURE(Stored, "a signal comes back whole, after a rename and without its first run") {
    database.save_signals("", std::vector{some_signal()}, timeline);
    database.rename(key(0)->benchmark, "renamed");
    const auto signal = database.signals("main", Timeline({{}, {}}, {2, 3})).at(0);
    CHECK(std::tuple(signal.id, signal.kind, signal.cause, signal.probability()) ==
          std::tuple("abc", Kind::drift, Cause::environment, 0.97));
    CHECK(std::tuple(signal.onset_run, signal.end_run, signal.events.at(0).run) == std::tuple(0U, 1U, 1U));
    CHECK(signal.start.environment.at("cpu") == "x");
    CHECK(signal.former_ids == std::vector<std::string>{"old"});
    const auto& episode = signal.episodes.at(0);
    CHECK(episode.key->benchmark == "renamed");
    CHECK((episode.move.after == 3 && !episode.move.change && !episode.move.interval && episode.now == 0.5));
    CHECK((signal.is_due && episode.onset_run == 0 && episode.end_run == 1 && episode.back_run == 1));
}

TEST_CASE_FIXTURE(Stored, "signals with no branch go to the first branch that follows, and to no other") {
    database.save_signals("", std::vector{some_signal()}, timeline);
    database.save_signals("main", database.signals("main", timeline), timeline);
    CHECK(database.signals("main", timeline).size() == 1);
    CHECK(database.signals("topic", timeline).empty());
    CHECK(database.other_signal_ids("topic") == std::set<std::string>{"abc"});
}

TEST_CASE_FIXTURE(Stored, "a write that fails leaves nothing") {
    CHECK_THROWS(database.write([&] {
        database.save_signals("", std::vector{some_signal()}, timeline);
        database.remove(database.runs());
        throw outside_error("the disk is full");
    }));
    CHECK(database.runs().size() == 3);
    CHECK(database.signals("", timeline).empty());
}
