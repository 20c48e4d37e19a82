#pragma once

#include "bisect/measurer.h"
#include "ingest/reader.h"
#include "model/profile.h"
#include "runner/executor.h"
#include "workspace/checkouts.h"
#include "workspace/journal.h"
#include "workspace/run_results.h"

namespace regress::workspace {

struct WorkOptions {
    fs::path folder;
    bool restart = false;
    ingest::Options reading;
    std::size_t jobs = 1;
    bool only_profiles = false; ///< nothing is run but the profiler
};

/// Builds and runs revisions in a folder that it locks, and journals everything before anyone sees it.
class WorkFolder : public Measurer {
public:
    /// `config` has its ends resolved. A round that an earlier process left unfinished is finished first. Kept
    /// builds that prove to disturb each other are given up, with a warning, for one checkout.
    WorkFolder(config::Bisection config, const WorkOptions& options);

    void measure(Round round) override;
    [[nodiscard]] const Records& records() const override { return journal_.records(); }
    [[nodiscard]] const config::Bisection& config() const override { return config_; }
    [[nodiscard]] bool is_built(const Revision& revision) const override { return checkouts_.is_built(revision); }
    void require(const Revision& revision, std::string_view role) const override;

    /// Builds a revision, profiles one run of it, and gives the profile's file or folder.
    [[nodiscard]] fs::path profile(const Revision& revision);

    /// What the reader of the result should know about how it was measured.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

private:
    void carry_out(std::size_t round);
    void build(const std::set<Revision>& revisions, std::size_t round);
    void run(std::size_t round, std::span<const std::size_t> tasks);
    [[nodiscard]] std::size_t steps_done(std::size_t round, std::size_t task) const;

    void record_build(BuildRecord record);
    void warm_up(const Revision& revision, std::size_t round);
    [[nodiscard]] runner::Command command_for(const Revision& revision, const fs::path& log,
                                              const Metering& metering) const;

    void build_ends();
    void check_kept_builds();
    void give_up_kept_builds(const std::string& cause);
    void warn_once(const std::string& warning);

    WorkOptions options_;
    FileDescriptor lock_;
    config::Bisection config_;
    Journal journal_;
    Checkouts checkouts_;
    std::unique_ptr<runner::Executor> executor_;
    runner::Counter counter_ = runner::Counter::none;
    std::vector<std::string> warnings_;
    std::optional<fs::path> installed_; ///< what the second build put outside its checkout
};

} // namespace regress::workspace
