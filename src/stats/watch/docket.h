#pragma once

#include "stats/watch/shift_ledger.h"
#include "stats/watch/suite_state.h"

namespace regress::stats {

// At one chance in five, a re-run is worth its cost.
constexpr double suspicion_log_odds = -1.4;

// No likelihood stands behind a first night's verdict; this is about how often such verdicts hold.
constexpr double first_night_probability = 0.9;

/// Whether a step that has been seen on so many nights may fire.
[[nodiscard]] bool is_enough(double log_odds, unsigned nights);

/// What the judges share: the suite as of tonight, the shifts so far, and what is still unexplained.
class Docket {
public:
    explicit Docket(const Suite& suite) : state(suite) {}

    /// Takes in the next night.
    void open(std::size_t night);

    [[nodiscard]] SuiteState::Benchmark& benchmark(std::size_t index) { return state.benchmarks()[index]; }
    [[nodiscard]] const SuiteState::Benchmark& benchmark(std::size_t index) const { return state.benchmarks()[index]; }

    /// A shift with the cause's onset, range and probability, and no movers yet.
    [[nodiscard]] Shift outline(const Cause& cause) const;
    [[nodiscard]] Mover mover_of(std::size_t index, const Onset& onset) const;

    /// Whether a move reaches its benchmark's smallest effect.
    [[nodiscard]] bool matters(const Mover& mover) const;

    /// These start a new level at `night`.
    void cut(std::size_t index, std::size_t night);
    void cut_machine(std::size_t night);

    /// Takes the benchmarks that have just been cut out of `notable`.
    void drop_settled();

    SuiteState state;
    ShiftLedger ledger;
    std::vector<Notable> notable;
    std::size_t tonight = 0;
    std::size_t machine_anchor = 0; ///< the machine's first point since its last announced change
    std::optional<std::size_t> suspected_suite_onset;

private:
    std::vector<std::size_t> just_cut_;
};

} // namespace regress::stats
