#include "bisect/line_search.h"

#include "bisect/decision.h"
#include "bisect/findings.h"
#include "bisect/moves.h"
#include "bisect/search.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::bisect {
namespace {

constexpr std::size_t most_suspects = 5;
constexpr double least_suspicion = 0.02;

/// `unmeasured` is for a line whose ends do not build or run.
enum class Finding { found, not_reproduced, unmeasured, inconclusive };

class LineSearch {
public:
    LineSearch(Measurer& measurer, const Repositories& repositories, const Focus& focus, const SearchOptions& options,
               const Observer& observer)
        : measurer_(measurer), repositories_(repositories), config_(measurer.config()), focus_(focus),
          options_(options), observer_(observer) {}

    BisectionResult run(const Causes& causes) {
        auto finding =
            causes.lines.size() == 1 ? search(causes.lines[0], true, focus_.chased) : search_causes(causes, true);
        if (causes.lines[0].is_prebuilt()) {
            finding = search_exact_range(causes, finding);
        }
        result_.outcome = finding == Finding::found            ? Outcome::found
                          : finding == Finding::not_reproduced ? Outcome::not_reproduced
                                                               : Outcome::inconclusive;
        if (finding == Finding::not_reproduced && !config_.packages.empty()) {
            explain("Packages changed too, and were tried only if `build` or `run` installs $REGRESS_PACKAGES.");
        }
        return std::move(result_);
    }

private:
    using Chased = std::map<Key, double>;

    Finding search_causes(const Causes& causes, bool may_reverse) {
        auto range = whole_range(causes, repositories_, config_);
        range.tests = focus_.tests;
        range.chased = focus_.chased;
        const auto state = search_range(measurer_, range, options_, observer_);
        describe_whole(state);
        if (state.outcome != Outcome::found) {
            return state.outcome == Outcome::not_reproduced ? Finding::not_reproduced : Finding::inconclusive;
        }
        auto finding = Finding::found;
        for (const auto index : state.posterior->hypotheses[0].gaps) {
            const auto& gap = state.posterior->gaps[index];
            // New code may need the new packages, where the old code runs with them too.
            if (gap.size() > 1 && may_reverse) {
                return search_causes(reversed(causes), false);
            }
            if (gap.size() > 1) {
                explain(fmt::format("The changes of {} and {} cannot be told apart, since with one of them alone {}.",
                                    causes.lines[gap.after].title(), causes.lines[gap.after + 1].title(),
                                    failure_at(causes.joints[gap.after + 1])));
                return Finding::inconclusive;
            }
            const auto own = search(causes.lines[gap.after], false, focus_.chased);
            if (own == Finding::not_reproduced) {
                explain(fmt::format("The change seemed to lie in {}, but runs in turn do not bear that out.",
                                    causes.lines[gap.after].title()));
            }
            finding = own == Finding::found ? finding : Finding::inconclusive;
        }
        return finding;
    }

    /// The prebuilt commits may span more than the range, or less. If they show nothing, the range itself is searched.
    Finding search_exact_range(const Causes& causes, Finding finding) {
        const auto& line = causes.lines[0];
        if (line.at(0) == config_.start && line.points.back().commit == config_.end) {
            return finding;
        }
        if (finding == Finding::not_reproduced) {
            const auto before = std::exchange(result_.explanation, {});
            result_.overall.resize(result_.outside.empty() ? result_.overall.size() : 0);
            finding = search_inside(repositories_.pieces_of_range(line), 1, {});
            if (finding != Finding::not_reproduced || config_.recipe.can_build()) {
                explain(finding == Finding::not_reproduced ? before : "");
                return finding;
            }
            explain(fmt::format(
                "The ends of {} do not differ, but without a `build` those of the range cannot be measured.",
                line.title()));
            finding = Finding::inconclusive;
        }
        const auto margins = repositories_.unenclosed(line);
        if (finding == Finding::found && margins.empty()) {
            explain(fmt::format("The search spanned {}. The range's own ends were not compared.", line.title()));
        }
        for (const auto& margin : margins) {
            explain(fmt::format("No prebuilt commits enclose {} ({}), which was not searched.", margin.title(),
                                text::count(margin.last(), "commit")));
        }
        return finding;
    }

    void explain(const std::string& sentences) {
        if (!text::contains(result_.explanation, sentences)) {
            result_.explanation = std::string(text::trim(result_.explanation + " " + sentences));
        }
    }

    void describe_whole(const RangeState& state) {
        const auto& gaps = state.posterior->hypotheses[0].gaps;
        result_.logged_test = state.gauges[state.posterior->leading[0]].key;
        result_.overall =
            modelled_moves(state, gaps.empty() ? std::vector{state.posterior->gaps.size() - 1} : gaps, std::nullopt);
        result_.explanation = state.why_stopped;
        if (state.outcome == Outcome::not_reproduced) {
            result_.overall = end_moves(state);
            const auto& lead = state.evidence.tests[state.posterior->leading[0]];
            const auto size =
                lead.is_share ? fmt::format("{:g}% of their runs", 100 * lead.least)
                              : fmt::format("{:g}%", 100 * config_.threshold.value_or(options_.settings.min_effect));
            const bool differ = std::ranges::any_of(state.posterior->leading, [&](std::size_t test) {
                const auto change = state.evidence.ends[test].widest();
                return !gaps.empty() && std::abs(change.value) > change.margin();
            });
            result_.explanation = !differ
                                      ? "Run in turn, the two ends do not differ by " + size + "."
                                      : "The two ends differ, but not by " + size + " in the direction being chased.";
            if (std::ranges::any_of(result_.overall, [](const TestMove& test) {
                    return test.key == failures_key() && test.move.before == 1;
                })) {
                explain("The run already fails at the start, or lacks a listed test.");
            } else if (!differ && config_.values.empty()) {
                explain("The cause may lie outside the repository, or the signal was noise.");
            }
            std::set<std::string> models;
            std::ranges::for_each(state.keys, [&](Key key) { models.insert(machine_of(*key)); });
            if (config_.recipe.runner == config::Runner::remote && !models.begin()->empty()) {
                explain("The models that were compared are " + text::join({models.begin(), models.end()}, ", ") + ".");
            }
        }
    }

    void name_suspects(const Line& line, const RangeState& state) {
        const auto& posterior = *state.posterior;
        for (std::size_t gap = 0; gap < posterior.gaps.size(); ++gap) {
            if (posterior.probability_of(gap) > least_suspicion) {
                result_.suspects.push_back(culprit_in(line, repositories_, config_, state, {gap}, 0));
            }
        }
        std::ranges::stable_sort(result_.suspects, std::greater{}, &Culprit::probability);
        result_.suspects.resize(std::min(most_suspects, result_.suspects.size()));
        result_.explanation = text::trim(state.why_stopped + " " + quieter_advice(config_.recipe));
        result_.more_runs = static_cast<std::size_t>(outlook(posterior, options_.confidence).runs);
    }

    /// Searches the lines inside a culprit of some probability, and gives the worst that stood in the way; else whether
    /// any had a change.
    Finding search_inside(const std::vector<Line>& lines, double probability, const Chased& chased) {
        const auto known = result_.culprits.size();
        auto worst = Finding::not_reproduced;
        for (const auto& inner : lines) {
            worst = std::max(worst, search(inner, false, chased));
        }
        for (auto& deeper : std::span(result_.culprits).subspan(known)) {
            deeper.probability *= probability;
        }
        return worst != Finding::inconclusive && result_.culprits.size() > known ? Finding::found : worst;
    }

    /// Records a commit that beat its parent, or else what it brought in. False if the budget ended in there.
    bool follow(const Line& line, std::size_t position, Culprit culprit, const Chased& chased) {
        const auto id = culprit.commit.id.substr(0, 10);
        std::optional<std::vector<Line>> branches;
        try {
            branches = repositories_.merged_lines(line, position);
        } catch (const Error& error) {
            explain(fmt::format("{}. {}", error.what(), error.hint()));
        }
        auto finding = branches ? search_inside(*branches, culprit.probability, chased) : Finding::unmeasured;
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
            const auto inner = repositories_.inner_lines(line, position);
            finding = search_inside(inner, culprit.probability, chased);
            if (finding == Finding::unmeasured) {
                explain(fmt::format("{} moves {}, whose commits cannot be measured with it.", id, inner[0].axis.name));
            }
        }
        if (finding != Finding::found) {
            result_.culprits.push_back(std::move(culprit));
        }
        return true;
    }

    /// Goes on from source between two prebuilt commits. No run of a prebuilt commit counts there.
    bool follow_from_source(const Line& line, const Gap& gap, Culprit culprit, const Chased& chased) {
        const auto source = repositories_.source_line(line, gap);
        const bool is_cut = source.at(0) != line.at(gap.after) || source.points.back().commit != line.at(gap.last);
        const auto finding = config_.recipe.can_build()
                                 ? search_inside({source}, culprit.probability, is_cut ? Chased{} : chased)
                                 : Finding::unmeasured;
        if (is_cut && finding == Finding::not_reproduced) {
            explain(fmt::format("The prebuilt commits {} and {} differ, but not through {}, their part of the range.",
                                line.at(gap.after).substr(0, 8), line.at(gap.last).substr(0, 8), source.title()));
            result_.outside.push_back(std::move(culprit));
            return true;
        }
        if (finding == Finding::not_reproduced) {
            explain(fmt::format("The prebuilt commits {} and {} differ, but builds of {} from source show less than "
                                "half of that change. The cause "
                                "may lie in how the prebuilt ones were made.",
                                line.at(gap.after).substr(0, 8), line.at(gap.last).substr(0, 8), source.title()));
        } else if (finding == Finding::unmeasured) {
            explain(is_cut ? "The candidates reach beyond the range that was asked for, to the next prebuilt commit."
                           : "");
            const auto& broken =
                measurer_.records().failure_of(source.points[0]) ? source.points[0] : source.points.back();
            explain(config_.recipe.can_build()
                        ? fmt::format("The ends of {} cannot be measured from source: {}.", source.title(),
                                      failure_at(broken))
                        : "With a `build`, the search would go on between the two prebuilt commits.");
        }
        if (finding != Finding::found) {
            result_.culprits.push_back(std::move(culprit));
        }
        return finding == Finding::found || finding == Finding::unmeasured;
    }

    [[nodiscard]] std::string failure_at(const Revision& revision) const {
        const auto failure = measurer_.records().last_failure(revision);
        return failure.cause + (failure.log.empty() ? "" : " (" + failure.log + ")");
    }

    /// Names what lies in a gap that runs in turn have confirmed. False if the search cannot be finished.
    bool conclude(const Line& line, const RangeState& state, std::size_t step, const Confirmation& proof) {
        const auto& gap = proof.gap;
        if (line.starts_aside && gap.after == 0 && !line.is_prebuilt()) {
            explain(fmt::format("The start{} is no ancestor of the end, and already differs from their merge base. "
                                "To find the commit on the start's own branch that did that, bisect {}..{}.",
                                line.axis.name.empty() ? "" : " in " + line.axis.name, line.at(1).substr(0, 12),
                                line.at(0).substr(0, 12)));
            return true;
        }
        auto culprit = culprit_in(line, repositories_, config_, state, state.posterior->hypotheses[0].gaps, step);
        culprit.moves = confirmed_moves(state, proof, culprit.moves);
        culprit.pairs = proof.pairs;
        if (const auto& gauge = state.gauges[proof.test]; gauge.is_share()) {
            const auto& [before, after] = proof.contrasts[proof.test].strikes;
            const auto count = [](double runs) { return static_cast<std::size_t>(runs); };
            culprit.struck = {.runs = {count(before.runs), count(after.runs)},
                              .struck = {count(before.struck), count(after.struck)},
                              .test = gauge.key,
                              .usual = gauge.usual};
            explain(what_strikes(measurer_.records(), gauge, culprit.sides));
        }
        Chased moved;
        for (const auto& move : culprit.moves) {
            const auto test = static_cast<std::size_t>(std::ranges::find(state.keys, move.key) - state.keys.begin());
            moved[move.key] = proof.contrasts[test].change.value;
        }
        if (line.is_prebuilt()) {
            return follow_from_source(line, gap, std::move(culprit), moved);
        }
        if (gap.size() == 1 && line.is_of_commits()) {
            return follow(line, gap.last, std::move(culprit), moved);
        }
        result_.culprits.push_back(std::move(culprit));
        return true;
    }

    Finding search(const Line& line, bool is_whole, const Chased& chased) {
        auto range = range_of(line, repositories_, config_);
        range.is_whole = is_whole;
        range.chased = chased;
        range.tests = focus_.tests;
        const auto state = search_range(measurer_, range, options_, observer_);
        if (!state.posterior) {
            return Finding::unmeasured;
        }
        result_.evidence.push_back(evidence_of(line, repositories_, measurer_, state));
        if (is_whole) {
            describe_whole(state);
        }
        if (state.outcome == Outcome::inconclusive) {
            name_suspects(line, state);
            return Finding::inconclusive;
        }
        if (state.outcome == Outcome::not_reproduced) {
            return Finding::not_reproduced;
        }
        const auto known = result_.culprits.size();
        const auto& gaps = state.posterior->hypotheses[0].gaps;
        for (std::size_t step = 0; step < gaps.size(); ++step) {
            if (!conclude(line, state, step,
                          *proof_of(state.evidence, state.posterior->gaps[gaps[step]], options_.confidence))) {
                return Finding::inconclusive;
            }
        }
        if (result_.culprits.size() > known) {
            return Finding::found;
        }
        return line.is_prebuilt() && !result_.outside.empty() ? Finding::not_reproduced : Finding::inconclusive;
    }

    Measurer& measurer_;
    const Repositories& repositories_;
    const config::Bisection& config_;
    const Focus& focus_;
    const SearchOptions& options_;
    const Observer& observer_;
    BisectionResult result_;
};

} // namespace

Range whole_range(const Causes& causes, const Repositories& repositories, const config::Bisection& config) {
    auto range = causes.lines.size() == 1 ? range_of(causes.lines[0], repositories, config)
                                          : range_over(causes.joints, "what changed");
    range.is_whole = true;
    // The cause's own line is confirmed in turn anyway, so that is not done twice where each turn takes a build.
    range.needs_proof = causes.lines.size() == 1 || config.recipe.keep_builds || config.recipe.build.empty();
    return range;
}

BisectionResult search_lines(Measurer& measurer, const Repositories& repositories, const Causes& causes,
                             const Focus& focus, const SearchOptions& options, const Observer& observer) {
    return LineSearch(measurer, repositories, focus, options, observer).run(causes);
}

} // namespace regress::bisect
