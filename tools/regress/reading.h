#pragma once

#include "app/process.h"
#include "cli.h"

namespace regress::cli {

/// How to read result files.
struct Reading {
    std::string format, decimal, dates, commit, branch, time, machine, run, cpu, packages;

    void add_to(const Command& command);
    [[nodiscard]] ingest::Options options(const config::Settings& settings) const;

    /// For results that this very job made: in Actions, what they lack comes from the environment.
    [[nodiscard]] ingest::Options options_for_tonight(const config::Settings& settings) const;
};

/// A date from a flag.
[[nodiscard]] double date_of(const std::string& text, const std::string& flag);

} // namespace regress::cli
