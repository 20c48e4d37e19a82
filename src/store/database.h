#pragma once

#include "store/blobs.h"
#include "store/sqlite.h"
#include "support/packing.h"

#include <set>
#include <unordered_map>

namespace regress::store {

struct StoredRun {
    std::int64_t number = 0;
    RunInfo info;
    std::size_t measurements = 0;
    std::optional<std::string> bad; ///< why it is left out of the statistics
    std::int64_t revision = 0;      ///< how often it has gained results
};

struct RunVersion {
    RunNumber number = 0;
    std::int64_t revision = 0;
    bool operator==(const RunVersion&) const = default;
};

/// How far the detector has come. This and its saved state are a cache, and can be rebuilt from the runs.
struct Checkpoint {
    std::string method;              ///< stands for the release's statistics and the settings
    std::size_t saved = 0;           ///< how many of `applied` the saved state has seen
    std::vector<RunVersion> applied; ///< the runs that the signals know of, in order
};

/// The names of the notes that hold the address of a signal's issue, and its bisection's JSON.
constexpr const char* issue_note = "issue";
constexpr const char* bisection_note = "bisection";

enum class IfMissing { create, fail };

/// The history: one SQLite file that many jobs may write at once. Each change is one synced transaction.
class Database {
public:
    static constexpr int version = 3;

    /// Refuses, and leaves untouched, a file of a newer version or of another program.
    Database(const fs::path& file, IfMissing if_missing);

    /// Makes `work` one transaction. An older format is read as it is, and is upgraded by the first write.
    void write(const std::function<void()>& work);
    void read(const std::function<void()>& work);
    [[nodiscard]] bool is_current() const;
    [[nodiscard]] bool is_writable() const;

    struct Added {
        std::int64_t number = 0;
        bool changed = false;
    };

    /// A run that is known by its id and commit, or by its commit and time, gains whatever trials are new.
    std::vector<Added> add(std::vector<Run> runs);

    /// In the order that the same runs would have in folders.
    [[nodiscard]] std::vector<StoredRun> runs() const;
    [[nodiscard]] Run load(const StoredRun& run);
    [[nodiscard]] History history(std::span<const StoredRun> runs, const Shard& shard = {});
    [[nodiscard]] std::vector<Result> results(RunNumber number);
    [[nodiscard]] std::span<const Key> keys(); ///< of every series that it has held

    void remove(std::span<const StoredRun> runs);
    void mark(const StoredRun& run, const std::optional<std::string>& bad);

    /// Gives every series of a benchmark another name, joining any that has it already. Returns their number.
    std::size_t rename(const std::string& from, const std::string& to);

    /// Empty fields keep what an earlier decision said.
    void decide(const Decision& decision);
    void forget(const std::string& signal);
    void mute(const Mute& mute);
    [[nodiscard]] std::vector<Decision> decisions() const;
    [[nodiscard]] std::vector<Mute> mutes(double time) const; ///< those that hold then

    /// What else is known of a signal, by name: its issue, or its bisection's result.
    [[nodiscard]] Labels notes(const std::string& signal) const;
    void note(const std::string& signal, const std::string& name, const std::string& value);

    /// Keeps a bisection's JSON, and links its culprit if it found one.
    void record_bisection(const std::string& signal, const std::string& culprit, const std::string& result);

    /// A branch's signals, without their decisions. `save_signals` deletes those that it is not given.
    [[nodiscard]] std::vector<Signal> signals(const std::string& branch, const Timeline& timeline);
    void save_signals(const std::string& branch, std::span<const Signal> signals, const Timeline& timeline);
    [[nodiscard]] std::set<std::string> other_signal_ids(const std::string& branch) const;

    /// The last run that was stored while the format had no signals.
    [[nodiscard]] RunNumber last_unstored() const;

    /// The newest run of a branch that `nightly` has been asked about; 0 for none.
    [[nodiscard]] RunNumber newest_judged(const std::string& branch) const;
    void set_newest_judged(const std::string& branch, RunNumber number);

    using StateWriter = std::function<void(Packer&, const std::function<SeriesId(Key)>&)>;
    using StateReader = std::function<void(Unpacker&, const std::function<Key(SeriesId)>&)>;
    [[nodiscard]] std::optional<Checkpoint> checkpoint(const std::string& scope) const;
    void save_checkpoint(const std::string& scope, const Checkpoint& checkpoint);
    void save_state(const std::string& scope, const StateWriter& save);
    [[nodiscard]] bool load_state(const std::string& scope, const StateReader& load); ///< false if it is damaged

private:
    friend class Items;

    [[nodiscard]] bool has_signals() const; ///< which format 1 has not
    void read_series();
    [[nodiscard]] SeriesId id_of(Key key);
    [[nodiscard]] Key key_of(SeriesId id) const;
    [[nodiscard]] std::vector<Measurement> measurements_of(std::int64_t number) const;
    Added add_as(const std::string& identity, Run run);
    std::size_t rename_at(double time, const std::string& from, const std::string& to);

    /// Hands each stored series on to the result of `run` that continues it. `number` is the run's, if it is stored.
    void continue_series(Run& run, RunNumber number);

    Connection db_;
    std::vector<Key> keys_; ///< by id; after a rename, several ids may share a key
    std::unordered_map<Key, SeriesId> ids_;
};

} // namespace regress::store
