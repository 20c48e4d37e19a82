#include "bisect/revision.h"

#include <fmt/format.h>

namespace regress::bisect {

Sides ends_of(const config::Bisection& config) {
    Sides ends{Revision{config.start}, Revision{config.end}};
    for (const auto& [name, other] : config.recipe.repositories) {
        ends[0].others[name] = other.start;
        ends[1].others[name] = other.end;
    }
    if (!config.packages.empty()) {
        ends[0].packages = 0;
        ends[1].packages = config.packages.size();
    }
    if (!config.values.empty()) {
        ends[0] = ends[1];
        ends[0].value = config.values.front();
        ends[1].value = config.values.back();
    }
    if (config.prebuilt.contains(ends[0].commit) && config.prebuilt.contains(config.end)) {
        ends = {prebuilt_at(ends[0], ends[0].commit, config), prebuilt_at(ends[1], config.end, config)};
    }
    return ends;
}

Revision prebuilt_at(Revision revision, const std::string& commit, const config::Bisection& config) {
    revision.commit = commit;
    revision.prebuilt = config.prebuilt.at(commit);
    return revision;
}

std::string short_name(const Revision& revision) {
    return revision.value.value_or(revision.commit.substr(0, 12));
}

std::string full_name(const Revision& revision) {
    auto name = fmt::format("{:.10}", revision.commit);
    for (const auto& [path, commit] : revision.submodules) {
        name += fmt::format(", /{} {:.10}", path, commit);
    }
    name += revision.packages ? fmt::format(", packages {}", *revision.packages) : "";
    name += revision.prebuilt ? ", prebuilt " + *revision.prebuilt : "";
    name += revision.value ? ", value " + *revision.value : "";
    for (const auto& [other, commit] : revision.others) {
        name += fmt::format(", {} {:.10}", other, commit);
    }
    return name;
}

} // namespace regress::bisect
