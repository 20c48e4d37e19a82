#pragma once

#include "model/key.h"

#include <string_view>

/// What a step tells GitHub Actions. Outside Actions, all of these do nothing. No text can add a line or a command.
namespace regress::github {

void set_outputs(const Labels& outputs);

/// Appends `name='value'` to `$GITHUB_ENV`, as TorchBench's script does.
void set_quoted_variable(std::string_view name, std::string_view value);

void add_summary(std::string_view markdown);

enum class Severity { notice, warning, error };
void annotate(Severity severity, std::string_view title, std::string_view message);

// A step's summary may take 1 MiB, and the step may write more than one part.
constexpr std::size_t summary_limit = 500'000;

} // namespace regress::github
