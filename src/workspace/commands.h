#pragma once

#include "workspace/run_results.h"

namespace regress::workspace {

/// Measures commands in the working folder, with no checkout, build or journal. Each is the value of a revision.
class Commands : public Measurer {
public:
    Commands(config::Bisection config, ingest::Options reading);

    void measure(Round round) override;
    [[nodiscard]] const Records& records() const override { return records_; }
    [[nodiscard]] const config::Bisection& config() const override { return config_; }
    [[nodiscard]] bool is_built(const Revision& /*revision*/) const override { return true; }
    [[nodiscard]] bool share_build(const Sides& /*sides*/) const override { return true; }
    [[nodiscard]] bool is_ready(const Revision& /*revision*/) const override { return true; }
    void discard_build(const Revision& /*revision*/) override {}
    [[noreturn]] void fail(const Revision& revision, std::string_view role) const override;

    /// The seconds that starting a shell takes, which are no part of a wall time.
    [[nodiscard]] double start_up() const { return start_up_; }

private:
    [[nodiscard]] runner::Finished run(const std::string& command, const fs::path& log) const;

    config::Bisection config_;
    ingest::Options reading_;
    TemporaryFolder logs_;
    Metering metering_;
    Records records_;
    double start_up_ = 0;
};

} // namespace regress::workspace
