#include "app/migration/migration.h"

#include "app/adding.h"
#include "app/migration/first_signals.h"
#include "app/migration/old_figures.h"

#include <nlohmann/json.hpp>

namespace regress::app {
namespace {

void finish(store::Database& database, const store::FirstRelease& old, const config::Settings& settings) {
    measure_old_figures(database);
    if (old.last_run != 0) {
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
    finish(
        database,
        store::migrate_items(database, items, [&](Run run, Stamp stamp) { add_run(database, std::move(run), stamp); }),
        settings);
}

} // namespace regress::app
