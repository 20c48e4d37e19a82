#pragma once

#include <span>
#include <string>
#include <vector>

/// What is made from the commands' own help.
namespace regress::cli {

struct CommandHelp {
    std::string path; ///< such as `regress history add`
    std::string summary;
    std::string examples;
    std::vector<std::string> words; ///< the flags and subcommands that may follow
    std::vector<std::pair<std::string, std::string>> options;
};

/// In both, a command comes before its subcommands.
[[nodiscard]] std::string completion_script(std::span<const CommandHelp> commands, const std::string& shell);
[[nodiscard]] std::string manual_page(std::span<const CommandHelp> commands, const std::string& version);

} // namespace regress::cli
