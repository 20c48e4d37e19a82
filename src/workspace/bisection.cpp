#include "workspace/bisection.h"

#include "bisect/decision.h"
#include "bisect/moves.h"
#include "bisect/search.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::workspace {
namespace {

constexpr std::size_t most_suspects = 5;
constexpr double least_suspicion = 0.02;

/// `unmeasured` is for a line whose ends do not build or run.
enum class Finding { found, not_reproduced, unmeasured, inconclusive };

class Bisection {
public:
    Bisection(Measurer& measurer, const SearchOptions& options, const Observer& observer)
        : measurer_(measurer), config_(measurer.config()), options_(options), observer_(observer) {}

    BisectionResult run() {
        // Step i of this chain has the first i repositories that moved at their end.
        std::vector<Revision> chain{ends_of(config_)[0]};
        std::vector<Line> lines;
        auto all = config_.recipe.repositories;
        all[""] = {config_.recipe.repo, config_.start, config_.end};
        for (const auto& [name, repository] : all) {
            if (repository.start != repository.end) {
                lines.push_back(line_between(git::Repository(repository.path), repository.start, repository.end));
                lines.back().slot = name;
                lines.back().context = chain.back();
                chain.push_back(chain.back());
                chain.back()[name] = repository.end;
            }
        }
        if (ends_are_one(measurer_)) {
            result_.outcome = Outcome::not_reproduced;
            result_.explanation = "The two ends build the same artifacts, so no commit between them is the cause.";
        } else if (lines.size() == 1) {
            const auto finding = search(lines[0], true, {});
            result_.outcome = finding == Finding::found            ? Outcome::found
                              : finding == Finding::not_reproduced ? Outcome::not_reproduced
                                                                   : Outcome::inconclusive;
        } else {
            for (const auto step : find_repositories(chain)) {
                if (search(lines[step], false, {}) != Finding::found) {
                    result_.outcome = Outcome::inconclusive;
                }
            }
        }
        // Two branches of one merge may both hold a culprit.
        std::set<std::pair<std::string, std::string>> named;
        std::erase_if(result_.culprits, [&](const Culprit& culprit) {
            return !named.emplace(culprit.repository, culprit.commit.id).second;
        });
        if (result_.outcome != Outcome::found) {
            result_.suspects.insert(result_.suspects.begin(), result_.culprits.begin(), result_.culprits.end());
            result_.culprits.clear();
        }
        result_.start = config_.start;
        result_.end = config_.end;
        result_.signal = config_.signal;
        result_.runs = measurer_.records().runs.size();
        result_.builds = measurer_.records().builds.size();
        result_.seconds = measurer_.records().times().total;
        return std::move(result_);
    }

private:
    using Chased = std::map<Key, double>;

    std::vector<std::size_t> find_repositories(const std::vector<Revision>& chain) {
        const Range range{"the repositories", chain.size() - 1, [&](std::size_t i) { return chain[i]; },
                          [&](const Revision& revision) {
                              const auto found = std::ranges::find(chain, revision);
                              return found == chain.end()
                                         ? std::nullopt
                                         : std::optional(static_cast<std::size_t>(found - chain.begin()));
                          },
                          true};
        const auto state = search_range(measurer_, range, options_, observer_);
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

    void explain(const std::string& sentences) {
        result_.explanation += (result_.explanation.empty() ? "" : " ") + sentences;
    }

    void describe_whole(const RangeState& state) {
        const auto& gaps = state.posterior->hypotheses[0].gaps;
        result_.overall =
            modelled_moves(state, gaps.empty() ? std::vector{state.posterior->gaps.size() - 1} : gaps, std::nullopt);
        result_.explanation = state.why_stopped;
        if (state.outcome == Outcome::not_reproduced) {
            result_.overall = end_moves(state);
            const auto size = fmt::format("{:g}%", 100 * config_.threshold.value_or(options_.settings.min_effect));
            result_.explanation = gaps.empty()
                                      ? "Run in turn, the two ends do not differ by " + size +
                                            ". The cause may lie outside the repository, or the signal was noise."
                                      : "The two ends differ, but not by " + size + " in the direction being chased.";
        }
    }

    [[nodiscard]] Culprit culprit_in(const Line& line, const RangeState& state, const std::vector<std::size_t>& gaps,
                                     std::size_t step) const {
        const auto& gap = state.posterior->gaps[gaps[step]];
        // Of a broken stretch, the first commit is the likeliest to have done more than break the build.
        return {line.repository.describe(line.commits[gap.after + 1]),
                line.name(),
                line.commits_in(gap),
                state.posterior->probability_of(gaps[step]),
                modelled_moves(state, gaps, step),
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
            rows[position].failure = measurer_.records()
                                         .failure_of(range.at(position))
                                         .value_or(Records::Failure{"the runs lack the tests that moved"})
                                         .cause;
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
            if (posterior.probability_of(gap) > least_suspicion) {
                result_.suspects.push_back(culprit_in(line, state, {gap}, 0));
            }
        }
        std::ranges::stable_sort(result_.suspects, std::greater{}, &Culprit::probability);
        result_.suspects.resize(std::min(most_suspects, result_.suspects.size()));
        result_.explanation = text::trim(state.why_stopped + " " + bisect::quieter_advice(config_.recipe));
        result_.more_runs = static_cast<std::size_t>(outlook(posterior, options_.confidence).runs);
    }

    /// Searches the lines inside a culprit, and gives the worst that stood in the way; else whether any had a change.
    Finding search_inside(const std::vector<Line>& lines, const Culprit& culprit, const Chased& chased) {
        const auto known = result_.culprits.size();
        auto worst = Finding::not_reproduced;
        for (const auto& inner : lines) {
            worst = std::max(worst, search(inner, false, chased));
        }
        for (auto& deeper : std::span(result_.culprits).subspan(known)) {
            deeper.probability *= culprit.probability;
        }
        return worst != Finding::inconclusive && result_.culprits.size() > known ? Finding::found : worst;
    }

    /// Records a commit that beat its parent, or else what it brought in. False if the budget ended in there.
    bool follow(const Line& line, std::size_t position, Culprit culprit, const Chased& chased) {
        const auto id = culprit.commit.id.substr(0, 10);
        std::optional<std::vector<Line>> branches;
        try {
            branches = merged_lines(line, position);
        } catch (const Error& error) {
            explain(fmt::format("{}. {}", error.what(), error.hint()));
        }
        auto finding = branches ? search_inside(*branches, culprit, chased) : Finding::unmeasured;
        if (finding == Finding::inconclusive) {
            explain(fmt::format("The change came in with the merge {}.", id));
            return false;
        }
        if (finding == Finding::unmeasured) {
            explain(fmt::format("The change came in with the merge {}, whose branch cannot be measured alone.", id));
        }
        // If no branch alone shows the change, the merge itself made it.
        if (finding == Finding::not_reproduced) {
            culprit.candidates = {culprit.commit.id};
            const auto inner = submodule_line(line, position);
            finding = inner ? search_inside({*inner}, culprit, chased) : finding;
        }
        if (finding != Finding::found) {
            result_.culprits.push_back(std::move(culprit));
        }
        return true;
    }

    Finding search(const Line& line, bool is_whole, const Chased& chased) {
        auto range = line.range();
        range.is_whole = is_whole;
        range.chased = chased;
        const auto state = search_range(measurer_, range, options_, observer_);
        if (!state.posterior) {
            return Finding::unmeasured;
        }
        record(line, range, state);
        if (is_whole) {
            describe_whole(state);
        }
        if (state.outcome == Outcome::inconclusive) {
            name_suspects(line, state);
            return Finding::inconclusive;
        }
        const auto known = result_.culprits.size();
        const auto& gaps = state.posterior->hypotheses[0].gaps;
        for (std::size_t step = 0; state.outcome == Outcome::found && step < gaps.size(); ++step) {
            const auto& gap = state.posterior->gaps[gaps[step]];
            if (line.starts_aside && line.via.empty() && gap.after == 0) {
                explain(fmt::format("The start is no ancestor of the end, and already differs from their merge base. "
                                    "To find the commit on the start's own branch that did that, bisect {}..{}.",
                                    line.commits[1].substr(0, 12), line.commits[0].substr(0, 12)));
                continue;
            }
            const auto& proof = *proof_of(state.evidence, gap, options_.confidence);
            auto culprit = culprit_in(line, state, gaps, step);
            culprit.moves = confirmed_moves(state, proof, culprit.moves);
            culprit.pairs = proof.pairs;
            culprit.sides = {range.at(gap.after), range.at(gap.last)};
            Chased moved;
            for (const auto& move : culprit.moves) {
                const auto test =
                    static_cast<std::size_t>(std::ranges::find(state.keys, move.key) - state.keys.begin());
                moved[move.key] = proof.contrasts[test].change.value;
            }
            if (gap.size() > 1) {
                result_.culprits.push_back(std::move(culprit));
            } else if (!follow(line, gap.last, std::move(culprit), moved)) {
                return Finding::inconclusive;
            }
        }
        if (state.outcome == Outcome::not_reproduced) {
            return Finding::not_reproduced;
        }
        return result_.culprits.size() > known ? Finding::found : Finding::inconclusive;
    }

    Measurer& measurer_;
    const config::Bisection& config_;
    const SearchOptions& options_;
    const Observer& observer_;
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
    if (recipe.duet && (recipe.use_slurm || recipe.measures.contains(config::Measure::wall_time))) {
        throw input_error(recipe.use_slurm ? "a duet runs on this machine, and not through Slurm"
                                           : "a duet's two sides share a core, so their wall times mean nothing",
                          recipe.use_slurm ? "Drop `duet` or `runner`." : "Use `--measure cpu-time`.");
    }
    recipe.keep_builds |= recipe.duet;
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

BisectionResult bisect(Measurer& measurer, const SearchOptions& options, const Observer& observer) {
    return Bisection(measurer, options, observer).run();
}

} // namespace regress::workspace
