#include "workspace/builder.h"

#include "workspace/installs.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::workspace {
namespace {

std::string build_name(std::size_t round) {
    return fmt::format("build-{}", round);
}

} // namespace

Builder::Builder(const config::Bisection& config, const WorkFolder& folder, Journal& journal,
                 runner::Executor& executor, bool watches)
    : recipe_(config.recipe), folder_(folder), journal_(journal), executor_(executor),
      checkouts_(config, folder.checkouts()), watches_(watches && config.recipe.keep_builds) {}

const std::string& Builder::script_for(const Revision& revision) const {
    return revision.prebuilt.has_value() ? recipe_.prebuilt.install : recipe_.build;
}

/// How many other revisions have been built by the same command.
std::size_t Builder::built_like(const Revision& revision) const {
    std::set<Revision> others;
    for (const auto& build : journal_.records().builds) {
        if (build.failure.empty() && build.revision != revision &&
            build.revision.prebuilt.has_value() == revision.prebuilt.has_value()) {
            others.insert(build.revision);
        }
    }
    return others.size();
}

std::vector<Revision> Builder::build(const std::set<Revision>& revisions, std::size_t round) {
    const auto& builds = journal_.records().builds;
    std::vector<Revision> wanted;
    std::ranges::copy_if(revisions, std::back_inserter(wanted), [&](const Revision& revision) {
        const auto tried =
            std::ranges::find(builds, folder_.relative(folder_.log(revision, build_name(round))), &BuildRecord::log);
        return !checkouts_.is_built(revision) && (tried == builds.end() || tried->failure.empty());
    });
    // The first build may well install what all commits need, so it is the second that is watched.
    auto left = std::span(wanted);
    for (; watches_ && !left.empty() && !script_for(left[0]).empty() && built_like(left[0]) < 2;
         left = left.subspan(1)) {
        const auto before = built_like(left[0]) == 1 ? std::optional(install_times()) : std::nullopt;
        build_at_once(left.first(1), round);
        if (const auto path = before ? installed_since(*before) : std::nullopt) {
            throw SharedBuilds{"the build installs " + path->string() + ", outside its checkout"};
        }
    }
    build_at_once(left, round);
    checkouts_.trim(revisions);
    return wanted;
}

void Builder::build_at_once(std::span<const Revision> revisions, std::size_t round) {
    std::vector<runner::Task> tasks;
    std::vector<Revision> building;
    for (const auto& revision : revisions) {
        const auto log = folder_.log(revision, build_name(round));
        const bool has_build = checkouts_.has_build_for(revision);
        checkouts_.prepare(revision);
        fs::create_directories(log.parent_path());
        if (has_build || (script_for(revision).empty() && recipe_.artifacts.empty())) {
            checkouts_.mark_built(revision);
            continue;
        }
        tasks.push_back({build_name(round) + "-" + name_of(revision),
                         {{script_for(revision), checkouts_.source_of(revision), checkouts_.variables(revision), log,
                           recipe_.build_timeout}}});
        building.push_back(revision);
    }
    if (tasks.empty()) {
        return;
    }
    executor_.execute(tasks, runner::Overlap::allowed,
                      [&](std::size_t task, std::size_t /*step*/, const runner::Finished& finished) {
                          const std::string step = building[task].prebuilt.has_value() ? "the install " : "the build ";
                          record({building[task], finished.ending == runner::Ending::ok ? "" : step + finished.cause,
                                  finished.seconds, folder_.relative(tasks[task].steps[0].log), round});
                      });
}

void Builder::record(BuildRecord record) {
    try {
        record.artifacts = record.failure.empty() ? checkouts_.artifacts_of(record.revision) : "";
    } catch (const Error& error) {
        record.failure = error.what();
    }
    journal_.add(record);
    if (record.failure.empty()) {
        checkouts_.mark_built(record.revision);
    }
}

} // namespace regress::workspace
