#include "store/runs.h"

#include "model/condense.h"
#include "model/runs.h"
#include "model/settle.h"
#include "store/json.h"
#include "store/log.h"
#include "store/names.h"
#include "store/run_view.h"
#include "store/sql.h"

namespace regress::store {
namespace {

constexpr const char* on_branch = " on ";

enum class Blob { points, details };

/// Visits a run's parts, oldest first, each with what gives its series their keys.
template <typename Visit>
void for_each_part(Database& database, RunNumber number, Blob blob, Naming naming, const Visit& visit) {
    auto& names = database.names();
    const bool may_be_renamed = naming == Naming::today && names.has_renames();
    auto parts =
        query(database,
              "SELECT parts.rowid, body FROM parts JOIN records ON kind = ? AND records.subject = parts.subject "
              "WHERE run = ? ORDER BY stamp, digest",
              kind::results, number);
    while (parts.executeStep()) {
        const auto rename =
            may_be_renamed
                ? names.renamer(json::parse(bytes_of(parts.getColumn(1))).at("renames").get<Names::Renames>())
                : nullptr;
        auto row = query(database,
                         blob == Blob::points ? "SELECT points FROM parts WHERE rowid = ?"
                                              : "SELECT details FROM parts WHERE rowid = ?",
                         parts.getColumn(0).getInt64());
        row.executeStep();
        visit(bytes_of(row.getColumn(0)),
              [&](SeriesId id) { return rename ? rename(names.key_of(id)) : names.key_of(id); });
    }
}

bool has_repeats(std::span<const Result> results) {
    std::vector<bool> seen; // by serial
    return std::ranges::any_of(results, [&](const Result& result) {
        const auto serial = result.key->serial;
        if (serial >= seen.size()) {
            seen.resize(2 * serial + 1);
        }
        const bool is_repeat = seen[serial];
        seen[serial] = true;
        return is_repeat;
    });
}

std::string benchmark_rename(const std::string& from, const std::string& to) {
    return dump({{"from", from}, {"to", to}});
}

std::vector<Record> renames_of(Database& database, const std::string& from, const std::string& to) {
    auto renames = records_of(database, kind::rename, from);
    std::erase_if(renames, [&](const Record& record) { return record.body != benchmark_rename(from, to); });
    return renames;
}

} // namespace

std::vector<StoredRun> runs(Database& database) {
    std::vector<StoredRun> runs;
    for (auto rows =
             query(database, "SELECT number, source, format, id, commit_id, branch, version, time, repositories, "
                             "environment, identity, measurements, bad, revision, added FROM runs");
         rows.executeStep();) {
        const auto text = [&](int column) { return rows.getColumn(column).getString(); };
        runs.push_back({static_cast<RunNumber>(rows.getColumn(0).getInt64()),
                        {text(1), text(2), text(3), text(4), text(5), text(6),
                         rows.isColumnNull(7) ? std::nullopt : std::optional(rows.getColumn(7).getDouble()),
                         sources_from(text(8)), labels_from(text(9)), text(10)},
                        rows.getColumn(11).getUInt(),
                        rows.isColumnNull(12) ? std::nullopt : std::optional(text(12)),
                        rows.getColumn(13).getInt64(),
                        rows.getColumn(14).getInt64()});
    }
    const auto arrival = [](const StoredRun& run) { return std::tie(run.added, run.info.identity); };
    if (!std::ranges::is_sorted(runs, {}, arrival)) {
        std::ranges::sort(runs, {}, arrival);
    }
    put_in_order(runs);
    return runs;
}

std::string identity_on(const std::string& identity, const std::string& branch) {
    // Read back, it is valid text as in a record.
    return json::parse(dump(branch.empty() ? identity : identity + on_branch + branch));
}

RunNumber number_of(Database& database, const std::string& identity) {
    return static_cast<RunNumber>(integer(database, "SELECT number FROM runs WHERE identity = ?", identity));
}

std::optional<std::string> on_any_branch(Database& database, const std::string& identity) {
    const auto start = identity + on_branch;
    auto rows = query(database, "SELECT identity FROM runs WHERE identity >= ? ORDER BY identity LIMIT 1", start);
    const auto next = rows.executeStep() ? rows.getColumn(0).getString() : "";
    return next.starts_with(start) ? std::optional(next) : std::nullopt;
}

std::vector<Measurement> measurements(Database& database, RunNumber number, Naming naming) {
    std::vector<Measurement> all;
    for_each_part(database, number, Blob::details, naming, [&](std::string_view bytes, const auto& key_of) {
        auto part = decode_details(bytes, key_of);
        // Two clones may each have added some of the same results.
        drop_known(part, all);
        std::ranges::move(part, std::back_inserter(all));
        merge_repeats(all);
    });
    return all;
}

std::vector<Result> results(Database& database, RunNumber number) {
    std::vector<Result> all;
    for_each_part(database, number, Blob::points, Naming::today, [&](std::string_view bytes, const auto& key_of) {
        const auto points = decode_points(bytes);
        all.reserve(all.size() + points.size());
        for (const auto& [id, point] : points) {
            all.push_back({key_of(id), point});
        }
    });
    if (has_repeats(all)) {
        all.clear();
        for (const auto& measurement : measurements(database, number)) {
            all.push_back({measurement.key, condense(measurement, {})});
        }
    }
    return all;
}

History history(Database& database, std::span<const StoredRun> runs, const Shard& shard) {
    History history;
    std::vector<Series> all; // by serial
    std::vector<bool> is_held;
    for (const auto& run : runs) {
        for (auto [key, point] : results(database, run.number)) {
            if (key->serial >= all.size()) {
                all.resize(2 * key->serial + 1);
                is_held.resize(all.size());
            }
            auto& series = all[key->serial];
            point.run = RunIndex(history.runs.size());
            if (std::exchange(series.key, key) == nullptr && shard.holds(*key)) {
                is_held[key->serial] = true;
                series.points.reserve(std::min<std::size_t>(runs.size() - point.run, 512));
            }
            if (is_held[key->serial]) {
                series.points.push_back(point);
            }
        }
        history.runs.push_back(run.info);
    }
    std::erase_if(all, [](const Series& series) { return series.points.empty(); });
    history.series = std::move(all);
    std::ranges::sort(history.series, key_less, &Series::key);
    return settle_identity(std::move(history));
}

std::vector<Key> possible_keys(Database& database) {
    const auto& names = database.names();
    std::vector<Key> keys;
    for (const auto* key : names.recorded_keys()) {
        std::ranges::copy(names.all_names(key), std::back_inserter(keys));
    }
    std::ranges::sort(keys, {}, &SeriesKey::serial);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
}

void add_results(Database& database, const Run& run, Stamp stamp) {
    append(database,
           {kind::results,
            results_subject(run.info.identity, run.measurements, stamp == 0 ? Origin::added : Origin::migrated),
            dump({{"run", json_of(run.info)}, {"renames", database.names().renames()}}), stamp},
           run.measurements);
}

void remove_run(Database& database, const std::string& identity, Removal removal) {
    for (const auto& record : records_of(database, kind::results, identity)) {
        if (has_data(record)) {
            append(database, removal_of(record.subject, removal));
        }
    }
    for (const auto& record : records_of(database, kind::profiles, identity)) {
        append(database, {record.kind, record.subject});
    }
    // Results that are added later are not the bad ones.
    if (record_of(database, kind::mark, identity)) {
        mark_run(database, identity, std::nullopt);
    }
}

bool is_disowned(Database& database, const std::string& identity, Stamp since) {
    return integer(database, "SELECT bad IS NOT NULL FROM runs WHERE identity = ?", identity) != 0 ||
           std::ranges::any_of(records_of(database, kind::results, identity), [&](const Record& record) {
               return record.stamp > since && record.body == removal_of(record.subject, Removal::wrong).body;
           });
}

void mark_run(Database& database, const std::string& identity, const std::optional<std::string>& bad, Stamp stamp) {
    append(database, {kind::mark, identity, bad ? dump({{"bad", *bad}}) : "", stamp});
}

void rename_benchmark(Database& database, const std::string& from, const std::string& to, Stamp stamp) {
    // Two clones that rename a benchmark at once give it the same subject, and so the later name holds.
    const auto turn =
        stamp == 0 ? std::to_string(records_of(database, kind::rename, from).size()) : "at " + std::to_string(stamp);
    append(database, {kind::rename, subject_of(from, turn), benchmark_rename(from, to), stamp});
}

bool was_renamed(Database& database, const std::string& from, const std::string& to) {
    return !renames_of(database, from, to).empty();
}

void undo_rename(Database& database, const std::string& from, const std::string& to) {
    append(database, {kind::rename, renames_of(database, from, to).back().subject});
}

std::string renames_digest(Database& database) {
    return digest_of(dump(database.names().renames()));
}

} // namespace regress::store
