#pragma once

#include "ingest/reader.h"

/// The CSV of Nsight Compute, which is read both as results and as a profile. Its details page has a row for each
/// launch and metric. Its raw page has a row for each launch, under a row of units.
namespace regress::ingest::ncu {

struct Figure {
    std::optional<double> value; ///< absent if the card does not have the metric
    std::string unit;            ///< without the prefix that ncu chooses anew for each value
};

struct Launch {
    std::string kernel;
    std::string program;
    std::string grid;
    std::string block;
    std::string capability;
    std::string card;                      ///< its model, which only the raw page has
    std::map<std::string, Figure> figures; ///< by the names of the raw page, for those that have one

    /// In seconds.
    [[nodiscard]] std::optional<double> duration() const;
};

/// Whether a text has the header of either page, perhaps after what the program printed.
[[nodiscard]] bool has_table(std::string_view text);

/// In the order in which they ran.
[[nodiscard]] std::vector<Launch> launches_in(const Input& input);

constexpr std::string_view duration_metric = "gpu__time_duration.sum";
constexpr std::string_view cycles_metric = "gpc__cycles_elapsed.max";
constexpr std::string_view instructions_metric = "smsp__inst_executed.sum";
constexpr std::string_view clock_metric = "gpc__cycles_elapsed.avg.per_second";

} // namespace regress::ingest::ncu
