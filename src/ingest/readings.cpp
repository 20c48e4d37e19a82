#include "ingest/readings.h"

#include "support/numbers.h"
#include "support/text.h"

#include <algorithm>

namespace regress::ingest {
namespace {

constexpr char between_readings = '\n';

std::string bare_letters(std::string_view name) {
    return text::join(text::tokens(name), "");
}

std::string_view condition_spelled(std::string_view letters) {
    if (text::is_one_of(letters, {"host", "hostname", "nodename", "gpuuuid"})) {
        return host_fact;
    }
    if (text::is_one_of(letters, {"clockmhz", "smclock", "smclockmhz", "gpuclockmhz", "cpuclockmhz", "cpumhz",
                                  "gpufreqmhz", "cpufreqmhz", "clockssm", "clockscurrentsmmhz"})) {
        return clock_fact;
    }
    if (text::is_one_of(letters, {"temperaturec", "tempc", "gputemp", "gputempc", "gputemperature", "gputemperaturec",
                                  "cputemp", "cputempc", "cputemperature", "cputemperaturec", "temperaturegpu"})) {
        return temperature_fact;
    }
    if (text::is_one_of(letters, {"throttled", "isthrottled", "throttlereason", "throttlereasons"})) {
        return throttle_fact;
    }
    return {};
}

std::string throttle_word(std::string_view reading) {
    const auto word = text::lower(reading);
    const auto number = parse_plain_number(word);
    if (number == 0 || text::is_one_of(word, {"false", "no", "none", "not active", "idle", "gpu_idle"}) ||
        (word.starts_with("0x") && word.find_first_not_of("0x") == std::string::npos)) {
        return "no";
    }
    return number || text::is_one_of(word, {"true", "yes", "active"}) ? "yes" : std::string(reading);
}

/// As `pool_conditions` takes it; empty if it says nothing.
std::string plain_reading(std::string_view fact, std::string_view reading) {
    if (fact == host_fact) {
        // These are where a server listens, and any machine goes by them.
        return text::is_one_of(reading, {"localhost", "127.0.0.1", "0.0.0.0", "::1"}) ? "" : std::string(reading);
    }
    if (fact == throttle_fact) {
        return throttle_word(reading);
    }
    const auto [digits, unit] = split_quantity(reading);
    const auto number = parse_number(digits);
    const double factor = text::lower(unit) == "ghz" ? 1000 : 1;
    return number ? std::to_string(*number * factor) : "";
}

} // namespace

std::string_view condition_named(std::string_view name) {
    const auto whole = condition_spelled(bare_letters(name));
    const auto dot = name.rfind('.');
    return whole.empty() && dot != std::string_view::npos ? condition_spelled(bare_letters(name.substr(dot))) : whole;
}

void add_reading(RunInfo& run, const std::string& name, std::string_view value) {
    run.environment[name].append(value).push_back(between_readings);
}

bool has_several_readings(const RunInfo& run, const std::string& name) {
    const auto field = run.environment.find(name);
    if (field == run.environment.end()) {
        return false;
    }
    const auto readings = text::split(text::trim(field->second), between_readings);
    return std::ranges::adjacent_find(readings, std::not_equal_to()) != readings.end();
}

void settle_readings(RunInfo& run) {
    std::vector<Labels> readings;
    std::vector<Labels> cards;
    for (auto field = run.environment.begin(); field != run.environment.end();) {
        const auto fact = condition_named(field->first);
        if (fact.empty()) {
            ++field;
            continue;
        }
        auto& list = bare_letters(field->first).ends_with("uuid") ? cards : readings;
        for (const auto reading : text::split(field->second, between_readings)) {
            if (auto plain = plain_reading(fact, text::trim(reading)); !plain.empty()) {
                list.push_back({{std::string(fact), std::move(plain)}});
            }
        }
        field = run.environment.erase(field);
    }
    if (readings.empty() && cards.empty()) {
        return;
    }
    Labels card;
    pool_conditions(card, cards);
    pool_conditions(run.environment, readings);
    if (card.contains(host_fact)) {
        run.environment[host_fact] = card.at(host_fact);
    }
}

} // namespace regress::ingest
