#pragma once

#include "ingest/reader.h"

/// What ExecuTorch's own files and its records for PyTorch's database have in common.
namespace regress::ingest {

/// For a metric as ExecuTorch writes it, such as `model_load_time(ms)`. Unstated for one that a user added.
[[nodiscard]] Meaning executorch_meaning(std::string_view metric);

/// Whether a word for how a job ended, from the device farm or from GitHub, says that its time ran out.
[[nodiscard]] bool is_job_timeout(std::string_view word);

} // namespace regress::ingest
