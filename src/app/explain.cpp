#include "app/explain.h"

#include "analysis/explain.h"
#include "git/working_tree.h"
#include "ingest/profile.h"
#include "support/console.h"

namespace regress::app {

Explanation explain_revisions(workspace::WorkFolder& folder, const bisect::Revision& base,
                              const bisect::Revision& next) {
    console::activity("profiling both sides");
    const auto before = ingest::load_profile(folder.profile(base));
    const auto after = ingest::load_profile(folder.profile(next));
    auto diff = git::diff(git::Repository(folder.config().recipe.repo), base.at(""), next.at(""));
    auto explanation = analysis::explain(before, after, diff.definitions);
    explanation.files = std::move(diff.files);
    return explanation;
}

Explanation explain_files(const fs::path& base, const fs::path& next) {
    const auto before = ingest::load_profile(base);
    return analysis::explain(before, ingest::load_profile(next), {});
}

} // namespace regress::app
