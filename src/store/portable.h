#pragma once

#include "git/file_ref.h"
#include "model/signal.h"

#include <span>

/// Measurements and signals' benchmarks as files that name their own series.
namespace regress::store {

using FileReader = std::function<std::string(const std::string& name)>;

/// Gives a benchmark's name of today.
using Renamer = std::function<std::string(std::string)>;

/// Each trial keeps its summary, and an even sample of its iterations where the measurement has too many.
void add_results(git::Files& files, std::vector<Measurement> measurements, std::size_t most_iterations);
[[nodiscard]] std::vector<Measurement> read_results(const FileReader& file, const Renamer& rename);

void add_members(git::Files& files, std::span<const Episode> members);
[[nodiscard]] std::vector<Episode> read_members(const FileReader& file);

void add_courses(git::Files& files, std::string_view bytes);
[[nodiscard]] std::string read_courses(const FileReader& file);

} // namespace regress::store
