#include "model/runs.h"
#include "store/blobs.h"
#include "store/old_formats/rows.h"
#include "store/sql.h"

namespace regress::store {
namespace {

/// Without the blobs.
template <typename... Values>
std::vector<json> rows_of(Database& database, const std::string& table, const std::string& rest = "ORDER BY rowid",
                          const Values&... values) {
    std::vector<json> all;
    if (!database.sql().tableExists("old_" + table)) {
        return all;
    }
    for (auto rows = query(database, ("SELECT rowid AS rowid, * FROM old_" + table + " " + rest).c_str(), values...);
         rows.executeStep();) {
        auto& row = all.emplace_back();
        for (int place = 0; place < rows.getColumnCount(); ++place) {
            const auto cell = rows.getColumn(place);
            row[cell.getName()] = cell.isInteger() ? json(cell.getInt64())
                                  : cell.isFloat() ? json(cell.getDouble())
                                  : cell.isText()  ? json(cell.getString())
                                                   : json();
        }
    }
    return all;
}

class OldTables {
public:
    explicit OldTables(Database& database) : database_(database), rows_(database) {
        for (const auto& row : rows_of(database, "series")) {
            keys_[row.at("id")] =
                intern({row.at("benchmark"), row.at("metric"), labels_from(row.at("dimensions").get<std::string>()),
                        row.at("unit"), row.at("higher_is_better") == 0 ? Better::lower : Better::higher,
                        row.at("better_guessed") != 0});
        }
    }

    FirstRelease migrate() {
        take_all("renames");
        std::ranges::for_each(rows_of(database_, "runs"), [&](const json& row) { take_run(row); });
        std::ranges::for_each(rows_of(database_, "signals"), [&](const json& row) { take_signal(row); });
        for (const auto* table : {"decisions", "notes", "mutes"}) {
            take_all(table);
        }
        const auto facts = database_.sql().tableExists("old_facts")
                               ? rows_of(database_, "facts")
                               : std::vector<json>{{{"name", "last_unstored"}, {"value", INT64_MAX}}};
        for (auto row : facts) {
            row["value"] = identity_near(row.at("value"), Side::before);
            rows_.take("facts", row);
        }
        return rows_.first_release();
    }

private:
    enum class Side { before, after };

    void take_all(const char* table) {
        for (const auto& row : rows_of(database_, table)) {
            rows_.take(table, row);
        }
    }

    [[nodiscard]] std::function<Key(SeriesId)> key_of() const {
        return [this](SeriesId id) { return keys_.contains(id) ? keys_.at(id) : throw damaged_run(); };
    }

    /// A neighbour stands for a run that is gone.
    [[nodiscard]] json identity_near(std::int64_t number, Side side) const {
        const auto next = identities_.upper_bound(number);
        if (next == identities_.begin()) {
            return nullptr;
        }
        return (side == Side::before || next == identities_.end() || identities_.contains(number) ? std::prev(next)
                                                                                                  : next)
            ->second;
    }

    void take_run(json row) {
        const std::int64_t number = row.at("number");
        row.emplace("added", number);
        identities_[number] = row.at("identity");
        Run run{rows_.take_run(row)};
        if (auto blob = query(database_, "SELECT details FROM old_results WHERE run = ?", number); blob.executeStep()) {
            run.measurements = decode_details(bytes_of(blob.getColumn(0)), key_of());
        }
        merge_repeats(run.measurements);
        // Its pages are used again at once, so that the file does not double.
        query(database_, "DELETE FROM old_results WHERE run = ?", number).exec();
        if (run.measurements.empty()) {
            return;
        }
        query(database_, "INSERT OR IGNORE INTO runs (number, identity) VALUES (?, ?)", number, run.info.identity)
            .exec();
        add_results(database_, run, OldRows::stamp_of(row.at("added")));
        if (!row.at("bad").is_null()) {
            rows_.take("marks", {{"run", row.at("identity")}, {"bad", row.at("bad")}});
        }
    }

    void take_signal(json row) {
        const std::string id = row.at("id");
        row["start_run"] = identity_near(row.at("start_run"), Side::before);
        for (const auto* column : {"onset_run", "end_run", "seen_run"}) {
            row[column] = identity_near(row.at(column), Side::after);
        }
        for (auto& event : row["events"] = rows_of(database_, "events", "WHERE signal = ? ORDER BY place", id)) {
            event["run"] = identity_near(event.at("run"), Side::after);
        }
        auto blob = query(database_, "SELECT members FROM old_signals WHERE id = ?", id);
        blob.executeStep();
        rows_.take_signal(row, bytes_of(blob.getColumn(0)), key_of());
    }

    Database& database_;
    OldRows rows_;
    std::map<SeriesId, Key> keys_;
    std::map<std::int64_t, std::string> identities_;
};

} // namespace

FirstRelease migrate_tables(Database& database) {
    return OldTables(database).migrate();
}

} // namespace regress::store
