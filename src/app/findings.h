#pragma once

#include "analysis/levels/noise.h"
#include "analysis/verdicts/score.h"
#include "app/history_source.h"
#include "model/backtest.h"
#include "model/comparison.h"
#include "model/levels.h"

/// The commands that read results and judge them, and store nothing.
namespace regress::app {

/// Says that `--filter` left nothing, which would otherwise look like good news.
void warn_if_filtered_away(const config::Settings& settings, bool is_empty);

/// A rule that applies to none of the series is likely a slip.
void warn_of_idle_rules(const config::Settings& settings, std::span<const Key> keys);

[[nodiscard]] std::vector<Run> show(std::span<const fs::path> paths, const ingest::Options& reading,
                                    const config::Settings& settings);

/// Two results, with the noise of `past` if it names a history.
[[nodiscard]] ComparisonReport compare(const std::string& base, const std::string& next, const HistorySource& past,
                                       const config::Settings& settings);

/// A branch's results against the database's runs up to the merge base.
[[nodiscard]] ComparisonReport compare_with_history(const std::string& next, const ingest::Options& reading,
                                                    const HistorySource& past, const config::Settings& settings);

/// Two revisions, from the database alone. Each is a tag, a branch, a commit or a run.
[[nodiscard]] ComparisonReport compare_stored(const std::string& base, const std::string& next,
                                              const HistorySource& source, const config::Settings& settings);

struct Detected {
    History history;
    std::vector<SeriesFindings> findings;
    std::vector<SignalView> causes;
};
[[nodiscard]] Detected detect(const HistorySource& source, const config::Settings& settings);

[[nodiscard]] Backtest backtest(const HistorySource& source, const config::Settings& settings);

[[nodiscard]] std::vector<NoiseBudget> noise(const HistorySource& source, const config::Settings& settings,
                                             const analysis::NoiseQuestion& question);

/// Without a reference, TorchBench's own is used if this is its checkout.
[[nodiscard]] std::vector<analysis::Score> score(const fs::path& results, fs::path reference,
                                                 const config::Settings& settings);

struct Validation {
    ComparisonReport report;
    bool has_history = false;
};
/// TorchServe's gate. With `update`, tonight's report then joins the ring.
[[nodiscard]] Validation validate(const std::string& ring, const std::string& report, std::optional<double> deviation,
                                  bool update, const config::Settings& settings);

} // namespace regress::app
