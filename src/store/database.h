#pragma once

#include "support/files.h"

#include <functional>
#include <memory>

namespace SQLite {
class Database;
}

namespace regress::store {

class Names;

enum class Access { read, write, create };

/// The history's SQLite file, which many jobs may write at once. It holds a log of records, and the other headers of
/// this folder read and write those. Their functions are called within `read` or `write`.
class Database {
public:
    static constexpr int version = 5;

    /// Brings what an older format holds up to date, given its version.
    using Migration = std::function<void(Database&, int)>;

    /// Refuses, and leaves untouched, a file of a newer format or of another program. An older format is migrated by
    /// the first transaction, or for `Access::read` in a temporary copy.
    Database(const fs::path& file, Access access, Migration migration = {});
    Database(Database&&) noexcept;
    ~Database();

    /// `work` sees one state of the history. Within another transaction, each of these is part of it.
    void read(const std::function<void()>& work);

    /// All of `work` happens and is synced, or none of it.
    void write(const std::function<void()>& work);

    [[nodiscard]] static bool is_writable(const fs::path& file);

    /// For this folder's own use.
    [[nodiscard]] SQLite::Database& sql() { return *sql_; }
    [[nodiscard]] Names& names();

private:
    void transact(Access access, const std::function<void()>& work);
    [[nodiscard]] bool is_current();
    void make_current();

    fs::path file_;
    Migration migration_;
    std::unique_ptr<SQLite::Database> sql_;
    std::unique_ptr<Names> names_;
    bool must_migrate_ = false;
    bool is_in_transaction_ = false;
    bool has_read_names_ = false; ///< in this transaction
};

} // namespace regress::store
