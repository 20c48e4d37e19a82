#pragma once

#include "runner/executor.h"
#include "workspace/checkouts.h"
#include "workspace/journal.h"
#include "workspace/work_folder.h"

namespace regress::workspace {

/// Thrown when kept builds prove to disturb each other.
struct SharedBuilds {
    std::string cause;
};

/// Makes revisions ready to run: checks them out, and builds or installs them.
class Builder {
public:
    /// `watches` is whether to look for kept builds that install outside their checkouts.
    Builder(const config::Bisection& config, const WorkFolder& folder, Journal& journal, runner::Executor& executor,
            bool watches);

    /// Builds those that are not built and have not failed in this round, all at once. Gives those that it tried.
    std::vector<Revision> build(const std::set<Revision>& revisions, std::size_t round);

    [[nodiscard]] Checkouts& checkouts() { return checkouts_; }
    [[nodiscard]] const Checkouts& checkouts() const { return checkouts_; }

private:
    [[nodiscard]] const std::string& script_for(const Revision& revision) const;
    [[nodiscard]] std::size_t built_like(const Revision& revision) const;
    void build_at_once(std::span<const Revision> revisions, std::size_t round);
    void record(BuildRecord record);

    const config::Recipe& recipe_;
    const WorkFolder& folder_;
    Journal& journal_;
    runner::Executor& executor_;
    Checkouts checkouts_;
    bool watches_;
};

} // namespace regress::workspace
