#pragma once

#include "bisect/revision.h"
#include "model/run.h"
#include "stats/paired.h"

#include <functional>

/// What has been built and run, and why.
namespace regress::bisect {

/// The benchmarks that a run is asked for, in order of name. Empty for all of the config's.
using Selection = std::vector<std::string>;

/// Whether `run` has been seen to run just what it is asked for. It may ignore the list, or fail on it.
enum class Selecting { untried, works, fails };

struct BuildRecord {
    Revision revision;
    std::string failure; ///< empty if it built
    double seconds = 0;
    std::string log;
    std::size_t round = 0;
    std::string artifacts; ///< a digest of what it made, if the recipe names that
};

/// The benchmark of the figures that are of the whole command, such as its peak memory.
constexpr const char* whole_command = "run";

/// What has failed when a run exits with an error, though all of its benchmarks have results.
[[nodiscard]] inline Key job_key() {
    return intern({whole_command, "job"});
}

struct RunRecord {
    std::size_t round = 0;
    std::size_t task = 0;
    Revision revision;
    std::string failure; ///< empty if it gave results
    double seconds = 0;
    std::string log;
    std::string node;
    std::vector<std::pair<Key, double>> results;
    std::vector<Key> failed; ///< the series that the harness reported as failed, or that a crash cut off
    std::vector<Key> pooled; ///< those whose rows may be different benchmarks
    std::vector<std::pair<Key, double>> means; ///< of the results that have iterations, each under its `mean_key`
    std::map<Key, std::shared_ptr<const Answers>> answers; ///< behind the results that are scores
    Labels environment;                                    ///< its GPU, driver and conditions, as far as they are known

    /// A result or a mean.
    [[nodiscard]] std::optional<double> figure(Key key) const;

    /// Whether the harness said anything, if only that benchmarks failed.
    [[nodiscard]] bool has_reported() const { return !results.empty() || !failed.empty(); }

    /// The model of device that its results name.
    [[nodiscard]] std::string machine() const {
        return results.empty() ? (failed.empty() ? "" : machine_of(*failed[0])) : machine_of(*results[0].first);
    }
};

/// The two revisions that a round compares in turn, and the bet that is placed before it is measured.
struct Check {
    Revision before;
    Revision after;
    std::string test; ///< the identity of the series that is bet on; empty for no bet
    stats::Bet bet;
    bool is_of_remainder = false; ///< it tests what the culprits leave of the whole change
};

struct Round {
    std::vector<std::vector<Revision>> tasks; ///< each task's revisions are run in order on one machine
    std::optional<Check> check;
    std::optional<Revision> rebuild; ///< is built afresh first, to see whether that disturbs the others
    Selection tests;

    /// Whether it is one run of a revision, by itself.
    [[nodiscard]] bool is_only_of(const Revision& revision) const {
        return !check && !rebuild && tasks == std::vector<std::vector<Revision>>{{revision}};
    }

    [[nodiscard]] bool compares(const Sides& sides) const {
        return check && check->before == sides[0] && check->after == sides[1];
    }
};

struct Records {
    std::vector<Round> rounds;
    std::vector<BuildRecord> builds;
    std::vector<RunRecord> runs;

    /// Why a revision cannot be measured: its build failed, or its runs did twice. One that has worked gets three
    /// times as many chances.
    struct Failure {
        std::string cause;
        std::string log;
        bool is_of_build = false;
    };
    [[nodiscard]] std::optional<Failure> failure_of(const Revision& revision) const;

    /// The same, or else its latest run that failed.
    [[nodiscard]] Failure last_failure(const Revision& revision) const;

    [[nodiscard]] Selecting selecting() const;

    /// Whether a run was asked for all the benchmarks.
    [[nodiscard]] bool is_whole(const RunRecord& run) const {
        return run.round >= rounds.size() || rounds[run.round].tests.empty();
    }

    /// The rounds that ran a selection. A benchmark's figure may depend on what ran before it, so runs of different
    /// selections are never compared.
    [[nodiscard]] std::function<bool(std::size_t round)> rounds_of(const Selection& tests) const;

    /// The digest of a revision's latest build; empty if unknown.
    [[nodiscard]] std::string artifacts_of(const Revision& revision) const;

    /// Which of the builds made what a run ran, counted from 1; 0 if none is on record.
    [[nodiscard]] std::size_t build_of(const RunRecord& run) const;

    /// The number of a revision's runs that gave results.
    [[nodiscard]] std::size_t good_runs(const Revision& revision) const;

    /// The runs that gave results, with those of each task together. A cluster reports its jobs' runs mixed.
    [[nodiscard]] std::vector<const RunRecord*> in_order() const;

    [[nodiscard]] double seconds() const;

    /// What a point costs: the mean times so far of its sort of build, and of a selection's runs.
    struct Times {
        double build = 0;
        double run = 0;

        /// In runs.
        [[nodiscard]] double build_cost() const { return build / std::max(1e-3, run); }
    };
    [[nodiscard]] Times times(const Revision& like, const Selection& tests) const;
};

} // namespace regress::bisect
