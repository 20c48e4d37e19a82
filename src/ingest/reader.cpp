#include "ingest/reader.h"

#include "ingest/identity.h"
#include "support/quantile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::ingest {

Key key_of(Subject subject) {
    std::erase_if(subject.dimensions, [](const auto& dimension) { return dimension.second.empty(); });
    if (const auto trimmed = text::trim(subject.benchmark); trimmed.size() != subject.benchmark.size()) {
        subject.benchmark = std::string(trimmed);
    }
    std::size_t length = subject.benchmark.size() + subject.metric.size() + subject.unit.name.size();
    for (const auto& [name, value] : subject.dimensions) {
        length += name.size() + value.size();
    }
    if (length > limits::name_bytes) {
        throw input_error(fmt::format("the name '{}' is longer than the limit of {} bytes",
                                      text::shorten(subject.benchmark, 40), limits::name_bytes));
    }
    if (subject.benchmark.empty()) {
        throw input_error("has a result with no benchmark name");
    }
    for (auto& [name, value] : subject.scope) {
        if (!value.empty()) {
            subject.dimensions[std::string(scope_prefix) + name] = std::move(value);
        }
    }
    const auto* key =
        intern({std::move(subject.benchmark), std::move(subject.metric), std::move(subject.dimensions),
                std::move(subject.unit.name), subject.unit.better, subject.unit.better_guessed, subject.meaning});
    SeriesCount::see(key);
    return key;
}

Measurement measured(Subject subject, std::optional<double> value, std::vector<Trial> trials) {
    const double factor = subject.unit.factor;
    if (!value) {
        return unmeasured(std::move(subject), Status::failed);
    }
    for (auto& trial : trials) {
        trial.centre *= factor;
        trial.spread *= factor;
        for (double& iteration : trial.iterations) {
            iteration *= factor;
        }
    }
    auto measurement = unmeasured(std::move(subject), Status::ok);
    measurement.value = *value * factor;
    measurement.trials = std::move(trials);
    return measurement;
}

Measurement unmeasured(Subject subject, Status status, Flaw flaw) {
    const auto details = number_of(subject.details);
    return {.key = key_of(std::move(subject)), .status = status, .flaw = flaw, .details = details};
}

std::vector<Trial> one_trial(std::vector<double> iterations) {
    std::vector<Trial> trials;
    if (!iterations.empty()) {
        trials.push_back({.iterations = std::move(iterations)});
    }
    return trials;
}

std::vector<Trial> one_summary(std::optional<double> centre, std::optional<double> spread,
                               std::optional<double> count) {
    if (!centre) {
        return {};
    }
    return {{.centre = *centre,
             .spread = std::abs(spread.value_or(0)),
             .count = static_cast<std::uint32_t>(std::clamp(count.value_or(1), 1.0, 1e9))}};
}

std::vector<Trial> trial_each(std::span<const double> values) {
    std::vector<Trial> trials;
    for (const double value : values) {
        trials.push_back({.iterations = {value}});
    }
    return trials;
}

Status status_of(std::string_view word) {
    const auto plain = text::join(text::tokens(word), "");
    if (text::is_one_of(plain, {"timeout", "timedout"})) {
        return Status::timeout;
    }
    return text::is_one_of(plain, {"skip", "skipped", "notimplemented"}) ? Status::skipped : Status::failed;
}

Status outcome_of(std::string_view word) {
    const bool is_well =
        text::is_one_of(text::lower(word),
                        {"",          "ok",       "pass", "passed", "success", "successful", "succeeded", "complete",
                         "completed", "finished", "done", "good",   "valid",   "correct",    "verified",  "converged",
                         "solved",    "optimal",  "true", "yes",    "✓",       "✔",          "✅"});
    return is_well ? Status::ok : status_of(word);
}

void copy_labels(Labels& labels, const Json& object, std::initializer_list<std::string_view> names) {
    for (const auto name : names) {
        if (auto value = object[name].text(); !value.empty()) {
            labels[std::string(name)] = std::move(value);
        }
    }
}

Labels labels_of(const Json& object) {
    Labels labels;
    for (const auto& [name, value] : object.members()) {
        if (auto text = value.text(); !text.empty()) {
            labels[name] = std::move(text);
        }
    }
    return labels;
}

std::optional<double> time_of(const Json& value) {
    if (const auto date = value.is_string() ? parse_date(value.text()) : std::nullopt) {
        return date;
    }
    const auto count = value.number();
    return count ? std::optional(epoch_seconds(*count)) : std::nullopt;
}

std::vector<Run> only(Run run) {
    std::vector<Run> runs;
    runs.push_back(std::move(run));
    return runs;
}

Error bad_item(std::string_view list, std::size_t index, std::string_view cause) {
    return input_error(fmt::format("{}[{}]: {}", list, index, cause));
}

Subject Occurrences::next(Subject subject) {
    if (const auto count = ++seen_[{subject.benchmark, subject.metric, subject.dimensions, subject.scope}]; count > 1) {
        subject.scope["occurrence"] = std::to_string(count);
    }
    return subject;
}

void Repeats::add(Subject subject, double value) {
    value *= subject.unit.factor;
    auto first = unmeasured(std::move(subject), Status::ok);
    const auto [place, fresh] = places_.try_emplace({first.key, first.details}, measurements_.size());
    if (fresh) {
        first.trials.resize(1);
        measurements_.push_back(std::move(first));
    }
    measurements_[place->second].trials.front().iterations.push_back(value);
}

void Repeats::move_to(Run& run) {
    for (auto& measurement : measurements_) {
        measurement.value = median(measurement.trials.front().iterations);
        run.measurements.push_back(std::move(measurement));
    }
    measurements_.clear();
    places_.clear();
}

} // namespace regress::ingest
