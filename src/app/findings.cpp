#include "app/findings.h"

#include "analysis/history/means.h"
#include "analysis/levels/detect.h"
#include "analysis/nightly/backtest.h"
#include "analysis/verdicts/validate.h"
#include "analysis/views/causes.h"
#include "app/ring.h"
#include "app/sides.h"
#include "ingest/runs.h"
#include "model/settle.h"
#include "support/console.h"

namespace regress::app {
namespace {

void show_progress(std::size_t done, std::size_t total) {
    console::progress("Finding changes", done, total);
}

Side load_whole(const fs::path& path, const config::Settings& settings) {
    const ingest::Options reading{.mappings = settings.mappings};
    return side_of(path, ingest::load_files(path, reading), reading);
}

void take_direction(Measurement& result, const config::Settings& settings) {
    const auto policy = settings.policy(*result.key);
    if (!policy.better_guessed && result.key->meaning.better != policy.better) {
        auto key = *result.key;
        key.meaning.better = policy.better;
        result.key = intern(std::move(key));
    }
}

} // namespace

void warn_if_filtered_away(const config::Settings& settings, bool is_empty) {
    if (is_empty && !settings.filters.empty()) {
        console::warn("--filter fits no benchmark; `regress show` lists their names");
    }
}

void warn_of_idle_rules(const config::Settings& settings, std::span<const Key> keys) {
    for (const auto& warning : config::idle_rules(settings, keys)) {
        console::warn(warning);
    }
}

std::vector<Run> show(std::span<const fs::path> paths, const ingest::Options& reading,
                      const config::Settings& settings) {
    std::vector<Run> runs;
    for (const auto& path : paths) {
        for (auto& one : accept(fs::is_directory(path) ? ingest::load_history({&path, 1}, reading)
                                                       : ingest::load_files(path, reading),
                                reading)) {
            std::erase_if(one.measurements, [&](const Measurement& measurement) {
                return !settings.filters.empty() && settings.policy(*measurement.key).ignore;
            });
            std::ranges::for_each(one.measurements, [&](Measurement& result) { take_direction(result, settings); });
            runs.push_back(std::move(one));
        }
    }
    warn_if_filtered_away(settings, std::ranges::all_of(runs, [](const Run& one) { return one.measurements.empty(); }));
    return runs;
}

Detected detect(const HistorySource& source, const config::Settings& settings) {
    Detected found{analysis::with_means(source.history())};
    found.findings = analysis::detect(found.history, settings, analysis::Detail::changes, show_progress);
    analysis::drop_shared_changes(found.findings, found.history);
    warn_if_filtered_away(settings, found.findings.empty());
    std::vector<Key> keys;
    std::ranges::transform(found.history.series, std::back_inserter(keys), &Series::key);
    warn_of_idle_rules(settings, keys);
    found.causes = analysis::causes_of(found.history, found.findings, settings);
    return found;
}

Backtest backtest(const HistorySource& source, const config::Settings& settings) {
    auto result = analysis::backtest(source.history(), settings);
    warn_if_filtered_away(settings, result.series == 0);
    return result;
}

std::vector<NoiseBudget> noise(const HistorySource& source, const config::Settings& settings,
                               const analysis::NoiseQuestion& question) {
    auto runs = source.runs(false);
    for (auto& one : runs) {
        std::erase_if(one.measurements, [&](const Measurement& result) { return !source.shard.holds(*result.key); });
    }
    // Too few runs for a history still show how trials differ.
    if (runs.size() < 4) {
        settle_identity(runs);
        runs = ingest::only(merge(std::move(runs)));
    }
    auto budgets = analysis::noise_budgets(std::move(runs), settings, question);
    warn_if_filtered_away(settings, budgets.empty());
    return budgets;
}

std::vector<analysis::Score> score(const fs::path& results, fs::path reference, const config::Settings& settings) {
    // Only old checkouts and forks of TorchBench have this file.
    if (const fs::path usual = "torchbenchmark/score/configs/v2/config-v2.yaml";
        reference.empty() && fs::exists(usual)) {
        reference = usual;
    }
    if (reference.empty()) {
        throw input_error("the score needs a reference, and TorchBench no longer ships Score V2's norms",
                          "Pass --reference with a result file, which then scores 1000, or with your config-v2.yaml.");
    }
    const auto norms = reference.extension() == ".yaml" || reference.extension() == ".yml"
                           ? analysis::reference_from(config::Yaml::load(reference))
                           : analysis::reference_from(load_whole(reference, settings).run);
    if (settings.domains.empty()) {
        console::warn(
            "the domains' scores are null; list each domain's models under `score: domains:` in regress.yaml");
    }
    std::vector<analysis::Score> scores;
    for (const auto& one : accept(ingest::load_files(results, {}))) {
        scores.push_back(analysis::score(one, norms, settings.domains));
    }
    return scores;
}

Validation validate(const std::string& ring, const std::string& report, std::optional<double> deviation, bool update,
                    const config::Settings& settings) {
    auto tonight = load_whole(report, settings);
    std::vector<Side> nights;
    for (const auto& night : ring_nights(ring)) {
        try {
            nights.push_back(load_whole(night, settings));
        } catch (const Error& error) {
            console::warn(std::string(error.what()) + "; going on without that night");
        }
    }
    const bool has_history = !nights.empty();
    fail_unread_files(tonight, nights);
    std::vector<Run> runs;
    for (auto& night : nights) {
        runs.push_back(std::move(night.run));
    }
    runs.push_back(std::move(tonight.run));
    settle_identity(runs);
    auto findings = analysis::validate(std::move(runs), settings, deviation);
    findings.base = ring;
    findings.next = report;
    if (!has_history) {
        findings.notes = {"No history yet: there is no earlier night to judge tonight against."};
    }
    if (update) {
        add_to_ring(ring, report);
    }
    return {std::move(findings), has_history};
}

} // namespace regress::app
