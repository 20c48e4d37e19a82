#include "bisect/findings.h"

#include "bisect/moves.h"
#include "model/wording.h"

#include <fmt/format.h>

namespace regress::bisect {

Culprit culprit_in(const Line& line, const Repositories& repositories, const config::Bisection& config,
                   const RangeState& state, const std::vector<std::size_t>& gaps, std::size_t step) {
    const auto& posterior = state.posterior.value();
    const auto& gap = posterior.gaps[gaps[step]];
    Culprit culprit{.subject = line.axis.subject(),
                    .repository = line.axis.name,
                    .probability = posterior.probability_of(gaps[step]),
                    .moves = modelled_moves(state, gaps, step),
                    .via = line.via,
                    .sides = {line.points[gap.after], line.points[gap.last]}};
    if (line.is_of_commits()) {
        // Of a broken stretch, the first commit is the likeliest to have done more than break the build.
        culprit.commit = repositories.describe(line, line.is_prebuilt() ? gap.last : gap.after + 1);
        culprit.candidates = repositories.commits_in(line, gap);
        return culprit;
    }
    const bool is_value = line.axis.subject() == Subject::value;
    culprit.difference =
        is_value ? Difference{"", line.at(gap.after), line.at(gap.after + 1)} : config.packages[gap.after];
    for (auto position = gap.after; position < gap.last; ++position) {
        culprit.candidates.push_back(is_value ? line.at(position + 1) : config.packages[position].name);
    }
    return culprit;
}

std::string what_strikes(const Records& records, const Gauge& gauge, const Sides& sides) {
    std::vector<double> figures;
    std::string log;
    for (const auto& run : records.runs) {
        const auto figure = run.figure(gauge.key);
        if (figure && gauge.read(*figure) > 0 && std::ranges::count(sides, run.revision) > 0) {
            figures.push_back(*figure);
            log = run.log;
        }
    }
    if (!gauge.usual) {
        return log.empty() ? "" : fmt::format("The work folder's {} is of a run that failed.", log);
    }
    std::ranges::sort(figures);
    return figures.empty() ? ""
                           : fmt::format("The outliers gave from {} to {}.", human(figures.front(), gauge.key),
                                         human(figures.back(), gauge.key));
}

RangeEvidence evidence_of(const Line& line, const Repositories& repositories, const Measurer& measurer,
                          const RangeState& state) {
    const auto& posterior = state.posterior.value();
    const auto lead = posterior.leading.front();
    std::map<std::size_t, PointEvidence> rows;
    for (const auto& run : state.evidence.tests[lead].runs) {
        rows[run.position].values.push_back(state.scales[lead].from(run.value));
    }
    for (const auto position : state.evidence.broken) {
        rows[position].failure = measurer.records()
                                     .failure_of(line.points[position])
                                     .value_or(Records::Failure{"the runs lack the tests that moved"})
                                     .cause;
    }
    for (std::size_t gap = 0; gap < posterior.gaps.size(); ++gap) {
        rows[posterior.gaps[gap].last].probability = posterior.probability_of(gap);
    }
    const auto last = line.last();
    RangeEvidence evidence{line.title(), line.axis.subject(), state.keys[lead],
                           line.is_prebuilt() ? repositories.commits_in(line, {0, last}).size() : last,
                           state.evidence.tests[lead].is_share};
    for (auto& [position, row] : rows) {
        row.position = position;
        if (line.is_of_commits()) {
            row.commit = line.at(position);
            row.subject = repositories.describe(line, position).subject;
        } else if (line.axis.subject() == Subject::value) {
            row.subject = line.at(position);
        } else {
            row.subject = position == 0 ? "none changed" : "up to " + measurer.config().packages[position - 1].name;
        }
        evidence.rows.push_back(std::move(row));
    }
    return evidence;
}

} // namespace regress::bisect
