#pragma once

#include "git/checkout.h"
#include "workspace/leftovers.h"
#include "workspace/terms.h"

#include <set>

namespace regress::workspace {

/// The checkouts under a work folder: one that is reused, or with `keep_builds` one for each revision. Each holds
/// the repository under test in `src`, and other repositories beside it under their names.
class Checkouts {
public:
    Checkouts(const config::Bisection& config, fs::path folder);

    [[nodiscard]] fs::path source_of(const Revision& revision) const { return slot_of(revision) / "src"; }
    [[nodiscard]] bool is_built(const Revision& revision) const;

    /// Whether one checkout can go from one revision to the other without a build.
    [[nodiscard]] bool share_build(const Sides& sides) const;

    /// Whether the checkout holds the build of another revision, which serves this one too.
    [[nodiscard]] bool has_build_for(const Revision& revision) const;

    /// Takes out of a built checkout what its runs left of their results. `output` is that of the latest.
    void tidy(const Revision& revision, const fs::path& output, const ingest::Options& reading);

    /// Checks a revision out. What the last build left stays, for an incremental one, only if the recipe and the
    /// variant are the same: no build tool knows of those.
    void prepare(const Revision& revision);
    void mark_built(const Revision& revision);
    void remove(const Revision& revision);

    /// Removes the builds that were used longest ago until the rest fit the disk budget.
    void trim(const std::set<Revision>& in_use);

    /// A digest of the recipe's artifacts in a built checkout. Throws if one is missing. Empty if it is prebuilt.
    [[nodiscard]] std::string artifacts_of(const Revision& revision) const;

    /// `REGRESS_COMMIT`, the variant, the place and commit of each other repository, and those of compile caches.
    [[nodiscard]] Labels variables(const Revision& revision) const;

private:
    [[nodiscard]] fs::path slot_of(const Revision& revision) const;
    [[nodiscard]] std::string requirements_for(const Revision& revision) const;
    [[nodiscard]] std::string variant_of(const Revision& revision) const;
    void check_out(const Revision& revision, git::Leftovers leftovers) const;

    const config::Recipe& recipe_;
    const std::vector<Difference>& packages_;
    std::string recipe_digest_;
    fs::path folder_;
    git::Repository repository_;
    std::map<fs::path, double> sizes_;
    Leftovers leftovers_;
    std::optional<Revision> last_built_; ///< by this process
};

/// A digest of the files that the recipe carries into every checkout; empty if there are none.
[[nodiscard]] std::string carried_digest(const config::Recipe& recipe);

} // namespace regress::workspace
