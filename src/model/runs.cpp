#include "model/runs.h"

#include "model/condense.h"
#include "model/conditions.h"
#include "support/quantile.h"
#include "support/text.h"

#include <unordered_map>

namespace regress {

void absorb(RunInfo& into, RunInfo& from) {
    for (const auto field : {&RunInfo::format, &RunInfo::id, &RunInfo::commit, &RunInfo::branch, &RunInfo::version}) {
        if ((into.*field).empty()) {
            into.*field = from.*field;
        }
    }
    into.time = into.time && from.time ? std::min(into.time, from.time) : std::max(into.time, from.time);
    into.sources.merge(from.sources);
    into.environment.merge(from.environment);
}

void merge_repeats(std::vector<Measurement>& measurements) {
    thread_local std::vector<std::uint32_t> places; // by key: one more than its place, or 0
    std::map<std::size_t, std::vector<double>> headlines;
    std::map<std::size_t, std::size_t> failures; // beside results, by place
    std::size_t kept = 0;
    for (auto& measurement : measurements) {
        const auto serial = measurement.key->serial;
        if (serial >= places.size()) {
            places.resize(2 * serial + 1);
        }
        if (places[serial] == 0) {
            if (&measurements[kept] != &measurement) {
                measurements[kept] = std::move(measurement);
            }
            places[serial] = static_cast<std::uint32_t>(++kept);
            continue;
        }
        const std::size_t place = places[serial] - 1;
        auto& first = measurements[place];
        if (measurement.status != Status::ok) {
            failures[place] += has_failed(measurement) ? 1U : 0U;
            continue;
        }
        if (first.status != Status::ok) {
            failures[place] += has_failed(first) ? 1U : 0U;
            first = std::move(measurement);
            continue;
        }
        for (auto* one : {&first, &measurement}) {
            if (one->trials.empty()) {
                one->trials.push_back({.centre = one->value});
            }
        }
        first.flaw = std::max(first.flaw, measurement.flaw);
        headlines.try_emplace(place, std::vector{first.value}).first->second.push_back(measurement.value);
        std::ranges::move(measurement.trials, std::back_inserter(first.trials));
    }
    measurements.resize(kept);
    for (const auto& measurement : measurements) {
        places[measurement.key->serial] = 0;
    }
    for (const auto& [place, count] : failures) {
        if (auto& one = measurements[place]; one.status == Status::ok && count > 0) {
            const auto worked = headlines.contains(place) ? headlines[place].size() : 1;
            one.flaw = std::max(one.flaw, count > worked ? Flaw::most_failed : Flaw::some_failed);
        }
    }
    for (auto& [place, values] : headlines) {
        measurements[place].value = median(std::move(values));
    }
}

void drop_known(std::vector<Measurement>& fresh, std::span<const Measurement> known) {
    std::unordered_map<Key, const Measurement*> by_key;
    for (const auto& measurement : known) {
        by_key[measurement.key] = &measurement;
    }
    for (auto& measurement : fresh) {
        const auto* old = by_key[measurement.key];
        if (old == nullptr || (old->status != Status::ok && measurement.status == Status::ok)) {
            continue;
        }
        const auto centres = trial_centres(*old);
        const auto is_known = [&](double centre) { return std::ranges::find(centres, centre) != centres.end(); };
        const bool bare = measurement.trials.empty();
        std::erase_if(measurement.trials, [&](const Trial& trial) { return is_known(trial.centre); });
        if (measurement.status != Status::ok || (bare ? is_known(measurement.value) : measurement.trials.empty())) {
            measurement.key = nullptr;
        }
    }
    std::erase_if(fresh, [](const Measurement& measurement) { return measurement.key == nullptr; });
}

Run merge(std::vector<Run> runs) {
    if (runs.empty()) {
        return {};
    }
    std::vector<Labels> conditions;
    for (const auto& run : runs) {
        conditions.push_back(conditions_in(run.info.environment));
    }
    Run merged = std::move(runs.front());
    for (auto& run : std::span(runs).subspan(1)) {
        absorb(merged.info, run.info);
        std::ranges::move(run.measurements, std::back_inserter(merged.measurements));
    }
    if (runs.size() > 1) {
        merge_repeats(merged.measurements);
        pool_conditions(merged.info.environment, conditions);
    }
    return merged;
}

std::string branch_or_none(const std::string& branch) {
    return branch == "HEAD" || (branch.starts_with('(') && branch.ends_with(')')) ? "" : branch;
}

std::optional<std::uint64_t> workflow_run(std::string_view name) {
    return name.starts_with("gh") ? text::whole_number(name.substr(2)) : std::nullopt;
}

} // namespace regress
