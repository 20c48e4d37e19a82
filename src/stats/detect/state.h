#pragma once

#include "stats/detect/durations.h"
#include "stats/detect/reading.h"
#include "stats/detect/tracker.h"
#include "stats/noise/machine.h"

/// All that the detector remembers of one machine's runs. Its size does not grow with their number.
namespace regress::stats {

enum class ChangeKind : std::uint8_t { step, drift, variance, failure, missing, budget };

/// Where a series changed.
struct Place {
    Turn start; ///< the last run known to be before it
    Turn onset; ///< the likeliest first run after it
    Turn end;   ///< the first run known to be after it
};

/// A series has left its level. Whether for good is for its next results to show.
struct Shift {
    ChangeKind kind = ChangeKind::step;
    Place place;
    float before = 0;
    float size = 0;
    float log_odds = 0;     ///< that it is no ordinary noise
    std::uint32_t age = 0;  ///< in results
    std::uint32_t late = 0; ///< its age when it was found, if that was too late for the window
    bool has_level = false; ///< whether the tracker has begun a level for it
    bool is_told = false;
    bool is_news = false;    ///< by itself, and not only beside another's shift
    bool seems_over = false; ///< by its newest result

    /// Whether it is still reported with each result.
    [[nodiscard]] bool is_young() const { return age <= late + step_window; }
};

/// How regularly a benchmark reports.
struct Attendance {
    std::uint32_t results = 0;
    std::uint32_t lapses = 0; ///< stretches of runs without a result
    Turn last_result;
    std::uint32_t usual_gap = 0; ///< in runs: about the longest of late
    std::uint32_t failures = 0;  ///< since the last result
    Turn last_within;            ///< the last run within the budget
    std::uint32_t overruns = 0;  ///< results in a row past the budget
    bool is_told = false;
};

/// One benchmark, or the machine's effect on all of them.
struct SeriesState {
    Traits traits;
    Tracker tracker;
    std::vector<Shift> shifts;             ///< that are being followed, oldest first
    std::vector<Shift> interrupted;        ///< the last one that was told, if a result ended it and its level lives on
    std::vector<Disturbance> disturbances; ///< the latest few
    MachineShare share;
    Attendance attendance;
    double origin = 0;     ///< the tracker's values are relative to the first, so that single precision is enough
    float usual_error = 0; ///< a running mean of the iterations' standard error
    Turn anchor;           ///< the first run since its last change that was told
    std::uint16_t trials = 1;
    std::uint16_t reruns = 0; ///< trials that the newest result has beyond the usual, if all bear it out
    bool varies = false;      ///< whether it has ever had two values
    bool feels_machine = false;
    bool is_unusual = false; ///< whether its last results were anything but ordinary

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(traits, tracker, shifts, interrupted, disturbances, share, attendance, origin, usual_error, anchor,
                trials, reruns, varies, feels_machine, is_unusual);
    }
};

/// What a kind of machine, or one named host, adds to the readings.
struct Offsets {
    double shift = 0;           ///< to all
    std::vector<float> offsets; ///< and beyond that, by benchmark; 0 past its end

    [[nodiscard]] double offset(std::size_t benchmark) const {
        return benchmark < offsets.size() ? offsets[benchmark] : 0;
    }
    [[nodiscard]] double total(std::size_t benchmark) const { return shift + offset(benchmark); }
};

struct MachineKind : Offsets {
    std::uint32_t number = 0; ///< never used again
    std::uint32_t cpu = 0;    ///< the recorded model that its runs have; 0 if unknown
    double runs = 0;          ///< that its offsets rest on

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(number, cpu, runs, shift, offsets);
    }
};

struct NamedHost : Offsets {
    std::uint32_t name = 0;

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(name, shift, offsets);
    }
};

/// Numbers that stand for what a run recorded of its hardware; 0 for nothing.
struct Recorded {
    std::uint32_t cpu = 0;
    std::uint32_t host = 0;
};

/// What was made of one run's machine.
struct MachineRun {
    std::uint32_t kind = 0;
    Recorded recorded;
    MachineEffect effect;
    std::uint32_t repeats = 0; ///< how many runs just before it were unlike the levels in the same way
};

/// A count of events and of their occasions, in which old ones fade.
struct Rate {
    double events = 0;
    double occasions = 0;

    void add(double new_events, double new_occasions) {
        *this = {experience_kept * events + new_events, experience_kept * occasions + new_occasions};
    }
};

struct State {
    Turn turn;                ///< of the run that comes next, or is being taken in
    std::uint32_t active = 0; ///< benchmarks that have had a value
    std::vector<SeriesState> benchmarks;
    NoisePrior prior;
    Turn next_prior{2};

    SeriesState machine; ///< its lasting shifts are the suite's
    std::vector<MachineKind> kinds{{}};
    std::uint32_t kinds_found = 0;
    std::vector<NamedHost> hosts; ///< of the recent runs
    std::vector<MachineRun> recent_runs;

    std::array<Durations, 3> durations; ///< for timings, counts and the machine, which are disturbed in different ways
    Rate changes;                       ///< a run, with benchmarks that move together as one
    Rate lapses;                        ///< a result

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(turn, active, benchmarks, prior, next_prior, machine, kinds, kinds_found, hosts, recent_runs, durations,
                changes, lapses);
    }

    /// The turn of the first of `recent_runs`, once the present run is among them.
    [[nodiscard]] Turn first_recent() const { return turn + 1 - recent_runs.size(); }

    [[nodiscard]] std::size_t sort_of(const SeriesState& series) const {
        return &series == &machine ? 2 : (series.traits.countable ? 1 : 0);
    }

    /// The chance that a shift of a series which has lasted `from` results lasts `to`.
    [[nodiscard]] double survival(const SeriesState& series, double size, std::size_t from, std::size_t to) const {
        return durations[sort_of(series)].survival(size, from, to, series.disturbances);
    }

    /// A tracked value on the scale of the readings, with the suite's lasting shifts put back.
    [[nodiscard]] double absolute(std::size_t benchmark, double value) const {
        const auto& one = benchmarks[benchmark];
        return one.origin + value + (one.feels_machine ? machine.tracker.level() : 0);
    }

    /// A benchmark's level at some run, on that scale.
    [[nodiscard]] double level_at(std::size_t benchmark, Turn at) const {
        const auto& one = benchmarks[benchmark];
        return one.origin + one.tracker.level_at(at) + (one.feels_machine ? machine.tracker.level_at(at) : 0);
    }
};

} // namespace regress::stats
