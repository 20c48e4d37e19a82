#include "store/run_view.h"

#include "model/condense.h"
#include "store/json.h"
#include "store/log.h"
#include "store/names.h"
#include "store/sql.h"

#include <xxhash.h>

namespace regress::store {
namespace {

/// A run of one part is counted without reading it, and so is not counted again after a rename.
std::int64_t count_series(Database& database, RunNumber number, std::size_t parts) {
    return parts == 1 ? integer(database, "SELECT length(points) / ? FROM parts WHERE run = ?", point_bytes, number)
                      : std::ssize(results(database, number));
}

} // namespace

std::string results_subject(const std::string& identity, std::span<const Measurement> measurements, Origin origin) {
    std::array<std::uint64_t, 2> sum{};
    std::vector<double> figures;
    for (const auto& measurement : measurements) {
        const auto& key = *measurement.key;
        figures = trial_centres(measurement);
        std::ranges::sort(figures);
        figures.insert(figures.end(),
                       {measurement.value, static_cast<double>(measurement.status), static_cast<double>(key.better)});
        auto bytes = origin == Origin::added ? regress::identity(key) : "";
        bytes.append(reinterpret_cast<const char*>(figures.data()), figures.size() * sizeof(double));
        const auto hash = XXH3_128bits(bytes.data(), bytes.size());
        sum = {sum[0] + hash.low64, sum[1] + hash.high64};
    }
    return subject_of(identity, digest_of({reinterpret_cast<const char*>(sum.data()), sizeof sum}));
}

bool is_data_of(const Record& record, std::span<const Measurement> data) {
    const auto identity = parts_of(record.subject)[0];
    return record.subject == results_subject(identity, data, Origin::added) ||
           record.subject == results_subject(identity, data, Origin::migrated);
}

bool has_same_data(const Record& one, const Record& other) {
    return has_data(one) && has_data(other) &&
           json::parse(one.body).at("renames") == json::parse(other.body).at("renames");
}

Record removal_of(const std::string& subject, Removal removal, Stamp stamp) {
    return {kind::results, subject, dump({{"removed", removal == Removal::wrong ? "wrong" : "pruned"}}), stamp};
}

bool has_data(const Record& record) {
    return record.kind == kind::results && json::parse(record.body).contains("run");
}

std::vector<Measurement> data_of(Database& database, const Record& record) {
    auto rows = query(database, "SELECT details FROM parts WHERE subject = ?", record.subject);
    const auto& names = database.names();
    return decode_details(rows.executeStep() ? bytes_of(rows.getColumn(0)) : "",
                          [&](SeriesId id) { return names.key_of(id); });
}

void update_part(Database& database, const Record& record, std::span<const Measurement> data) {
    const auto identity = parts_of(record.subject)[0];
    if (!has_data(record)) {
        query(database, "DELETE FROM parts WHERE subject = ?", record.subject).exec();
    } else if (!data.empty()) {
        if (number_of(database, identity) == RunNumber::none) {
            query(database, "INSERT INTO runs (identity) VALUES (?)", identity).exec();
        }
        const auto id_of = [&, &names = database.names()](Key key) { return names.id_of(database, key); };
        const auto points = encode_points(data, id_of);
        const auto details = encode_details(data, id_of);
        auto insert =
            query(database, "REPLACE INTO parts VALUES (?, ?, ?, ?)", number_of(database, identity), record.subject);
        bind_bytes(insert, 3, points);
        bind_bytes(insert, 4, details);
        insert.exec();
    }
    update_run(database, identity);
}

void update_run(Database& database, const std::string& identity) {
    auto parts = records_of(database, kind::results, identity);
    std::erase_if(parts, [](const Record& record) { return !has_data(record); });
    if (parts.empty()) {
        query(database, "DELETE FROM runs WHERE identity = ?", identity).exec();
        return;
    }
    std::uint64_t revision = 0;
    for (const auto& part : parts) {
        revision += XXH3_64bits(part.subject.data(), part.subject.size());
    }
    const auto run = json::parse(parts[0].body).at("run");
    const auto info = run_from(run);
    auto update =
        query(database,
              "UPDATE runs SET added = ?2, revision = ?3, measurements = ?4, source = ?5, format = ?6, id = ?7, "
              "commit_id = ?8, branch = ?9, version = ?10, repositories = ?11, environment = ?12, time = ?13, "
              "bad = ?14 WHERE identity = ?1",
              identity, parts[0].stamp, static_cast<std::int64_t>(revision),
              count_series(database, number_of(database, identity), parts.size()), info.source, info.format, info.id,
              info.commit, info.branch, info.version, dump(run.at("repositories")), dump(info.environment));
    if (info.time) {
        update.bind(13, *info.time);
    }
    if (const auto mark = record_of(database, kind::mark, identity); mark && !mark->body.empty()) {
        update.bind(14, json::parse(mark->body).at("bad").get<std::string>());
    }
    update.exec();
}

void update_runs_of_parts(Database& database) {
    std::vector<std::string> identities;
    for (auto rows = query(
             database,
             "SELECT identity FROM runs WHERE number IN (SELECT run FROM parts GROUP BY run HAVING count(*) > 1)");
         rows.executeStep();) {
        identities.push_back(rows.getColumn(0).getString());
    }
    std::ranges::for_each(identities, [&](const std::string& identity) { update_run(database, identity); });
}

} // namespace regress::store
