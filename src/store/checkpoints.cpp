#include "store/checkpoints.h"

#include "store/log.h"
#include "store/names.h"
#include "store/sql.h"

#include <istream>
#include <ostream>

namespace regress::store {
namespace {

// Each branch, shard and set of filters has a checkpoint. Those of this many are kept, newest first.
constexpr std::int64_t most_checkpoints = 64;

// A fleet's state is a hundred megabytes, and goes to the file in pieces so that it is not in memory twice.
constexpr std::size_t piece_bytes = 4 * limits::mebibyte;

class PieceWriter : public std::streambuf {
public:
    PieceWriter(Database& database, std::string scope) : database_(database), scope_(std::move(scope)) {}

    int sync() override {
        auto insert = query(database_, "INSERT INTO states VALUES (?, ?, ?, ?)", scope_, pieces_++, digest_of(piece_));
        bind_bytes(insert, 4, piece_);
        insert.exec();
        piece_.clear();
        return 0;
    }

    std::streamsize xsputn(const char* bytes, std::streamsize count) override {
        if (piece_.size() >= piece_bytes) {
            sync();
        }
        piece_ += std::string_view(bytes, static_cast<std::size_t>(count));
        return count;
    }

private:
    Database& database_;
    std::string scope_;
    std::string piece_;
    int pieces_ = 0;
};

class PieceReader : public std::streambuf {
public:
    PieceReader(Database& database, const std::string& scope)
        : rows_(query(database, "SELECT checksum, bytes FROM states WHERE scope = ? ORDER BY piece", scope)) {}

    int_type underflow() override {
        piece_ = rows_.executeStep() ? bytes_of(rows_.getColumn(1)) : "";
        if (piece_.empty() || rows_.getColumn(0).getString() != digest_of(piece_)) {
            return traits_type::eof();
        }
        setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
        return traits_type::to_int_type(piece_[0]);
    }

private:
    SQLite::Statement rows_;
    std::string piece_;
};

} // namespace

std::optional<Checkpoint> checkpoint(Database& database, const std::string& scope) {
    auto rows = query(database, "SELECT method, runs FROM checkpoints WHERE scope = ?", scope);
    if (!rows.executeStep()) {
        return std::nullopt;
    }
    const auto bytes = bytes_of(rows.getColumn(1));
    Checkpoint found{rows.getColumn(0).getString(), std::vector<RunVersion>(bytes.size() / sizeof(RunVersion))};
    std::copy_n(bytes.data(), found.runs.size() * sizeof(RunVersion), reinterpret_cast<char*>(found.runs.data()));
    return found;
}

void save_state(Database& database, const std::string& scope, const Checkpoint& checkpoint, const StateWriter& save) {
    auto insert = query(database, "REPLACE INTO checkpoints VALUES (NULL, ?, ?, ?)", scope, checkpoint.method);
    bind_bytes(insert, 3,
               {reinterpret_cast<const char*>(checkpoint.runs.data()), checkpoint.runs.size() * sizeof(RunVersion)});
    insert.exec();
    query(database,
          "DELETE FROM checkpoints WHERE number NOT IN (SELECT number FROM checkpoints ORDER BY number DESC LIMIT ?)",
          most_checkpoints)
        .exec();
    query(database, "DELETE FROM states WHERE scope = ? OR scope NOT IN (SELECT scope FROM checkpoints)", scope).exec();
    PieceWriter pieces(database, scope);
    std::ostream stream(&pieces);
    save(stream, [&](Key key) { return database.names().id_of(database, key); });
    pieces.sync();
}

bool load_state(Database& database, const std::string& scope, const StateReader& load) {
    PieceReader pieces(database, scope);
    std::istream stream(&pieces);
    return load(stream, [&](SeriesId id) { return database.names().key_of(id); });
}

} // namespace regress::store
