#include "workspace/causes.h"

#include "model/packages.h"
#include "support/console.h"
#include "support/text.h"
#include "workspace/clones.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::workspace {
namespace {

enum class Side { before, after };

/// The prebuilt commit that is nearest among a commit's ancestors, or among its descendants.
std::optional<std::string> nearest_prebuilt(const git::Repository& repository, const Labels& prebuilt,
                                            const std::string& commit, Side side) {
    const auto lies_beyond = [&](const std::string& far, const std::string& near) {
        return repository.merge_base(far, near) == (side == Side::before ? far : near);
    };
    // Dates only spare most of the walks, each of which is slow in a large repository.
    const double time = repository.describe(commit).time;
    std::multimap<double, std::string> by_distance;
    for (const auto& entry : prebuilt) {
        by_distance.emplace((side == Side::before ? -1 : 1) * (repository.describe(entry.first).time - time),
                            entry.first);
    }
    std::optional<std::pair<double, std::string>> nearest;
    for (auto at = by_distance.lower_bound(0); at != by_distance.end() && (!nearest || at->first == nearest->first);
         ++at) {
        if (lies_beyond(at->second, commit) && (!nearest || lies_beyond(nearest->second, at->second))) {
            nearest = *at;
        }
    }
    return nearest ? std::optional(nearest->second) : std::nullopt;
}

/// Gives the source line itself where prebuilt commits would not shorten the search.
Line prebuilt_line(const Line& source, const config::Bisection& config) {
    const git::Repository repository(source.repository);
    std::vector<std::string> commits;
    for (const auto& point : source.points) {
        if (config.prebuilt.contains(point.commit)) {
            commits.push_back(point.commit);
        }
    }
    if (config.recipe.can_build() && (commits.empty() || source.starts_aside)) {
        return source;
    }
    for (const auto side : {Side::before, Side::after}) {
        const bool is_start = side == Side::before;
        const auto& end = is_start ? config.start : config.end;
        if (config.prebuilt.contains(end)) {
            continue;
        }
        if (const auto beyond = nearest_prebuilt(repository, config.prebuilt, end, side)) {
            commits.insert(is_start ? commits.begin() : commits.end(), *beyond);
        }
    }
    if (commits.size() < 2) {
        return config.recipe.can_build()
                   ? source
                   : throw input_error(
                         "no two prebuilt commits enclose any of the range, and the recipe has no `build`",
                         "Widen the range, or add a `build`.");
    }
    Line line{.repository = source.repository, .starts_aside = source.starts_aside && commits[0] == config.start};
    for (const auto& commit : commits) {
        line.points.push_back(bisect::prebuilt_at(source.points[0], commit, config));
    }
    return line;
}

/// A search that left such packages out in silence would clear them without having tried them.
void tell_of_uninstallable(const config::Bisection& config, const std::vector<Line>& other_lines) {
    constexpr std::size_t longest_list = 200;
    constexpr const char* remedy =
        "Write the versions into `packages`. `conda list` has them, and `pip freeze` does not.";
    std::vector<std::string> names;
    for (const auto& package : config.packages) {
        if (!is_installable(package.before) || !is_installable(package.after)) {
            names.push_back(package.name);
        }
    }
    if (names.empty()) {
        return;
    }
    const auto message = "no version is known to install for " + text::shorten(text::join(names, ", "), longest_list);
    if (other_lines.empty() && names.size() == config.packages.size()) {
        throw input_error(message + ", and nothing else changed", remedy);
    }
    console::warn(fmt::format("{}, so that change is not tried. {}", message, remedy));
}

} // namespace

Causes causes_of(const config::Bisection& config) {
    Causes causes{.joints = {ends_of(config)[0]}};
    auto& joints = causes.joints;
    const auto add = [&](Line line) {
        joints.back() = line.points.front();
        joints.push_back(line.points.back());
        causes.lines.push_back(std::move(line));
    };
    if (!config.values.empty()) {
        const Axis axis{Axis::Part::value};
        add({.axis = axis, .points = points_at(config.values, axis, joints.back())});
        require_buildable(causes.ends(), config);
        return causes;
    }
    if (config.start != config.end) {
        joints.back().prebuilt.reset();
        auto source = line_between(git::Repository(config.recipe.repo), {}, joints.back(), config.start, config.end);
        add(config.prebuilt.empty() ? std::move(source) : prebuilt_line(source, config));
    }
    for (const auto& [name, other] : config.recipe.repositories) {
        if (other.start != other.end) {
            add(line_between(git::Repository(other.path), {Axis::Part::other, name}, joints.back(), other.start,
                             other.end));
        }
    }
    if (!config.packages.empty()) {
        tell_of_uninstallable(config, causes.lines);
        Line line{.axis = {Axis::Part::packages}};
        for (std::size_t changed = 0; changed <= config.packages.size(); ++changed) {
            line.points.emplace_back(joints.back()).packages = changed;
        }
        add(std::move(line));
    }
    if (causes.lines.empty()) {
        throw input_error("the start and the end are the same commit, " + config.start.substr(0, 12),
                          "The cause lies outside the repository. To search for it, give `packages` or --values.");
    }
    require_buildable(causes.ends(), config);
    return causes;
}

void require_buildable(const Sides& sides, const config::Bisection& config) {
    for (const auto& side : sides) {
        if (const auto& commit = side.commit; !config.prebuilt.contains(commit) && !config.recipe.can_build()) {
            throw input_error(fmt::format("{} is not prebuilt, and the recipe has no `build`", commit.substr(0, 12)),
                              "Choose a commit that `list` prints, or add a `build`.");
        }
    }
}

} // namespace regress::workspace
