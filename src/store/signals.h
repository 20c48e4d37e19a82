#pragma once

#include "model/signal.h"
#include "store/runs.h"

/// Signals, their announcements, and how far they have heard of the runs.
namespace regress::store {

/// A run as any clone can find it, or once it is gone its neighbours.
struct RunRef {
    std::string identity;
    double time = 0; ///< its own, or else when it was added
    Stamp added = 0;
};
[[nodiscard]] double time_of(const StoredRun& run);
[[nodiscard]] RunRef ref_to(const StoredRun& run);

/// A run's place among those that a stored signal names.
using RefIndex = Index<struct RefTag>;

struct StoredSignal {
    BasicSignal<RefIndex> signal; ///< it has no decision, and was never told
    std::vector<RunRef> runs;
    std::string branch;
    Stamp created = 0;
    std::vector<std::string>
        neighbours;                ///< signals of the same series and about the same runs, which are known to be others
    bool has_undone_names = false; ///< whether a rename that it knew of has been taken back
    Stamp stamp = 0;               ///< of the record that it was read from
};

/// A signal's copy for the decisions on it, which stands in until `nightly` stores the signal itself.
enum class Standing { judged, decided };

/// Those of every branch, oldest first. A suspicion is a subject of its own, so that it never replaces what another
/// clone has confirmed. One that was dropped has no episodes.
[[nodiscard]] std::vector<StoredSignal> signals(Database& database, Standing standing = Standing::judged);
void save_signal(Database& database, const StoredSignal& stored, Standing standing = Standing::judged, Stamp stamp = 0);
void drop_suspicion(Database& database, const std::string& id, const std::string& branch);

/// The merging of a suspicion lapses if another clone confirms it.
void merge_signal(Database& database, const BasicSignal<RefIndex>& former, const std::string& id);

/// For each id that was merged away, the one that it leads to in the end.
[[nodiscard]] Labels merged_ids(Database& database);
[[nodiscard]] std::vector<std::string> ids_merged_into(Database& database, const std::string& id);

/// That a signal was `new` on a run. Clones that did not know of each other may each have made one.
struct Announcement {
    std::string signal;
    std::string branch; ///< of the run
    RunRef run;
    std::optional<double> time;
    std::string commit;
    RunRef start; ///< this and `end` are of its range then
    RunRef end;
    std::vector<std::string> episodes; ///< the `fingerprint_of` each
};

/// Stands for an episode's series, direction and sort of change.
[[nodiscard]] std::string fingerprint_of(Key key, bool is_worse, Kind kind);

template <typename Run>
[[nodiscard]] std::string fingerprint_of(const BasicEpisode<Run>& episode) {
    return fingerprint_of(episode.key, episode.move.worse, episode.kind);
}

template <typename Run>
[[nodiscard]] std::vector<std::string> fingerprints_of(const BasicSignal<Run>& signal) {
    std::vector<std::string> all;
    for (const auto& episode : signal.episodes) {
        all.push_back(fingerprint_of(episode));
    }
    return all;
}

void announce(Database& database, const Announcement& announcement, Stamp stamp = 0);
[[nodiscard]] std::vector<Announcement> announcements(Database& database);

/// What `nightly` has done for one scope of a branch: a shard, with its filters.
struct Progress {
    std::string method; ///< as a checkpoint's
    std::string heard;  ///< a fingerprint of each run that the signals know of, in order
    RunRef newest;      ///< that it has been asked about
};
void save_progress(Database& database, const std::string& branch, const std::string& scope, const Progress& progress,
                   Stamp stamp = 0);

/// By scope.
[[nodiscard]] std::map<std::string, Progress> progress(Database& database, const std::string& branch);

} // namespace regress::store
