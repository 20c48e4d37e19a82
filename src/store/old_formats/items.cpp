#include "model/runs.h"
#include "store/log.h"
#include "store/old_formats/rows.h"
#include "store/run_view.h"

namespace regress::store {
namespace {

struct Row {
    const OldItem* item = nullptr;
    json value;
};

/// In the order in which they were first stored.
std::vector<Row> rows_of(std::span<const OldItem> items, const std::string& table) {
    std::vector<Row> rows;
    for (const auto& item : items) {
        if (item.path.starts_with(table + "/")) {
            rows.push_back({&item, json::parse(item.file("item.json"))});
        }
    }
    std::ranges::stable_sort(rows, {},
                             [&](const Row& row) { return row.value.value(table == "runs" ? "added" : "time", 0.0); });
    return rows;
}

/// With the renames since it was pushed, as an old database has them.
std::vector<Measurement> results_of(const Row& run, std::span<const Row> renames) {
    auto measurements = read_results(run.item->file);
    for (const auto& rename : renames) {
        if (rename.value.at("time") <= run.value.at("renamed")) {
            continue;
        }
        const std::string from = rename.value.at("old");
        for (auto& measurement : measurements) {
            if (measurement.key->benchmark == from) {
                auto key = *measurement.key;
                key.benchmark = rename.value.at("new");
                measurement.key = intern(std::move(key));
            }
        }
    }
    merge_repeats(measurements);
    return measurements;
}

FirstRelease take_items(Database& database, std::span<const OldItem> items,
                        const std::function<void(Run, Stamp)>& add) {
    OldRows old(database);
    const auto renames = rows_of(items, "renames");
    for (const auto& row : renames) {
        old.take("renames", row.value, row.item->deleted);
    }
    for (const auto& row : rows_of(items, "runs")) {
        const auto added = OldRows::stamp_of(row.value.at("added"));
        if (row.item->deleted == 0) {
            add({old.take_run(row.value), results_of(row, renames)}, added);
        } else {
            // The ref did not say why it went, and its signals stood.
            append(database, removal_of(results_subject(OldRows::identity_of(row.value), results_of(row, renames),
                                                        Origin::migrated),
                                        Removal::pruned, std::max(added + 1, row.item->deleted)));
        }
    }
    for (const auto& row : rows_of(items, "signals")) {
        if (row.item->deleted == 0) {
            old.take_signal(row.value, read_pieces(row.item->file, "members"), read_series(row.item->file));
        }
    }
    for (const auto* table : {"marks", "decisions", "notes", "mutes", "facts"}) {
        for (const auto& row : rows_of(items, table)) {
            old.take(table, row.value, row.item->deleted);
        }
    }
    return old.first_release();
}

} // namespace

FirstRelease migrate_items(Database& database, std::span<const OldItem> items,
                           const std::function<void(Run, Stamp)>& add) {
    try {
        return take_items(database, items, add);
    } catch (const json::exception&) {
        throw damaged_record();
    }
}

} // namespace regress::store
