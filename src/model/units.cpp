#include "model/units.h"

#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace regress {
namespace {

using text::has_any;
using text::is_one_of;

std::optional<double> seconds_in(std::string_view name) {
    // No other unit of time starts beyond ASCII, so it is `µs` however an encoding has spoiled its first letter.
    const bool is_microseconds = name.size() > 1 && name.size() < 8 && name.ends_with('s') &&
                                 std::all_of(name.begin(), name.end() - 1,
                                             [](char letter) { return static_cast<unsigned char>(letter) >= 0x80; });
    if (name.size() > 3 && name.ends_with('s')) {
        name.remove_suffix(1);
    }
    if (is_one_of(name, {"ps", "picosecond"})) {
        return 1e-12;
    }
    if (is_one_of(name, {"ns", "nsec", "nano", "nanosecond"})) {
        return 1e-9;
    }
    if (is_microseconds || is_one_of(name, {"us", "usec", "micro", "microsecond"})) {
        return 1e-6;
    }
    if (is_one_of(name, {"ms", "msec", "milli", "millisecond"})) {
        return 1e-3;
    }
    if (is_one_of(name, {"s", "sec", "second"})) {
        return 1;
    }
    if (is_one_of(name, {"m", "min", "minute"})) {
        return 60;
    }
    if (is_one_of(name, {"h", "hr", "hour"})) {
        return 3600;
    }
    return is_one_of(name, {"d", "day"}) ? std::optional(86400.0) : std::nullopt;
}

std::optional<double> bytes_in(std::string_view name) {
    if (name.size() > 4 && name.ends_with('s')) {
        name.remove_suffix(1);
    }
    if (is_one_of(name, {"b", "byte"})) {
        return 1;
    }
    double power = 1;
    for (const std::string_view prefix : {"kilo", "mega", "giga", "tera", "peta"}) {
        const std::string letter(prefix.substr(0, 1));
        if (name == letter + "b" || name == std::string(prefix) + "byte") {
            return std::pow(1000, power);
        }
        if (name == letter + "ib" || name == std::string(prefix.substr(0, 2)) + "bibyte") {
            return std::pow(1024, power);
        }
        power += 1;
    }
    return std::nullopt;
}

std::optional<double> multiplier(std::string_view prefix) {
    const auto place =
        prefix.size() == 1 ? std::string_view("KMGT").find(prefix == "k" ? 'K' : prefix[0]) : std::string_view::npos;
    return place == std::string_view::npos ? std::nullopt
                                           : std::optional(std::pow(1000, static_cast<double>(place + 1)));
}

/// `mb` and `kb` are more often careless bytes than bits.
std::optional<double> bits_in(std::string_view name) {
    if (is_one_of(name, {"bit", "bits", "bps"})) {
        return 1;
    }
    return name.size() > 1 && name != "kb" && is_one_of(name.substr(1), {"b", "bit", "bits", "bps"})
               ? multiplier(name.substr(0, 1))
               : std::nullopt;
}

bool is_statistic(std::string_view word) {
    const auto plain = text::join(text::tokens(word), "");
    return is_one_of(plain, {"median", "mean", "avg", "average", "min", "max", "total"}) ||
           (plain.starts_with('p') && text::whole_number(plain.substr(1)));
}

bool is_count(const std::vector<std::string>& words) {
    return has_any(words, {"count", "counts", "allocs", "allocations", "instructions", "calls", "integer"});
}

Unit by_meaning(std::string_view spelling, std::string_view metric) {
    const auto words = text::tokens(std::string(spelling).append(" ").append(metric));
    Unit unit{.name = std::string(spelling), .known = spelling == "%" || is_count(text::tokens(spelling))};
    const bool lower = has_any(words, {"time", "latency", "latencies", "duration", "memory", "mem", "size", "error",
                                       "errors", "miss", "misses", "loss", "cycles", "overhead", "failed"});
    const bool higher =
        has_any(words, {"throughput", "speedup", "accuracy", "score", "fps",    "qps",     "rps",        "tps",
                        "ops",        "iops",    "hz",       "flops", "gflops", "tflops",  "bandwidth",  "hit",
                        "hits",       "speed",   "eps",      "mbps",  "gbps",   "success", "successful", "passed"}) ||
        (has_any(words, {"pass"}) && has_any(words, {"rate"})) ||
        (words.size() > 1 && words.back() == "s" && is_one_of(words.rbegin()[1], {"tok", "tokens", "req", "samples"}));
    if (is_count(words) && (spelling.empty() || unit.known) && spelling != "%") {
        unit.name = "count";
    }
    unit.better = higher && !lower ? Better::higher : Better::lower;
    unit.better_guessed = higher == lower && unit.name != "count";
    return unit;
}

Unit rate(std::string_view noun, double seconds) {
    Unit unit{"ops/s", 1 / seconds, Better::higher};
    if (const auto bytes = bytes_in(noun)) {
        unit.name = "B/s";
        unit.factor *= *bytes;
        return unit;
    }
    for (const auto& [prefix, factor] : {std::pair{"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {"t", 1e12}, {"p", 1e15}}) {
        if (noun.starts_with(prefix) &&
            is_one_of(noun.substr(1), {"ops", "op", "elem", "req", "items", "item", "char", "flop", "cycle"})) {
            unit.factor *= factor;
            noun.remove_prefix(1);
        }
    }
    unit.better = is_one_of(noun, {"errors", "failures", "fails", "timeouts"}) ? Better::lower : unit.better;
    if (!is_one_of(noun, {"", "1", "op", "ops", "operations", "iter", "it", "i"})) {
        unit.name = std::string(noun) + "/s";
    }
    return unit;
}

} // namespace

Unit parse_unit(std::string_view spelling, std::string_view metric) {
    spelling = text::trim(spelling);
    const auto whole = text::narrow(spelling.substr(0, spelling.size() - (spelling.ends_with('.') ? 1 : 0)));
    const auto plain = text::replace_all(text::replace_all(text::lower(whole), " per ", "/"), "_per_", "/");
    const auto slash = std::min(plain.find('/'), plain.size());
    const auto top = text::trim(std::string_view(plain).substr(0, slash));
    const auto bottom = text::trim(std::string_view(plain).substr(std::min(slash + 1, plain.size())));
    // Here the case decides: Gb is not GB, nor M a minute.
    const auto cased = std::string(text::trim(std::string_view(whole).substr(0, whole.find('/'))));
    if (const auto factor = multiplier(cased)) {
        return seconds_in(bottom)
                   ? Unit{"ops/s", *factor / *seconds_in(bottom), Better::higher}
                   : Unit{"", *factor, by_meaning("", metric).better, by_meaning("", metric).better_guessed};
    }
    if (const auto bits = bits_in(cased); bits && (seconds_in(bottom) || cased.ends_with("bps"))) {
        return {"bit/s", *bits / seconds_in(bottom).value_or(1), Better::higher};
    }
    if (const auto seconds = seconds_in(top)) {
        return {"s", *seconds};
    }
    if (const auto seconds = seconds_in(bottom)) {
        return rate(top, *seconds);
    }
    if (const auto bytes = bytes_in(top)) {
        return {"B", *bytes};
    }
    // A statistic's name may stand beside the unit, as in `median ms` or `ms (p99)`.
    if (auto words = text::words(whole);
        words.size() > 1 && std::erase_if(words, is_statistic) > 0 && words.size() == 1) {
        if (auto unit =
                parse_unit(words[0].starts_with('(') ? words[0].substr(1, words[0].size() - 2) : words[0], metric);
            unit.known) {
            return unit;
        }
    }
    return by_meaning(spelling, metric);
}

NamedUnit unit_in_name(std::string_view name) {
    name = text::trim(name);
    const auto bracketed = text::replace_all(text::replace_all(name, "\uff08", "("), "\uff09", ")");
    if (const auto open = bracketed.find_last_of("([");
        open != std::string::npos && open > 0 && (bracketed.ends_with(')') || bracketed.ends_with(']'))) {
        const std::string stem(text::trim(bracketed.substr(0, open)));
        if (auto unit = parse_unit(bracketed.substr(open + 1, bracketed.size() - open - 2), stem); unit.known) {
            return {stem, unit};
        }
    }
    // A rate that is its own name, as `tokens/s` is.
    if (const auto slash = name.rfind('/');
        slash != std::string_view::npos &&
        is_one_of(text::lower(text::trim(name.substr(slash + 1))), {"s", "sec", "second"})) {
        const auto start = text::trim(name.substr(0, slash)).find_last_of(" _/");
        return {std::string(name), parse_unit(name.substr(start == std::string_view::npos ? 0 : start + 1))};
    }
    const auto words = text::tokens(name);
    const auto count = words.size();
    if (count >= 3 && words[count - 2] == "per" && seconds_in(words.back())) {
        return {std::string(name), parse_unit(words[count - 3] + "/" + words.back())};
    }
    // Single letters and `min` end too many names to be taken for units.
    if (count >= 2 && words.back().size() > 1 &&
        !is_one_of(words.back(), {"min", "day", "hour", "second", "micro", "nano"})) {
        if (auto unit = parse_unit(words.back()); unit.name == "s" || unit.name == "B") {
            return {std::string(name), unit};
        }
    }
    return {std::string(name), by_meaning("", name)};
}

std::string metric_for(const Unit& unit) {
    if (unit.name == "s") {
        return "time";
    }
    if (unit.name == "B") {
        return "size";
    }
    return unit.name.ends_with("/s") ? "throughput" : "value";
}

} // namespace regress
