#pragma once

#include "analysis/history/machine.h"
#include "analysis/history/means.h"
#include "analysis/levels/segment.h"
#include "model/signal.h"
#include "stats/detect/advance.h"

#include <iosfwd>

namespace regress::analysis {

/// Where the detector saw a series change. The finding has its runs, but no figures yet.
struct Sighting {
    Finding finding;
    double expected = 0;        ///< the size that the model expects its results to show
    std::size_t suite_move = 0; ///< the same for all sightings of one move of a suite
    bool is_shown = false;      ///< by the results, once they have been asked
};

/// The detector for a fleet: one state for each machine, and what turns results into its readings.
class Monitor {
public:
    Monitor(const config::Settings& settings, Shard shard) : settings_(&settings), shard_(shard) {}

    /// Takes in a run. A series of means is watched through the skew of its medians' series, and is no member of the
    /// suite. It is sighted only if it is among the results.
    [[nodiscard]] std::vector<Sighting> advance(const Timeline& timeline, RunIndex run,
                                                std::span<const Result> results);

    [[nodiscard]] bool watches(Key key) const { return machine_for(key) != nullptr; }

    /// The recent runs of a series' machine, and the kind of machine that each had.
    [[nodiscard]] std::vector<RunIndex> runs_of(Key key, const Timeline& timeline) const;
    [[nodiscard]] Origins origins_of(Key key, const Timeline& timeline) const;

    /// Where the detector has begun a level for a series or its suite, told or not.
    [[nodiscard]] std::vector<Proposal> levels_of(Key key, const Timeline& timeline) const;

    /// Of every series that has been judged.
    [[nodiscard]] std::vector<Key> keys() const;

    /// The series of means that the next run could give a sighting.
    [[nodiscard]] std::vector<Key> unsteady_means() const;

    /// The bytes are as this build lays them out: for caches, never for what users keep. False if they end early.
    void save(std::ostream& stream, const std::function<std::uint32_t(Key)>& id_of) const;
    [[nodiscard]] bool load(std::istream& stream, const std::function<Key(std::uint32_t)>& key_of);

private:
    struct Watched {
        Key key = nullptr;
        Gauge gauge;
        Better better = Better::lower;
        std::optional<double> budget;
        Status lapse = Status::ok; ///< how its latest lapse began
    };
    struct WatchedMachine {
        std::string name;
        std::vector<Watched> benchmarks;
        std::vector<RunNumber> runs;      ///< the latest of those that it took part in
        std::vector<std::uint32_t> kinds; ///< of those runs
        stats::State state;
        std::vector<SkewWindow> skews; ///< by benchmark

        /// Of one of the turns that the detector has had.
        [[nodiscard]] RunIndex run_at(stats::Turn turn, const Timeline& timeline) const;

        template <typename Archive>
        void serialize(Archive& archive) {
            archive(name, benchmarks, runs, kinds, state, skews);
        }
    };
    struct Place {
        static constexpr std::uint32_t unknown = UINT32_MAX;
        static constexpr std::uint32_t ignored = UINT32_MAX - 1;
        static constexpr std::uint32_t of_means = UINT32_MAX - 2;
        std::uint32_t machine = unknown;
        std::uint32_t benchmark = 0;
    };

    [[nodiscard]] Place& place_of(Key key);
    [[nodiscard]] const WatchedMachine* machine_for(Key key) const;
    void meet(std::span<const Result> results);
    [[nodiscard]] static stats::Reading reading_of(WatchedMachine& machine, std::uint32_t benchmark,
                                                   const Point& point);
    [[nodiscard]] static Sighting sighting_of(const WatchedMachine& machine, const stats::Onset& onset,
                                              const Timeline& timeline);
    [[nodiscard]] std::optional<Sighting> sighting_of_means(Key key, const Timeline& timeline) const;
    [[nodiscard]] static bool is_silent(const WatchedMachine& machine, RunIndex run, const Timeline& timeline);

    const config::Settings* settings_;
    Shard shard_;
    std::vector<WatchedMachine> machines_;
    std::vector<Place> places_; ///< by a key's serial
};

} // namespace regress::analysis
