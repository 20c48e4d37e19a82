#pragma once

#include "app/process.h"
#include "cli.h"
#include "model/history.h"
#include "report/document.h"

/// The flags and steps that several commands share.
namespace regress::cli {

using Need = Command::Need;
using Suffix = Command::Suffix;

/// `--format`, `--settings` and `--threads`.
struct Common {
    std::string format = "text";
    std::string settings_file;
    std::size_t threads = 0;
    std::optional<double> min_effect;
    std::vector<std::string> filters;

    void add_to(const Command& command);
    void add_filter_to(const Command& command);
    void add_judging_to(const Command& command); ///< also `--min-effect` and `--filter`

    /// Reads the settings and applies the flags.
    [[nodiscard]] config::Settings settings() const;
    void apply_flags(config::Settings& settings) const;

    /// Prints the one that `--format` asks for.
    void print(const std::function<report::Document()>& document, const std::function<std::string()>& json) const;

    /// Says what a command did: as a sentence, or as JSON with these members.
    void tell(const std::string& sentence, const Labels& members,
              std::initializer_list<std::string_view> numbers = {}) const;
};

/// From the settings, or in Actions from the environment. May be empty.
[[nodiscard]] std::string commit_url(const config::Settings& settings);

} // namespace regress::cli
