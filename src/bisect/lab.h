#pragma once

#include "bisect/workspace.h"
#include "config/bisection.h"
#include "ingest/reader.h"
#include "runner/executor.h"

namespace regress::bisect {

struct LabOptions {
    fs::path folder;
    bool restart = false;
    ingest::Options reading;
};

/// Builds and runs revisions in a work folder that it locks, and journals everything before anyone sees it.
class Lab {
public:
    /// `config` has its ends resolved. A round that an earlier process left unfinished is finished first.
    Lab(config::Bisection config, const LabOptions& options);

    /// Builds what the round needs and runs it. A revision that does not build is passed over.
    void measure(Round round);

    [[nodiscard]] const Journal& journal() const { return journal_; }
    [[nodiscard]] const config::Bisection& config() const { return config_; }
    [[nodiscard]] const ingest::Options& reading() const { return options_.reading; }
    [[nodiscard]] bool is_built(const Revision& revision) const { return workspace_.is_built(revision); }

    /// Why a revision cannot be measured: its build failed, or its runs did twice and never worked.
    struct Failure {
        std::string cause;
        fs::path log;
    };
    [[nodiscard]] std::optional<Failure> failure_of(const Revision& revision) const;

    /// Throws, with the end of the log, if a revision that is indispensable cannot be measured. A later process
    /// tries it again.
    void require(const Revision& revision, std::string_view role) const;

    /// The mean times so far, and their total.
    struct Times {
        double build = 0;
        double run = 0;
        double total = 0;
    };
    [[nodiscard]] Times times() const;

private:
    void carry_out(std::size_t round);
    void build(const std::set<Revision>& revisions, std::size_t round);
    void run(std::size_t round, std::span<const std::size_t> tasks);

    [[nodiscard]] std::size_t steps_done(std::size_t round, std::size_t task) const;

    config::Bisection config_;
    LabOptions options_;
    FileDescriptor lock_;
    Journal journal_;
    Workspace workspace_;
    std::unique_ptr<runner::Executor> executor_;
};

} // namespace regress::bisect
