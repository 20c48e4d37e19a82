#pragma once

#include "model/conditions.h"

/// A file may name its host, and give its clock, temperature and throttle flag, once or with every result. Each such
/// reading is gathered in the run's environment while the file is read, and then they become the run's conditions.
namespace regress::ingest {

/// The condition that a field or a column of this name records; empty for any other. A bare `temperature` is none,
/// since it is more often a language model's.
[[nodiscard]] std::string_view condition_named(std::string_view name);

/// For a field that names a condition.
void add_reading(RunInfo& run, const std::string& name, std::string_view value);

/// Whether a field's readings so far differ.
[[nodiscard]] bool has_several_readings(const RunInfo& run, const std::string& name);

/// Leaves one value for each condition. A card's UUID goes before the name of its host.
void settle_readings(RunInfo& run);

} // namespace regress::ingest
