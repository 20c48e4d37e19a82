#include "app/explain.h"

#include "analysis/explain.h"
#include "git/working_tree.h"
#include "ingest/profile.h"
#include "support/console.h"
#include "workspace/profiling.h"

#include <fmt/core.h>

namespace regress::app {

Explanation explain_revisions(workspace::Workbench& bench, const bisect::Sides& sides) {
    console::activity("profiling both sides");
    const auto before = ingest::load_profile(workspace::profile(bench, sides[0]));
    const auto after = ingest::load_profile(workspace::profile(bench, sides[1]));
    auto diff = git::diff(git::Repository(bench.config().recipe.repo), sides[0].at(""), sides[1].at(""));
    auto explanation = analysis::explain(before, after, diff.definitions);
    explanation.files = std::move(diff.files);
    return explanation;
}

std::optional<Explanation> try_to_explain(workspace::Workbench& bench, const bisect::Sides& sides) {
    try {
        return explain_revisions(bench, sides);
    } catch (const Error& error) {
        console::warn(fmt::format("there is no profile: {}\n{}", error.what(), error.hint()));
        return std::nullopt;
    }
}

Explanation explain_files(const fs::path& base, const fs::path& next) {
    const auto before = ingest::load_profile(base);
    return analysis::explain(before, ingest::load_profile(next), {});
}

} // namespace regress::app
