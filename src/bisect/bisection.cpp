#include "bisect/bisection.h"

#include "stats/effects.h"
#include "stats/robust.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace regress::bisect {
namespace {

// A culprit is said to move a test at this many standard errors; the clearest test is listed in any case.
constexpr double moved_z = 3;
constexpr std::size_t most_suspects = 5;

/// Commits of one repository or submodule, with everything else held as in `context`.
struct Line {
    git::Repository repository;
    std::string slot; ///< its key in a revision
    Revision context;
    std::vector<std::string> commits;
    std::vector<std::string> via;
};

Range range_of(const Line& line, bool is_whole) {
    auto places = std::make_shared<std::unordered_map<std::string_view, std::size_t>>();
    for (std::size_t i = 0; i < line.commits.size(); ++i) {
        places->emplace(line.commits[i], i);
    }
    const auto at = [&line](std::size_t position) {
        auto revision = line.context;
        revision[line.slot] = line.commits[position];
        return revision;
    };
    const auto position_of = [&line, places, at](const Revision& revision) {
        const auto found = revision.contains(line.slot) ? places->find(revision.at(line.slot)) : places->end();
        return found != places->end() && at(found->second) == revision ? std::optional(found->second) : std::nullopt;
    };
    const auto title =
        fmt::format("{}{}..{}", line.slot.empty() ? "" : line.slot.substr(line.slot[0] == '/' ? 1 : 0) + " ",
                    line.commits.front().substr(0, 8), line.commits.back().substr(0, 8));
    return {title, line.commits.size() - 1, at, position_of, is_whole};
}

class Bisection {
public:
    Bisection(Lab& lab, const SearchOptions& options, const config::Settings& settings)
        : lab_(lab), config_(lab.config()), options_(options), settings_(settings) {}

    BisectionResult run() {
        // Step i of this chain has the first i repositories that moved at their end.
        std::vector<Revision> chain{{{"", config_.start}}};
        std::vector<std::pair<std::string, config::Repository>> moved;
        auto all = config_.recipe.repositories;
        all[""] = {config_.recipe.repo, config_.start, config_.end};
        for (const auto& entry : all) {
            chain[0][entry.first] = entry.second.start;
            if (entry.second.start != entry.second.end) {
                moved.emplace_back(entry);
            }
        }
        for (const auto& [name, repository] : moved) {
            chain.push_back(chain.back());
            chain.back()[name] = repository.end;
        }
        const auto line_of = [&](std::size_t i) {
            const git::Repository repository(moved[i].second.path);
            return Line{repository, moved[i].first, chain[i],
                        repository.line(moved[i].second.start, moved[i].second.end)};
        };
        if (moved.size() == 1) {
            result_.outcome = search(line_of(0), true);
        } else {
            for (const auto step : find_repositories(chain)) {
                result_.outcome =
                    std::max(result_.outcome,
                             search(line_of(step), false) == Outcome::found ? Outcome::found : Outcome::inconclusive);
            }
        }
        if (result_.outcome != Outcome::found) {
            result_.suspects.insert(result_.suspects.begin(), result_.culprits.begin(), result_.culprits.end());
            result_.culprits.clear();
        }
        result_.start = config_.start;
        result_.end = config_.end;
        result_.signal = config_.signal;
        result_.runs = lab_.journal().runs().size();
        result_.builds = lab_.journal().builds().size();
        result_.seconds = lab_.times().total;
        return std::move(result_);
    }

private:
    std::vector<std::size_t> find_repositories(const std::vector<Revision>& chain) {
        const Range range{"the repositories", chain.size() - 1, [&](std::size_t i) { return chain[i]; },
                          [&](const Revision& revision) {
                              const auto found = std::ranges::find(chain, revision);
                              return found == chain.end()
                                         ? std::nullopt
                                         : std::optional(static_cast<std::size_t>(found - chain.begin()));
                          },
                          true};
        const auto state = search_range(lab_, range, options_);
        describe_whole(state);
        result_.outcome = state.outcome;
        std::vector<std::size_t> steps;
        for (const auto gap :
             state.outcome == Outcome::found ? state.posterior->hypotheses[0].gaps : std::vector<std::size_t>{}) {
            steps.push_back(state.posterior->gaps[gap].after);
            if (state.posterior->gaps[gap].size() > 1) {
                result_.outcome = Outcome::inconclusive;
                result_.explanation =
                    "Some of the repositories that moved build only together, so they cannot be told apart.";
                return {};
            }
        }
        return steps;
    }

    /// The tests that step `step` of `gaps` moved, clearest first; with no step, every test's whole move.
    [[nodiscard]] std::vector<TestMove> moves_of(const RangeState& state, const std::vector<std::size_t>& gaps,
                                                 std::optional<std::size_t> step) const {
        std::vector<std::pair<double, TestMove>> moves;
        for (std::size_t test = 0; test < state.keys.size(); ++test) {
            if (const auto fit = fit_test(state.evidence.tests[test], state.posterior->gaps, gaps)) {
                const double before = fit->levels[step.value_or(0)];
                const double after = step ? fit->levels[*step + 1] : fit->levels.back();
                const stats::Estimate estimate{after - before, step ? fit->step_errors[*step] : fit->total_error,
                                               fit->degrees};
                auto move = state.scales[test].move(before, after, estimate.margin());
                move.worse = (after > before) == (settings_.policy(*state.keys[test]).better == Better::lower);
                moves.push_back({std::abs(estimate.value) / estimate.error, {state.keys[test], move}});
            }
        }
        std::ranges::stable_sort(moves, std::greater{}, [](const auto& move) { return move.first; });
        std::vector<TestMove> result;
        for (const auto& [z, move] : moves) {
            if (!step || result.empty() || z > moved_z) {
                result.push_back(move);
            }
        }
        return result;
    }

    void describe_whole(const RangeState& state) {
        const auto& gaps = state.posterior->hypotheses[0].gaps;
        result_.overall =
            moves_of(state, gaps.empty() ? std::vector{state.posterior->gaps.size() - 1} : gaps, std::nullopt);
        result_.explanation = state.why_stopped;
        if (state.outcome == Outcome::not_reproduced) {
            result_.explanation = gaps.empty()
                                      ? "The two ends do not differ by the size being chased. The cause may lie "
                                        "outside the repository, or the signal was noise."
                                      : "The two ends differ, but not by the size and in the direction being chased.";
        }
    }

    [[nodiscard]] Culprit culprit_in(const Line& line, const RangeState& state, const std::vector<std::size_t>& gaps,
                                     std::size_t step) const {
        const auto& gap = state.posterior->gaps[gaps[step]];
        const auto commits = std::span(line.commits).subspan(gap.after + 1, gap.size());
        // Of a broken stretch, the first commit is the likeliest to have done more than break the build.
        return {line.repository.describe(commits.front()),
                line.slot.substr(line.slot.starts_with('/') ? 1 : 0),
                {commits.begin(), commits.end()},
                state.posterior->probability_of(gaps[step]),
                moves_of(state, gaps, step),
                line.via};
    }

    void record(const Line& line, const Range& range, const RangeState& state) {
        const auto& posterior = *state.posterior;
        const auto lead = posterior.leading.front();
        std::map<std::size_t, CommitEvidence> rows;
        for (const auto& run : state.evidence.tests[lead].runs) {
            rows[run.position].values.push_back(state.scales[lead].from(run.value));
        }
        for (const auto position : state.evidence.broken) {
            rows[position].failure =
                lab_.failure_of(range.at(position)).value_or(Lab::Failure{"the runs lack the tests that moved"}).cause;
        }
        for (std::size_t gap = 0; gap < posterior.gaps.size(); ++gap) {
            rows[posterior.gaps[gap].last].probability = posterior.probability_of(gap);
        }
        RangeEvidence evidence{range.title, state.keys[lead], range.last};
        for (auto& [position, row] : rows) {
            row.position = position;
            row.commit = line.commits[position];
            row.subject = line.repository.describe(row.commit).subject;
            evidence.rows.push_back(std::move(row));
        }
        result_.evidence.push_back(std::move(evidence));
    }

    void name_suspects(const Line& line, const RangeState& state) {
        const auto& posterior = *state.posterior;
        for (std::size_t gap = 0; gap < posterior.gaps.size(); ++gap) {
            if (posterior.probability_of(gap) > 0.02) {
                result_.suspects.push_back(culprit_in(line, state, {gap}, 0));
            }
        }
        std::ranges::stable_sort(result_.suspects, std::greater{}, &Culprit::probability);
        result_.suspects.resize(std::min(most_suspects, result_.suspects.size()));
        result_.explanation = state.why_stopped;
        result_.more_runs = static_cast<std::size_t>(outlook(posterior, options_.confidence).runs);
    }

    /// The commits that a merge or a submodule update brought in.
    [[nodiscard]] static std::optional<Line> inside(const Line& line, const std::string& commit) {
        Line inner{line.repository, line.slot, line.context, {}, line.via};
        inner.via.push_back(commit);
        const auto parents = line.repository.parents(commit);
        if (const auto fork = parents.size() == 2 ? line.repository.merge_base(parents[0], parents[1]) : std::nullopt;
            fork && *fork != parents[1]) {
            inner.commits = line.repository.line(*fork, parents[1]);
            return inner;
        }
        const auto changes = line.repository.changes(commit);
        if (changes.size() != 1 || changes[0].old_commit.empty() || !(line.slot.empty() || line.slot[0] == '/')) {
            return std::nullopt;
        }
        inner.repository = line.repository.submodule(commit, changes[0].path);
        if (inner.repository.merge_base(changes[0].old_commit, changes[0].new_commit) != changes[0].old_commit) {
            return std::nullopt;
        }
        inner.context[line.slot] = commit;
        inner.slot = line.slot + "/" + changes[0].path;
        inner.commits = inner.repository.line(changes[0].old_commit, changes[0].new_commit);
        return inner;
    }

    Outcome search(const Line& line, bool is_whole) {
        const auto range = range_of(line, is_whole);
        const auto state = search_range(lab_, range, options_);
        if (!state.posterior) {
            return Outcome::inconclusive;
        }
        record(line, range, state);
        if (is_whole) {
            describe_whole(state);
        }
        if (state.outcome == Outcome::inconclusive) {
            name_suspects(line, state);
        }
        if (state.outcome != Outcome::found) {
            return state.outcome;
        }
        const auto& gaps = state.posterior->hypotheses[0].gaps;
        for (std::size_t step = 0; step < gaps.size(); ++step) {
            auto culprit = culprit_in(line, state, gaps, step);
            const auto inner = culprit.candidates.size() == 1 ? inside(line, culprit.commit.id) : std::nullopt;
            const auto known = result_.culprits.size();
            // If the branch alone does not show the change, the merge itself made it.
            if (!inner || search(*inner, false) != Outcome::found) {
                result_.culprits.push_back(std::move(culprit));
                continue;
            }
            for (auto& deeper : std::span(result_.culprits).subspan(known)) {
                deeper.probability *= culprit.probability;
            }
        }
        return Outcome::found;
    }

    Lab& lab_;
    const config::Bisection& config_;
    const SearchOptions& options_;
    const config::Settings& settings_;
    BisectionResult result_;
};

} // namespace

config::Bisection resolved(config::Bisection config, std::size_t jobs) {
    auto& recipe = config.recipe;
    if (config.start.empty() || config.end.empty()) {
        throw input_error("there is no range to search", "Give `start` and `end` in the config, or two revisions.");
    }
    if (recipe.run.empty()) {
        throw input_error("there is no command to run", "Pass --run, or set `run` in the config or in regress.yaml.");
    }
    if ((jobs > 1 || recipe.use_slurm) && !recipe.keep_builds) {
        throw input_error("--jobs and `runner: slurm` need a checkout for each commit",
                          "Set `keep_builds: true`, if the build stays inside its checkout.");
    }
    recipe.repo = recipe.repo.empty() ? fs::current_path() : recipe.repo;
    const git::Repository repository(recipe.repo);
    config.start = repository.main_commit(repository.resolve(config.start));
    config.end = repository.main_commit(repository.resolve(config.end));
    for (auto& [name, other] : recipe.repositories) {
        if (other.path.empty()) {
            throw input_error(fmt::format("the repository '{}' has no path", name),
                              "Give it under `repositories` in regress.yaml.");
        }
        const git::Repository source(other.path);
        other.start = source.resolve(other.start.empty() ? "HEAD" : other.start);
        other.end = other.end.empty() ? other.start : source.resolve(other.end);
    }
    return config;
}

BisectionResult bisect(Lab& lab, const SearchOptions& options, const config::Settings& settings) {
    return Bisection(lab, options, settings).run();
}

} // namespace regress::bisect
