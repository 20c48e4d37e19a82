#pragma once

#include "ingest/identity.h"

/// A serving test's summary, which is vLLM's own file and also lies in each of its records for PyTorch's database.
namespace regress::ingest {

/// What is left of it without the results: the arguments, and `--metadata`.
[[nodiscard]] Labels vllm_settings(const Json& summary);

/// Unstated for a metric that vLLM does not write.
[[nodiscard]] Meaning vllm_meaning(std::string_view metric);

[[nodiscard]] std::optional<double> failed_requests(const Json& summary);

} // namespace regress::ingest
