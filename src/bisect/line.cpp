#include "bisect/line.h"

#include "analysis/suspects/suspects.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace regress::bisect {
namespace {

/// What each point after the first weighs before anything is measured. Empty where all weigh alike.
std::vector<double> weights_of(const Line& line, const Repositories& repositories, const config::Bisection& config) {
    // A build may read what looks like documentation, so such a commit is unlikely, and never impossible.
    constexpr double of_documentation = 0.05;
    // A ranking is only a guess, so the other commits always keep a quarter of the belief. Scores must reach far
    // beyond those of shared words before the suspects get most of the rest.
    constexpr double most_for_suspects = 0.75;
    constexpr double telling_score = 15;
    if (!line.is_of_commits() || line.last() > analysis::commits_scored) {
        return {};
    }
    std::vector<double> weights;
    std::vector<double> scores;
    for (const auto& files : repositories.files_changed(line)) {
        weights.push_back(!files.empty() && std::ranges::all_of(files, analysis::is_documentation) ? of_documentation
                                                                                                   : 1);
        const auto named = config.suspects.find(line.at(weights.size()));
        scores.push_back(named == config.suspects.end() ? 0 : named->second);
    }
    const double all_weights = std::reduce(weights.begin(), weights.end());
    const double all_scores = std::reduce(scores.begin(), scores.end());
    const double for_a_point = most_for_suspects / (all_scores + telling_score);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        weights[i] = (1 - for_a_point * all_scores) * weights[i] / all_weights + for_a_point * scores[i];
    }
    return weights;
}

} // namespace

Subject Axis::subject() const {
    return part == Part::value ? Subject::value : (part == Part::packages ? Subject::package : Subject::commit);
}

const std::string& Axis::label_in(const Revision& revision) const {
    if (part == Part::other || part == Part::submodule) {
        return (part == Part::other ? revision.others : revision.submodules).at(name);
    }
    return part == Part::value && revision.value ? *revision.value : revision.commit;
}

Revision Axis::with(Revision context, const std::string& label) const {
    if (part == Part::other || part == Part::submodule) {
        (part == Part::other ? context.others : context.submodules)[name] = label;
    } else if (part == Part::value) {
        context.value = label;
    } else {
        context.commit = label;
    }
    return context;
}

std::string Line::title() const {
    if (!is_of_commits()) {
        return axis.subject() == Subject::value ? at(0) + ".." + at(last()) : "the packages";
    }
    return fmt::format("{}{:.8}..{:.8}", is_prebuilt() ? "prebuilt " : (axis.name.empty() ? "" : axis.name + " "),
                       at(0), at(last()));
}

std::vector<Revision> points_at(const std::vector<std::string>& labels, const Axis& axis, const Revision& context) {
    std::vector<Revision> points(labels.size());
    std::ranges::transform(labels, points.begin(), [&](const std::string& label) { return axis.with(context, label); });
    return points;
}

Causes reversed(const Causes& causes) {
    Causes other{.lines = {causes.lines.rbegin(), causes.lines.rend()}, .joints = {causes.joints[0]}};
    for (auto& line : other.lines) {
        const bool is_prebuilt = line.is_prebuilt();
        for (auto& point : line.points) {
            auto own = other.joints.back();
            if (line.axis.part == Axis::Part::packages) {
                own.packages = point.packages;
            } else {
                own = line.axis.with(std::move(own), line.axis.label_in(point));
            }
            own.prebuilt = is_prebuilt ? point.prebuilt : own.prebuilt;
            point = std::move(own);
        }
        other.joints.push_back(line.points.back());
    }
    return other;
}

Range range_over(const std::vector<Revision>& points, std::string title) {
    auto places = std::make_shared<std::map<std::reference_wrapper<const Revision>, std::size_t,
                                            std::less<Revision>>>(); // NOLINT(modernize-use-transparent-functors)
    for (std::size_t i = 0; i < points.size(); ++i) {
        places->emplace(points[i], i);
    }
    return {std::move(title), points.size() - 1, [&points](std::size_t position) { return points[position]; },
            [places](const Revision& revision) {
                const auto found = places->find(revision);
                return found == places->end() ? std::nullopt : std::optional(found->second);
            }};
}

Range range_of(const Line& line, const Repositories& repositories, const config::Bisection& config) {
    auto range = range_over(line.points, line.title());
    range.subject = line.axis.subject();
    range.prior = Prior(weights_of(line, repositories, config));
    return range;
}

} // namespace regress::bisect
