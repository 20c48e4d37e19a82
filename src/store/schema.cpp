#include "store/database.h"

#include <fmt/core.h>

namespace regress::store {
namespace {

constexpr std::int64_t application_id = 0x52475253; // "RGRS"

// Step i takes format i to i + 1. A new format adds a step, and a stored database to data/fixtures/stored.
constexpr std::array<const char*, Database::version> upgrades{R"(
CREATE TABLE series (id INTEGER PRIMARY KEY, benchmark TEXT NOT NULL, metric TEXT NOT NULL, dimensions TEXT NOT NULL,
                     unit TEXT NOT NULL, higher_is_better INTEGER NOT NULL, better_guessed INTEGER NOT NULL);
CREATE TABLE runs (number INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL UNIQUE, id TEXT NOT NULL,
                   commit_id TEXT NOT NULL, branch TEXT NOT NULL, version TEXT NOT NULL, time REAL, source TEXT NOT NULL,
                   format TEXT NOT NULL, repositories TEXT NOT NULL, environment TEXT NOT NULL, bad TEXT);
CREATE TABLE results (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, points BLOB NOT NULL, details BLOB NOT NULL);
CREATE TABLE decisions (signal TEXT PRIMARY KEY, verdict TEXT NOT NULL, reason TEXT NOT NULL, issue TEXT NOT NULL,
                        culprit TEXT NOT NULL, time REAL NOT NULL, kind TEXT NOT NULL, onset TEXT NOT NULL, benchmark TEXT NOT NULL);
CREATE TABLE mutes (pattern TEXT PRIMARY KEY, until REAL NOT NULL, reason TEXT NOT NULL);
)",
                                                              R"(
ALTER TABLE runs ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN measurements INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN added REAL NOT NULL DEFAULT 0;
UPDATE runs SET added = number, measurements = ifnull((SELECT length(points) / 23 FROM results WHERE run = number), 0);
CREATE TABLE signals (id TEXT NOT NULL UNIQUE, branch TEXT NOT NULL, kind INTEGER NOT NULL, cause INTEGER NOT NULL,
                      gradual INTEGER NOT NULL, suite_wide INTEGER NOT NULL, start_run INTEGER NOT NULL,
                      onset_run INTEGER NOT NULL, end_run INTEGER NOT NULL, seen_run INTEGER NOT NULL, probability REAL NOT NULL,
                      start_info TEXT NOT NULL, end_info TEXT NOT NULL, former_ids TEXT NOT NULL, members BLOB NOT NULL);
CREATE TABLE events (signal TEXT NOT NULL REFERENCES signals (id) ON DELETE CASCADE, place INTEGER NOT NULL, stage INTEGER NOT NULL,
                     run INTEGER NOT NULL, time REAL, commit_id TEXT NOT NULL, PRIMARY KEY (signal, place));
CREATE TABLE facts (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO facts SELECT 'last_unstored', ifnull(max(number), 0) FROM runs;
CREATE TABLE checkpoints (number INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL UNIQUE, method TEXT NOT NULL,
                          saved INTEGER NOT NULL, applied BLOB NOT NULL);
CREATE TABLE states (scope TEXT NOT NULL, piece INTEGER NOT NULL, checksum INTEGER NOT NULL, bytes BLOB NOT NULL,
                     PRIMARY KEY (scope, piece));
CREATE TABLE notes (signal TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, time REAL NOT NULL, PRIMARY KEY (signal, name));
CREATE TABLE renames (time REAL PRIMARY KEY, old TEXT NOT NULL, new TEXT NOT NULL);
CREATE TABLE synced (item TEXT PRIMARY KEY, version TEXT NOT NULL, object TEXT NOT NULL);
)",
                                                              R"(
ALTER TABLE signals ADD COLUMN due INTEGER NOT NULL DEFAULT 0;
ALTER TABLE signals ADD COLUMN courses BLOB NOT NULL DEFAULT x'';
)"};

fs::path checked(const fs::path& file, IfMissing if_missing) {
    if (if_missing == IfMissing::fail && !fs::exists(file)) {
        throw input_error(file.string() + ": there is no such history", "`regress history add --db` makes one.");
    }
    if (fs::is_directory(file)) {
        throw input_error(file.string() + ": is a folder, not a history database",
                          "Pass a folder of results without --db.");
    }
    std::error_code ignored;
    fs::create_directories(fs::absolute(file).parent_path(), ignored);
    return file;
}

} // namespace

Database::Database(const fs::path& file, IfMissing if_missing) : db_(checked(file, if_missing)) {
    // A rollback journal keeps the history one file, which is what caches and artifacts copy.
    db_.script("PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = OFF");
    if (db_.integer("SELECT count(*) FROM sqlite_master") == 0 && db_.integer("PRAGMA user_version") == 0) {
        write([] {});
    }
    if (db_.integer("PRAGMA application_id") != application_id) {
        throw input_error(file.string() + ": is a database, but not a regress history");
    }
    if (const auto found = db_.integer("PRAGMA user_version"); found > version) {
        throw input_error(
            fmt::format("{}: has the newer format {}; this release reads up to {}", file.string(), found, version),
            "Upgrade regress. The file was not changed.");
    }
}

bool Database::is_current() const {
    return db_.integer("PRAGMA user_version") == version;
}

bool Database::has_signals() const {
    return db_.integer("PRAGMA user_version") >= 2;
}

bool Database::is_writable() const {
    return db_.is_writable();
}

void Database::write(const std::function<void()>& work) {
    db_.transaction("BEGIN IMMEDIATE", [&] {
        for (auto found = db_.integer("PRAGMA user_version"); found < version; ++found) {
            db_.script(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}",
                                   upgrades.at(static_cast<std::size_t>(found)), application_id, found + 1)
                           .c_str());
        }
        work();
    });
}

void Database::read(const std::function<void()>& work) {
    db_.transaction("BEGIN", work);
}

} // namespace regress::store
