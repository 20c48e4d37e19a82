#include "app/migration/migration.h"

#include "app/adding.h"
#include "app/migration/first_signals.h"
#include "app/migration/old_figures.h"
#include "store/decisions.h"

#include <nlohmann/json.hpp>

namespace regress::app {
namespace {

// A note on no signal.
constexpr const char* first_release_note = "began with the first release";

std::vector<Key> former_keys(Key fresh) {
    const auto& key = *fresh;
    std::vector<SeriesKey> former;
    const auto scope = scope_of(key);
    const auto another = [&]() -> SeriesKey& { return former.emplace_back(without_scope(key)); };
    for (const auto& [name, value] : scope) {
        if (name == "module") {
            another().benchmark.insert(0, value + "::");
        } else if (name == "cpus") {
            another().benchmark += "-" + value;
        } else if (name == "section" && scope.contains("test_case")) {
            another().dimensions["test_case"] = scope.at("test_case") + " / " + value;
        } else if (name == "test_case" || name == "job" || name == "suite") {
            another().dimensions[name] = value;
        }
    }
    std::vector<Key> keys(former.size());
    std::ranges::transform(former, keys.begin(), intern);
    return keys;
}

void finish(store::Database& database, const store::FirstRelease& old, const config::Settings& settings) {
    measure_old_figures(database);
    if (old.last_run != 0) {
        store::note(database, "", first_release_note, "yes", 1);
        find_first_signals(database, old, settings);
    }
}

} // namespace

void migrate_database(store::Database& database, int format, const config::Settings& settings) {
    constexpr int first_with_log = 3;
    if (format < first_with_log) {
        finish(database, store::migrate_tables(database), settings);
        return;
    }
    if (format == first_with_log) {
        store::migrate_points(database);
        measure_old_figures(database);
    }
}

void migrate_ref(store::Database& database, const git::FileRef& ref, const config::Settings& settings) {
    std::vector<store::OldItem> items;
    const auto folders = ref.folders(old_ref_depth);
    const auto reader_of = [&](const std::string& object) {
        return [&ref, object](const std::string& name) { return ref.read(object, name); };
    };
    for (const auto& [path, object] : folders) {
        items.push_back({path, reader_of(object)});
    }
    for (const auto& [path, last] : ref.deleted_folders(old_ref_depth)) {
        if (!folders.contains(path)) {
            items.push_back({path, reader_of(last.object), static_cast<Stamp>(last.time * 1e6)});
        }
    }
    RunAdder adder(database);
    finish(database,
           store::migrate_items(database, items, [&](Run run, Stamp stamp) { adder.add(std::move(run), stamp); }),
           settings);
}

std::function<std::vector<Key>(Key)> former_keys_in(store::Database& database) {
    return store::notes(database, "").contains(first_release_note) ? former_keys : nullptr;
}

} // namespace regress::app
