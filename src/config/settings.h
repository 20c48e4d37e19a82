#pragma once

#include "config/matrix.h"
#include "config/patterns.h"
#include "config/recipe.h"
#include "model/key.h"
#include "model/mapping.h"

#include <optional>
#include <span>

namespace regress::config {

enum class Direction { both, increase, decrease, neither };

/// One entry of `benchmarks:`. Later rules override earlier ones; owners and paths add up.
struct Rule {
    std::vector<std::string> match;
    std::string metric = "*";
    std::optional<double> min_effect;
    std::optional<Better> better;
    std::optional<Direction> direction;
    std::optional<bool> ignore;
    std::optional<bool> repeats;
    std::optional<double> budget;
    std::vector<std::string> owners;
    std::vector<std::string> paths;
};

/// What the rules come to for one series.
struct Policy {
    double min_effect = 0.01;
    Better better = Better::lower;
    bool better_guessed = false;
    Direction direction = Direction::both;
    bool ignore = false;
    bool repeats = false; ///< its rows are repeats, however much they differ
    std::optional<double> budget;
    std::vector<std::string> owners;
    std::vector<std::string> paths;

    [[nodiscard]] bool reports(double difference) const {
        return direction == Direction::both ||
               direction == (difference > 0 ? Direction::increase : Direction::decrease);
    }
};

struct GitHub {
    std::string repository;
    std::string commit_url; ///< a commit's id is appended
    std::vector<std::string> labels;
    std::string bisection_workflow;
    std::string ref;
    bool only_regressions = false; ///< improvements and changes of environment get no issue
    bool send_config = false;      ///< as an input of the bisection workflow, and not as a file
    double wait_for_bisection = 0; ///< the most seconds for which an issue does; 0 to open it first
};

/// `regress.yaml`.
struct Settings {
    double min_effect = 0.01;
    std::vector<std::string> filters; ///< from the command line; other benchmarks are ignored
    Shard shard;                      ///< and so are other machines
    bool is_partial = false;          ///< from the command line: only a part of the suite was run
    std::vector<Rule> rules;
    std::vector<std::string> unused_paths; ///< that no benchmark and no build reads
    /// The files that a gate's change touches, if the rules' `paths` claim all of them. It cannot reach a benchmark
    /// with other paths, and that is ignored.
    std::optional<std::vector<std::string>> changed_files;
    double settle_after = 30 * 86400; ///< seconds until a regression that nobody acts on is the new normal
    Recipe recipe;
    Choices domains; ///< for the score: each domain's models
    Matrix matrix;
    GitHub github;
    std::size_t keep_iterations = SIZE_MAX; ///< of each measurement, in `history push`
    Mappings mappings;

    [[nodiscard]] Policy policy(const SeriesKey& key) const;
};

[[nodiscard]] Settings read_settings(const Yaml& document);

/// A warning for each rule that applies to none of the series.
[[nodiscard]] std::vector<std::string> idle_rules(const Settings& settings, std::span<const Key> keys);

} // namespace regress::config
