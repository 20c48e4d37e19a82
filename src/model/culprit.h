#pragma once

#include "model/commit.h"
#include "model/comparison.h"
#include "model/difference.h"
#include "model/revision.h"

namespace regress {

enum class Outcome { found, not_reproduced, inconclusive };

struct TestMove {
    Key key = nullptr;
    Move move;
};

/// What varies along a line that is searched.
enum class Subject { commit, value, package };

/// The figures that a series' runs have when nothing strikes them.
struct Band {
    double low = 0;
    double high = 0;
};

/// How many of the fresh runs before and after a culprit failed, or were outliers.
struct StruckRuns {
    std::array<std::size_t, 2> runs{};
    std::array<std::size_t, 2> struck{};
    Key test = nullptr;
    std::optional<Band> usual; ///< absent for failures
};

struct Culprit {
    Subject subject = Subject::commit;
    Commit commit;          ///< where the subject is one
    Difference difference;  ///< else the package and its two versions, or the two values
    std::string repository; ///< empty for the one under test; else a listed or pinned one, or a submodule's path
    std::vector<std::string> candidates; ///< the culprit and any neighbours that could not be told from it
    double probability = 0;              ///< that the change lies among the candidates
    std::vector<TestMove> moves;      ///< the tests that it moved, most first; one without an interval was checked once
    std::vector<std::string> via;     ///< the merges and the updates of submodules or pins that brought it in
    std::size_t pairs = 0;            ///< of fresh runs against its parent, from which `moves` come; 0 for a suspect
    Sides sides;                      ///< what was checked out for those runs
    std::optional<StruckRuns> struck; ///< where it changed only their share
    std::optional<Explanation> explanation;

    /// Its commit, value or package.
    [[nodiscard]] const std::string& name() const {
        return subject == Subject::commit ? commit.id
                                          : (subject == Subject::value ? difference.after : difference.name);
    }
};

/// The measurements of one point of a line, and what they say of it.
struct PointEvidence {
    std::string commit; ///< empty for a value or a package
    std::string subject;
    std::size_t position = 0;   ///< in its range
    std::vector<double> values; ///< of the leading test, one for each run
    std::string failure;
    double probability = 0; ///< that a change lies after the previous row and up to this one
};

/// One range that was searched.
struct RangeEvidence {
    std::string title;
    Subject subject = Subject::commit;
    Key test = nullptr;
    std::size_t commits = 0;   ///< or values, or packages
    bool is_of_shares = false; ///< each value is 1 for a run that was struck, and else 0
    std::vector<PointEvidence> rows;
};

/// One of the runs that a bisection counts, whatever it was for.
struct LoggedRun {
    std::string revision;
    std::string machine;
    double seconds = 0;
    std::optional<double> value; ///< of `logged_test`
    std::string failure;
    Labels environment; ///< its GPU, driver and conditions, as far as they are known
};

struct BisectionResult {
    Outcome outcome = Outcome::inconclusive;
    bool is_paused = false; ///< it ran out of time, and can go on
    std::string config;     ///< the text of its config, if it is paused
    std::string start;
    std::string end;
    std::string signal;             ///< the id of the signal being chased, if any
    std::vector<std::string> tests; ///< that the config asks for
    std::vector<Culprit> culprits;
    std::vector<Culprit> suspects;     ///< when inconclusive
    std::vector<Culprit> outside;      ///< between prebuilt commits, but not within the range; they are not shown
    std::vector<TestMove> overall;     ///< from start to end
    std::vector<TestMove> unexplained; ///< what is left of that beside the culprits
    std::string explanation;
    std::vector<std::string> warnings; ///< about how it was measured
    std::size_t more_runs = 0;         ///< about what it would take to finish
    std::size_t runs = 0;
    std::size_t builds = 0;
    double seconds = 0;
    std::vector<RangeEvidence> evidence;
    std::vector<LoggedRun> log;
    Key logged_test = nullptr;
};

} // namespace regress
