#include "store/database.h"

#include "store/names.h"
#include "store/sql.h"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sqlite3.h>
#include <unistd.h>

namespace regress::store {
namespace {

constexpr std::int64_t application_id = 0x52475253; // "RGRS"

// Long enough for the jobs of a large matrix to take turns.
constexpr int busy_milliseconds = 10 * 60 * 1000;

// `records` is the log, and `parts` and `series` hold the data of its results. `runs` is a view, and the rest a cache.
constexpr const char* schema = R"(
CREATE TABLE records (digest TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, subject TEXT NOT NULL, stamp INTEGER NOT NULL,
                      replaces TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (kind, subject));
CREATE INDEX records_by_stamp ON records (stamp);
CREATE TABLE series (id INTEGER PRIMARY KEY, benchmark TEXT NOT NULL, metric TEXT NOT NULL, dimensions TEXT NOT NULL,
                     unit TEXT NOT NULL, higher_is_better INTEGER NOT NULL, better_guessed INTEGER NOT NULL,
                     meaning TEXT NOT NULL DEFAULT '');
CREATE TABLE parts (run INTEGER NOT NULL, subject TEXT NOT NULL UNIQUE, points BLOB NOT NULL, details BLOB NOT NULL);
CREATE INDEX parts_by_run ON parts (run, subject);
CREATE TABLE runs (number INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL UNIQUE, added INTEGER, revision INTEGER,
                   measurements INTEGER, bad TEXT, source TEXT, format TEXT, id TEXT, commit_id TEXT, branch TEXT,
                   version TEXT, time REAL, repositories TEXT, environment TEXT);
CREATE TABLE checkpoints (number INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL UNIQUE, method TEXT NOT NULL,
                          runs BLOB NOT NULL);
CREATE TABLE states (scope TEXT NOT NULL, piece INTEGER NOT NULL, checksum TEXT NOT NULL, bytes BLOB NOT NULL,
                     PRIMARY KEY (scope, piece));
)";

Error explained(const fs::path& file, const SQLite::Exception& failure) {
    const int code = failure.getErrorCode();
    const bool is_unwritable = code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_FULL;
    const auto message = file.string() + (is_unwritable ? ": cannot be written: " : ": ") + failure.what();
    return code == SQLITE_NOTADB || code == SQLITE_CORRUPT
               ? input_error(message, "--db takes a file that `regress history add` made.")
               : outside_error(message, "The history is as it was before this command.");
}

std::unique_ptr<SQLite::Database> connect(const fs::path& file, Access access) {
    if (access != Access::create && !fs::exists(file)) {
        throw input_error(file.string() + ": there is no such history", "`regress history add --db` makes one.");
    }
    if (fs::is_directory(file)) {
        throw input_error(file.string() + ": is a folder, not a history database",
                          "Pass a folder of results without --db.");
    }
    std::error_code ignored;
    fs::create_directories(fs::absolute(file).parent_path(), ignored);
    // What a killed writer left half done must be rolled back before anyone can read.
    const bool only_reads = access == Access::read && !fs::exists(fs::canonical(file).string() + "-journal");
    auto sql = std::make_unique<SQLite::Database>(
        fs::absolute(file).string(), only_reads ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
        busy_milliseconds);
    // A rollback journal keeps the history one file, which is what caches and artifacts copy.
    sql->exec("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = OFF");
    return sql;
}

std::vector<std::string> tables_in(Database& database) {
    std::vector<std::string> tables;
    for (auto rows =
             query(database, "SELECT name FROM sqlite_master WHERE type = 'table' AND name IN ('series', 'runs', "
                             "'results', 'decisions', 'mutes', 'signals', 'events', 'facts', 'checkpoints', "
                             "'states', 'notes', 'renames', 'synced')");
         rows.executeStep();) {
        tables.push_back(rows.getColumn(0).getString());
    }
    return tables;
}

} // namespace

Database::Database(const fs::path& file, Access access, Migration migration)
    : file_(file), migration_(std::move(migration)) {
    try {
        sql_ = connect(file, access);
        read([&] { must_migrate_ = !is_current(); });
        if (access == Access::read && must_migrate_) {
            auto copy = std::make_unique<SQLite::Database>("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
            transact(Access::read, [&] {
                static_cast<void>(is_current()); // takes the lock, for which a backup would not wait
                SQLite::Backup(*copy, *sql_).executeStep();
            });
            sql_ = std::move(copy);
            write([] {});
        }
        sql_->exec(access == Access::read ? "PRAGMA query_only = ON" : "");
    } catch (const SQLite::Exception& failure) {
        throw explained(file_, failure);
    }
}

Database::Database(Database&&) noexcept = default;
Database::~Database() = default;

bool Database::is_writable(const fs::path& file) {
    // The journal is written beside the file.
    return ::access(file.c_str(), W_OK) == 0 && ::access(fs::absolute(file).parent_path().c_str(), W_OK) == 0;
}

bool Database::is_current() {
    const auto found = integer(*this, "PRAGMA user_version");
    const bool is_blank = found == 0 && integer(*this, "SELECT count(*) FROM sqlite_master") == 0;
    if (!is_blank && integer(*this, "PRAGMA application_id") != application_id) {
        throw input_error(file_.string() + ": is a database, but not a regress history");
    }
    if (found > version) {
        throw input_error(
            fmt::format("{}: has the newer format {}; this release reads up to {}", file_.string(), found, version),
            "Upgrade regress. The file was not changed.");
    }
    return found == version;
}

void Database::make_current() {
    const auto found = static_cast<int>(integer(*this, "PRAGMA user_version"));
    if (sql_->tableExists("records")) {
        sql_->exec("ALTER TABLE series ADD COLUMN meaning TEXT NOT NULL DEFAULT ''");
        sql_->exec(fmt::format("PRAGMA user_version = {}", version));
        migration_(*this, found);
        return;
    }
    const auto old_tables = tables_in(*this);
    for (const auto& table : old_tables) {
        sql_->exec(fmt::format("ALTER TABLE {0} RENAME TO old_{0}", table));
    }
    sql_->exec(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", schema, application_id, version));
    if (!old_tables.empty()) {
        migration_(*this, found);
    }
    for (const auto& table : old_tables) {
        sql_->exec("DROP TABLE old_" + table);
    }
}

void Database::transact(Access access, const std::function<void()>& work) {
    if (is_in_transaction_) {
        work();
        return;
    }
    try {
        is_in_transaction_ = true;
        has_read_names_ = false;
        try {
            SQLite::Transaction transaction(*sql_, access == Access::read ? SQLite::TransactionBehavior::DEFERRED
                                                                          : SQLite::TransactionBehavior::IMMEDIATE);
            if (access != Access::read && !is_current()) {
                make_current();
            }
            work();
            transaction.commit();
            must_migrate_ &= access == Access::read;
        } catch (...) {
            is_in_transaction_ = false;
            names_.reset(); // they may have been rolled back
            throw;
        }
        is_in_transaction_ = false;
    } catch (const SQLite::Exception& failure) {
        throw explained(file_, failure);
    } catch (const nlohmann::json::exception&) {
        throw input_error(file_.string() + ": holds a damaged record");
    }
}

void Database::read(const std::function<void()>& work) {
    transact(must_migrate_ ? Access::write : Access::read, work);
}

void Database::write(const std::function<void()>& work) {
    transact(Access::write, work);
}

Names& Database::names() {
    if (!names_) {
        names_ = std::make_unique<Names>();
        has_read_names_ = false;
    }
    if (!std::exchange(has_read_names_, true)) {
        names_->read(*this);
    }
    return *names_;
}

} // namespace regress::store
