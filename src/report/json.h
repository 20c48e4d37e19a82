#pragma once

#include "analysis/verdicts/score.h"
#include "model/gate.h"
#include "model/levels.h"
#include "model/noise_budget.h"
#include "report/signals.h"

/// The JSON documents, as docs/reference.md describes them.
namespace regress::report {

/// Whether to add the titles and Markdown that `regress publish` sends.
enum class Purpose { print, publish };

[[nodiscard]] std::string runs_json(std::span<const Run> runs);
[[nodiscard]] std::string comparison_json(const ComparisonReport& report, const Gate& gate, Purpose purpose);
[[nodiscard]] std::string changes_json(const History& history, std::span<const SeriesFindings> findings,
                                       std::span<const SignalView> causes);
[[nodiscard]] std::string backtest_json(const Backtest& backtest);
[[nodiscard]] std::string explanation_json(const Explanation& explanation);
[[nodiscard]] std::string filled_json(std::size_t measured, std::size_t known, const Labels& broken,
                                      std::span<const BisectionResult> bisections);
[[nodiscard]] std::string noise_json(std::span<const NoiseBudget> budgets);
[[nodiscard]] std::string scores_json(std::span<const analysis::Score> scores);
[[nodiscard]] std::string bisection_json(const BisectionResult& result, const std::string& commit_url);

/// A signal's bisection.yaml: as it is, and without this machine's paths.
using ConfigsOf = std::function<std::array<std::string, 2>(const SignalView&)>;

/// With `configs_of`, it is made for publishing: each signal also has its issue's body and its bisection's config.
[[nodiscard]] std::string signals_json(std::span<const SignalView> signals, const SignalContext& context,
                                       const ConfigsOf& configs_of = {});

/// `{"schema": 1, <name>: [...]}` for plain records. The fields named in `numeric` are written as numbers.
[[nodiscard]] std::string records_json(const std::string& name, std::span<const Labels> records,
                                       std::initializer_list<std::string_view> numeric = {});

/// The same for the runs that a command deleted, or would.
[[nodiscard]] std::string deleted_json(std::span<const Labels> runs, std::initializer_list<std::string_view> numeric,
                                       bool is_dry_run);

/// The same for one record, whose fields stand beside `schema`.
[[nodiscard]] std::string record_json(const Labels& record, std::initializer_list<std::string_view> numeric = {});

} // namespace regress::report
