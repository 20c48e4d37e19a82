#pragma once

#include "config/settings.h"
#include "ingest/load.h"
#include "runner/meter.h"

/// What a command needs of its surroundings.
namespace regress::app {

/// What every command needs first: the signal handlers, and an environment that is safe to hand on.
void prepare_process();

/// The names of the formats that can be read.
[[nodiscard]] std::vector<std::string> input_formats();

/// The environment that `--cpu` stands for: a model, or `this` for this machine's facts.
[[nodiscard]] Labels environment_for(const std::string& cpu);

/// The fact that `--packages` stands for.
[[nodiscard]] Labels packages_in(const fs::path& file);

/// Measures one command, and gives its exit code. `counter` is `hardware`, `valgrind` or empty.
[[nodiscard]] Exit meter(runner::MeterOptions options, const std::string& counter);

} // namespace regress::app
