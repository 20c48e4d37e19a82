#pragma once

#include "bisect/prior.h"
#include "model/key.h"
#include "stats/paired.h"
#include "stats/shares.h"

#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>

/// What the search knows. Commits are positions in a line, from 0 to `last`; nothing here knows git or processes.
namespace regress::bisect {

// A change is said to move a test at this many standard errors.
constexpr double moved_z = 3;

// Among so many runs, a change that strikes one in four shows twice 99 times in 100.
constexpr std::size_t runs_to_show_a_share = 24;

struct TestRuns {
    std::vector<stats::RunValue> runs;
    double threshold = 0.01; ///< the size of change being chased; a guess from the first runs if none is stated
    double least = 0.01;     ///< the size that must be ruled out before a change is denied
    std::optional<double> expected;
    double direction = 0;  ///< 1 or -1 if only one is wanted
    double worse = 1;      ///< the side to which a disturbance moves a value
    bool is_exact = false; ///< a count of instructions that has always repeated, so that no machine can sway it
    bool is_share = false; ///< each run is 1 or 0, and it is their share that may change
    bool has_luck = false; ///< each build may have a level of its own
    std::optional<double> past_noise; ///< from night to night

    [[nodiscard]] TestRuns at_ends(std::size_t last) const;
    [[nodiscard]] std::array<std::vector<double>, 2> values_at_ends(std::size_t last) const;

    /// The size of a change in the direction that is being chased.
    [[nodiscard]] double wanted(double change) const { return direction == 0 ? std::abs(change) : direction * change; }
    [[nodiscard]] Better better() const { return worse > 0 ? Better::lower : Better::higher; }
};

/// What alternating measurements of a gap's two sides have shown of one test.
struct Contrast {
    double before = 0;
    stats::Estimate change;
    double pairs = 0;                      ///< how many independent pairs it rests on
    std::array<stats::Strikes, 2> strikes; ///< of a share

    /// Runs of kept builds share their luck.
    struct Builds {
        stats::Estimate change; ///< with the error that luck leaves
        double reach = 0;       ///< beyond which luck is ruled out
        bool is_spent = false;  ///< the latest have been run enough to be replaced
    };
    std::optional<Builds> builds;

    /// The change, with the error of the runs or that of the builds, whichever is larger.
    [[nodiscard]] stats::Estimate widest() const;
    /// Takes another estimate of the runs' change, if its interval is the narrower.
    void narrow(const stats::Estimate& other) { change = other.margin() < change.margin() ? other : change; }

    [[nodiscard]] bool is_within_luck() const;
};

/// An attempt to prove that a gap holds a change, on runs that were made for that alone.
struct Confirmation {
    Gap gap;
    std::size_t test = 0; ///< the one that is bet on, which was chosen beforehand
    double log_winnings = 0;
    double direction = 0;
    std::vector<Contrast> contrasts; ///< for each test
    std::size_t pairs = 0;
    bool is_running = false; ///< whether the latest round was part of it
};

/// What a change may be of: the level of all runs, or the share of them that are outliers. Where it is likely the
/// level, outliers are followed if they show, and not looked for.
enum class Sought { level, likely_level, either, share };

struct Evidence {
    std::size_t last = 1;
    Prior prior;
    Sought sought = Sought::level;
    std::vector<TestRuns> tests; ///< each has runs at both ends
    std::set<std::size_t> broken;
    std::map<std::size_t, std::string> artifacts; ///< digests of what commits build, where known
    std::vector<Contrast> ends;                   ///< for each test
    std::vector<Confirmation> confirmations;
    bool needs_proof = true;
};

} // namespace regress::bisect
