#include "app/explain.h"

#include "analysis/profiles/explain.h"
#include "app/history_source.h"
#include "git/working_tree.h"
#include "ingest/profile_files.h"
#include "support/console.h"
#include "support/text.h"
#include "workspace/profiling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::app {
namespace {

/// A harness that runs for a fixed time repeats slower code less often, so its totals say nothing of the code's cost.
/// That shows as one revision doing other work when it is slowed down.
void require_fixed_work(const Costing& sides, const Costing& speeds) {
    // A runtime's timers and background threads move a count by less than this share of it.
    constexpr double least_of_total = 0.05;
    // Below this share of the difference between the sides, the table still names the right functions.
    constexpr double least_of_difference = 0.25;
    if (std::abs(speeds.difference()) >
        std::max(least_of_total * speeds.base, least_of_difference * std::abs(sides.difference()))) {
        throw input_error(
            fmt::format("the run's work depends on its speed, so its profiles cannot be compared: slowed down, the "
                        "base ran {:.0f}% {} instructions",
                        100 * std::abs(speeds.difference()) / speeds.base, speeds.difference() < 0 ? "fewer" : "more"),
            "Have the harness run a fixed number of iterations, and not for a fixed time, as with Go's "
            "-benchtime=100x or Google Benchmark's --benchmark_min_time=100x.");
    }
}

} // namespace

Explanation explain_revisions(workspace::Workbench& bench, const Sides& sides) {
    const auto& recipe = bench.config().recipe;
    std::array<Profiles, 2> profiles;
    std::array<std::size_t, 2> runs{};
    const auto add = [&](std::size_t side) {
        console::activity("profiling both sides");
        auto run = workspace::profile(bench, sides.at(side), runs.at(side)++);
        std::ranges::move(ingest::load_profiled_run(run.path), std::back_inserter(profiles.at(side)));
        return run;
    };
    const auto slowed = workspace::slowed_profile(bench, sides[0], add(0));
    const auto wanted = profiles[0][0].is_exact() ? 1 : recipe.profile_runs;
    // The sides take turns, so that a slow spell of the machine falls on both, unless each turn would cost a build.
    const bool takes_turns = recipe.keep_builds || !recipe.builds();
    while (runs[0] + runs[1] < 2 * wanted) {
        add(runs[0] < wanted && (!takes_turns || runs[0] == runs[1]) ? 0 : 1);
    }
    auto diff = git::diff(git::Repository(recipe.repo), sides[0].commit, sides[1].commit);
    auto explanation = analysis::explain(profiles[0], profiles[1], diff.definitions);
    if (slowed) {
        require_fixed_work(explanation.work,
                           analysis::explain(profiles[0], ingest::load_profiled_run(*slowed), {}).work);
    }
    explanation.files = std::move(diff.files);
    return explanation;
}

std::optional<Explanation> try_to_explain(workspace::Workbench& bench, const Sides& sides) {
    try {
        return explain_revisions(bench, sides);
    } catch (const Error& error) {
        console::warn(fmt::format("there is no profile: {}\n{}", error.what(), error.hint()));
        return std::nullopt;
    }
}

Profiles load_profiles(std::span<const fs::path> files, const std::string& place) {
    std::vector<std::string> warnings;
    auto profiles = ingest::load_profiles(files, place, warnings);
    std::ranges::for_each(warnings, [](const std::string& warning) { console::warn(text::printable(warning)); });
    return profiles;
}

bool are_profiles(const std::string& base, const std::string& next, const fs::path& repo) {
    const auto is_revision = [&](const std::string& side) {
        const auto repository = repository_here(fs::exists(repo) ? repo.string() : "");
        return side == "." || (repository && repository->find(side));
    };
    std::error_code absent;
    const auto is_profile = [&](const std::string& side) { return fs::exists(side, absent) && !is_revision(side); };
    return (fs::is_regular_file(base, absent) && fs::is_regular_file(next, absent)) || is_profile(base) ||
           is_profile(next);
}

Explanation explain_files(const fs::path& base, const fs::path& next) {
    const auto before = load_profiles(ingest::profile_files(base), base.string());
    return analysis::explain(before, load_profiles(ingest::profile_files(next), next.string()), {});
}

} // namespace regress::app
