#pragma once

#include "runner/gpu.h"
#include "workspace/builder.h"
#include "workspace/run_results.h"

namespace regress::workspace {

/// Carries out rounds of runs in a work folder, and journals everything before anyone sees it.
class Workbench : public Measurer {
public:
    /// Opens the journal, and runs nothing. `config` is resolved.
    Workbench(config::Bisection config, const WorkFolder& folder, WorkOptions options);

    void measure(Round round) override;
    [[nodiscard]] const Records& records() const override { return journal_.records(); }
    [[nodiscard]] const config::Bisection& config() const override { return config_; }
    [[nodiscard]] bool is_built(const Revision& revision) const override {
        return builder_.checkouts().is_built(revision);
    }
    [[nodiscard]] bool share_build(const Sides& sides) const override {
        return builder_.checkouts().share_build(sides);
    }
    [[nodiscard]] bool is_ready(const Revision& revision) const override {
        return is_built(revision) || builder_.checkouts().has_build_for(revision);
    }
    void discard_build(const Revision& revision) override { builder_.checkouts().remove(revision); }
    [[noreturn]] void fail(const Revision& revision, std::string_view role) const override;

    /// Finishes the last round, which an earlier process may have left open.
    void finish_round();

    /// Builds a revision and warms it up, outside any round.
    void prepare(const Revision& revision);

    /// The recipe's `run` for a revision that is built, as `execute` takes it.
    [[nodiscard]] runner::Command command_for(const Revision& revision, const std::string& log_name,
                                              const Metering& metering, const Selection& tests) const;
    [[nodiscard]] runner::Executor& executor() { return *executor_; }

    /// What the reader of the result should know about how it was measured.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// Whether all that is on record was measured by an earlier process.
    [[nodiscard]] bool only_replays() const { return runs_at_first_ > 0 && records().runs.size() == runs_at_first_; }
    void warn_once(const std::string& warning);

private:
    void build(const std::set<Revision>& revisions, std::size_t round);
    void run(std::size_t round, std::span<const std::size_t> tasks);
    void tidy(const Revision& revision, const fs::path& log);
    [[nodiscard]] std::size_t steps_done(std::size_t round, std::size_t task) const;
    [[nodiscard]] fs::path tests_file(const Selection& tests) const;
    [[nodiscard]] bool runs_overlap() const {
        return config_.recipe.runner == config::Runner::remote && options_.jobs > 1;
    }

    config::Bisection config_;
    const WorkFolder& folder_;
    WorkOptions options_;
    Journal journal_;
    std::size_t runs_at_first_;
    std::unique_ptr<runner::Executor> executor_;
    Builder builder_;
    runner::Counter counter_ = runner::Counter::none;
    std::optional<runner::GpuWatcher> gpu_; ///< if the runs are made on this machine
    std::vector<std::string> warnings_;
};

/// Takes the folder, and does `work` at a workbench in it. `ends` are two revisions that are expected to differ. If
/// kept builds prove to disturb each other, `work` starts again with one checkout, and a warning. `first` comes before
/// anything else is built, and says whether it has done all that is needed.
void work_in(const WorkOptions& options, config::Bisection config, const Sides& ends,
             const std::function<void(Workbench&)>& work, const std::function<bool(Workbench&)>& first = {});

/// The lines that an error shows of a log.
constexpr std::size_t log_lines_shown = 15;

} // namespace regress::workspace
