#pragma once

#include "model/key.h"
#include "stats/paired.h"
#include "stats/step_model.h"

#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>

/// What the search knows. Commits are positions in a line, from 0 to `last`; nothing here knows git or processes.
namespace regress::bisect {

// A change is said to move a test at this many standard errors.
constexpr double moved_z = 3;

struct TestRuns {
    std::vector<stats::RunValue> runs;
    double threshold = 0.01; ///< the size of change being chased; a guess from the first runs if none is stated
    double least = 0.01;     ///< the size that must be ruled out before a change is denied
    std::optional<double> expected;
    double direction = 0;  ///< 1 or -1 if only one is wanted
    double worse = 1;      ///< the side to which a disturbance moves a value
    bool is_exact = false; ///< a count of instructions that has always repeated, so that no machine can sway it

    /// The size of a change in the direction that is being chased.
    [[nodiscard]] double wanted(double change) const { return direction == 0 ? std::abs(change) : direction * change; }
    [[nodiscard]] Better better() const { return worse > 0 ? Better::lower : Better::higher; }
};

/// The commits after one measured commit, up to and including the next.
struct Gap {
    std::size_t after = 0;
    std::size_t last = 0;
    [[nodiscard]] std::size_t size() const { return last - after; }
    bool operator==(const Gap&) const = default;
};

/// What alternating measurements of a gap's two sides have shown of one test.
struct Contrast {
    double before = 0;
    stats::Estimate change;
    double pairs = 0; ///< how many independent pairs it rests on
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

struct Evidence {
    std::size_t last = 1;
    std::vector<TestRuns> tests; ///< each has runs at both ends
    std::set<std::size_t> broken;
    std::map<std::size_t, std::string> artifacts; ///< digests of what commits build, where known
    std::vector<Contrast> ends;                   ///< for each test
    std::vector<Confirmation> confirmations;
    bool needs_proof = true;
};

} // namespace regress::bisect
