#pragma once

#include "model/key.h"

#include <string_view>

/// What a step tells GitHub Actions. Outside Actions, all of these do nothing. No text can add a line or a command.
namespace regress::github {

/// What started the job. All of it is empty outside Actions.
struct Event {
    std::string pull_request;
    std::vector<std::string> labels;
    std::string base_commit;
    std::string head_commit;
    /// Where the job follows another workflow's run for a pull request, its `head_of`. That run's files are then the
    /// work of whoever opened it.
    std::string followed_head;
};
[[nodiscard]] Event current_event();

/// What tells a pull request's code from any other's.
[[nodiscard]] inline std::string head_of(const std::string& repository, const std::string& commit) {
    return repository + "@" + commit;
}

void set_outputs(const Labels& outputs);

/// Appends `name='value'` to `$GITHUB_ENV`, as TorchBench's script does.
void set_quoted_variable(std::string_view name, std::string_view value);

void add_summary(std::string_view markdown);

enum class Severity { notice, warning, error };
void annotate(Severity severity, std::string_view title, std::string_view message);

// A step's summary may take 1 MiB, and the step may write more than one part.
constexpr std::size_t summary_limit = 500'000;

} // namespace regress::github
