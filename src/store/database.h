#pragma once

#include "analysis/machine.h"
#include "analysis/nightly.h"
#include "store/blobs.h"
#include "store/sqlite.h"

#include <unordered_map>

namespace regress::store {

struct StoredRun {
    std::int64_t number = 0;
    RunInfo info;
    std::size_t measurements = 0;
    std::optional<std::string> bad; ///< why it is left out of the statistics
};

struct Mute {
    std::string pattern;
    double until = 0;
    std::string reason;
};

enum class IfMissing { create, fail };

/// The history: one SQLite file that many jobs may write at once. Each change is one synced transaction.
class Database {
public:
    static constexpr int version = 1;

    /// Refuses, and leaves untouched, a file of a newer version or of another program.
    Database(const fs::path& file, IfMissing if_missing);

    struct Added {
        std::int64_t number = 0;
        bool changed = false;
    };

    /// A run that is known by its id and commit, or by its commit and time, gains whatever trials are new.
    std::vector<Added> add(std::vector<Run> runs);

    /// In the order that the same runs would have in folders.
    [[nodiscard]] std::vector<StoredRun> runs() const;
    [[nodiscard]] Run load(const StoredRun& run);
    [[nodiscard]] History history(std::span<const StoredRun> runs, const analysis::Shard& shard = {});

    void remove(std::span<const StoredRun> runs);
    void mark(const StoredRun& run, const std::optional<std::string>& bad);

    /// Gives every series of a benchmark another name, joining any that has it already. Returns their number.
    std::size_t rename(const std::string& from, const std::string& to);

    /// Empty fields keep what an earlier decision said.
    void decide(const Decision& decision);
    void forget(const std::string& signal);
    void mute(const Mute& mute);
    [[nodiscard]] std::vector<Mute> mutes() const;

    /// The decisions, and the mutes that hold at `time`.
    [[nodiscard]] analysis::Triage triage(double time) const;

private:
    void read_series();
    [[nodiscard]] SeriesId id_of(Key key);
    [[nodiscard]] Key key_of(SeriesId id) const;
    [[nodiscard]] std::vector<Measurement> measurements_of(std::int64_t number) const;
    [[nodiscard]] Added add_one(Run run);

    Connection db_;
    std::vector<Key> keys_; ///< by id; after a rename, several ids may share a key
    std::unordered_map<Key, SeriesId> ids_;
};

} // namespace regress::store
