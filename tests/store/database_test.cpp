#include "simulation.h"
#include "store/decisions.h"
#include "store/log.h"
#include "store/portable.h"
#include "store/signals.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <random>

using namespace regress;
using simulation::key;
using store::RefIndex;

namespace {

struct Stored {
    static inline int made = 0;
    fs::path file =
        fs::temp_directory_path() / ("regress-test-" + std::to_string(::getpid()) + "-" + std::to_string(++made));
    store::Database database{file, store::Access::create};

    ~Stored() { fs::remove(file); }
    void add(const std::string& identity, std::vector<Measurement> measurements) {
        store::add_results(database, {{.id = identity, .identity = identity}, std::move(measurements)});
    }
};

/// Each record as the files that a ref would hold.
std::vector<std::pair<std::string, Labels>> log_of(store::Database& database) {
    std::vector<std::pair<std::string, Labels>> log;
    for (const auto& entry : store::digests(database)) {
        log.emplace_back(entry.first, store::files_of(database, store::record_named(database, entry.first), SIZE_MAX));
    }
    return log;
}

void take(store::Database& database, const std::string& digest, Labels files) {
    const auto file = [&](const std::string& name) { return files[name]; };
    const auto record = store::read_record(file, digest);
    store::take(database, record, [&] { return store::read_data(file, record); });
}

auto view_of(store::Database& database) {
    std::vector<
        std::tuple<std::string, std::optional<std::string>, std::int64_t, std::size_t, std::string, double, int>>
        view;
    for (const auto& run : store::runs(database)) {
        for (const auto& result : store::results(database, run.number)) {
            view.emplace_back(run.info.identity, run.bad, run.revision, run.measurements, result.key->benchmark,
                              result.point.value, result.point.trials);
        }
    }
    return view;
}

store::StoredSignal some_signal() {
    return {{.kind = Kind::drift,
             .certain = true,
             .start_run = RefIndex(0),
             .onset_run = RefIndex(1),
             .end_run = RefIndex(2),
             .episodes = {{.key = key(0),
                           .kind = Kind::drift,
                           .start_run = RefIndex(0),
                           .onset_run = RefIndex(1),
                           .end_run = RefIndex(2),
                           .base_run = RefIndex(0),
                           .move = {0, 3, {}, {}, true},
                           .now = 0.5,
                           .probability = 0.97,
                           .back_run = RefIndex(2)},
                          {.key = key(1),
                           .start_run = RefIndex(0),
                           .onset_run = RefIndex(2),
                           .end_run = RefIndex(2),
                           .base_run = RefIndex(1),
                           .move = {1, 0.1 + 0.2, -0.7, {{-0.8, -0.6}}},
                           .noise = 0.01,
                           .error = 0.02,
                           .is_slight = true,
                           .grounds = {.results = 5,
                                       .results_back = 1,
                                       .visits = 2,
                                       .longest_visit = 3,
                                       .ends = ShortLevel{.before = 0.4, .results = 4},
                                       .clock = {{1980, 1410}},
                                       .follows_host = true,
                                       .has_new_version = true,
                                       .suite_size = 40,
                                       .is_pool = true}}},
             .id = "abc",
             .former_ids = {"old"},
             .recorded_cause = Cause::environment,
             .events = {{Stage::confirmed, RefIndex(2), RunNumber::none, 5.0, "c"}},
             .seen_run = RefIndex(2),
             .start = {.commit = "a", .sources = {{"triton", {"o/triton", "t"}}}, .environment = {{"cpu", "x"}}},
             .end = {.commit = "c"},
             .is_due = true},
            {{"a"}, {"b"}, {"c"}},
            "main"};
}

} // namespace

TEST_CASE("the tables follow from the set of records, whatever their order and whichever were replaced") {
    std::mt19937 random(1);
    Stored author;
    std::vector<std::pair<std::string, Labels>> ever;
    author.database.write([&] {
        for (int change = 0; change < 80; ++change) {
            const auto run = "gh" + std::to_string(random() % 6);
            const auto sort = random() % 8;
            if (sort < 5) {
                author.add(run, {{key(random() % 2), static_cast<double>(random() % 3)}, {key(2), 1}});
            } else if (sort == 5) {
                store::remove_run(author.database, run, store::Removal::wrong);
            } else if (sort == 6) {
                store::mark_run(author.database, run,
                                random() % 2 == 0 ? std::optional<std::string>("fan") : std::nullopt);
            } else {
                store::rename_benchmark(author.database, key(random() % 3)->benchmark, key(random() % 4)->benchmark);
            }
            std::ranges::copy(log_of(author.database), std::back_inserter(ever));
        }
    });
    std::ranges::sort(ever);
    ever.erase(std::unique(ever.begin(), ever.end()), ever.end());
    REQUIRE(view_of(author.database).size() > 6);
    REQUIRE(ever.size() > store::digests(author.database).size());
    for (int order = 0; order < 4; ++order) {
        Stored copy;
        std::ranges::shuffle(ever, random);
        copy.database.write(
            [&] { std::ranges::for_each(ever, [&](const auto& one) { take(copy.database, one.first, one.second); }); });
        CHECK(store::digests(copy.database) == store::digests(author.database));
        CHECK(view_of(copy.database) == view_of(author.database));
    }
}

TEST_CASE_FIXTURE(Stored, "a record names the one that it replaces, and is later whatever the clock says") {
    database.write([&] {
        constexpr Stamp far_future = 9'000'000'000'000'000;
        store::mark_run(database, "gh1", "a wrong clock", far_future);
        const auto first = store::record_of(database, store::kind::mark, "gh1");
        store::mark_run(database, "gh1", std::nullopt);
        const auto second = store::record_of(database, store::kind::mark, "gh1");
        CHECK((second->replaces == first->digest && second->stamp > far_future && second->body.empty()));
    });
}

TEST_CASE_FIXTURE(Stored, "files that do not have their digest are refused") {
    database.write([&] { add("gh1", {{key(0), 1.5}}); });
    for (const char* name : {"head-and-body.jsonl.0", "results.0", "series.0"}) {
        auto [digest, files] = log_of(database).at(0);
        files.at(name)[name[0] == 's' ? 3 : 9] ^= 1;
        Stored copy;
        const auto record = std::pair(digest, files);
        CHECK_THROWS_AS(copy.database.write([&] { take(copy.database, record.first, record.second); }), Error);
    }
}

TEST_CASE_FIXTURE(Stored, "a signal comes back whole, under today's names") {
    database.write([&] {
        store::save_signal(database, some_signal());
        CHECK(store::signals(database).at(0).signal == some_signal().signal);
        store::rename_benchmark(database, key(0)->benchmark, "renamed");
        CHECK(store::signals(database).at(0).signal.episodes[0].key->benchmark == "renamed");
    });
}

TEST_CASE_FIXTURE(Stored, "merges that contradict each other leave one id") {
    database.write([&] {
        store::merge_signal(database, {.id = "b"}, "a");
        store::merge_signal(database, {.id = "a"}, "b");
        store::merge_signal(database, {.id = "c"}, "b");
        CHECK(store::merged_ids(database) == Labels{{"b", "a"}, {"c", "a"}});
    });
}

TEST_CASE_FIXTURE(Stored, "a later suspicion replaces no confirmed signal, and its merging lapses") {
    database.write([&] {
        auto suspected = some_signal();
        suspected.signal.events[0].stage = Stage::suspected;
        store::save_signal(database, some_signal());
        store::save_signal(database, suspected);
        store::merge_signal(database, suspected.signal, "other");
        store::drop_suspicion(database, "abc", "main");
        CHECK(std::ranges::count(store::signals(database), some_signal().signal, &store::StoredSignal::signal) == 1);
        CHECK(store::merged_ids(database).empty());
    });
}

TEST_CASE_FIXTURE(Stored, "a write that fails leaves nothing") {
    database.write([&] { add("gh1", {{key(0), 1.5}}); });
    const auto before = view_of(database);
    CHECK_THROWS(database.write([&] {
        add("gh2", {{key(1), 1.5}});
        store::remove_run(database, "gh1", store::Removal::wrong);
        throw outside_error("the disk is full");
    }));
    CHECK(view_of(database) == before);
    database.write([&] { add("gh2", {{key(1), 1.5}}); });
    store::Database again(file, store::Access::read);
    CHECK(view_of(again) == view_of(database));
    CHECK_THROWS(again.write([&] { store::mute(again, {"*", 1}); }));
}
