#include "ingest/logs.h"

#include "model/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace regress::ingest {
namespace {

bool is_time(std::string_view number, std::string_view unit) {
    return parse_number(number) && parse_unit(unit).name == "s";
}

/// The marks of the harnesses that are read, and of the consoles of Google Benchmark and hyperfine, which are not.
bool looks_like_result(std::string_view line) {
    const auto has = [&](std::string_view mark) { return text::contains(line, mark); };
    if (line.find_first_of("0123456789") == std::string_view::npos) {
        return false;
    }
    const bool is_criterions = (has("time:   [") || has("thrpt:  [")) && !has("%");
    const bool is_divans = has("│") && (has(" ns ") || has(" µs ") || has(" ms ") || has(" s "));
    if (has(" ns/op") || has(" ns/iter") || has("]' measured [") || has("Time (mean ") || is_criterions || is_divans ||
        (has("Instructions:") && has("|"))) {
        return true;
    }
    const auto words = has("s ") ? text::words(line) : std::vector<std::string_view>{};
    return words.size() >= 6 && is_time(words[1], words[2]) && is_time(words[3], words[4]) &&
           text::whole_number(words[5]);
}

/// Cargo's own word that a target stopped early. Gungraun exits with an error for a limit too, having run everything.
std::vector<std::string> stopped_targets(std::span<const std::string_view> lines) {
    std::vector<std::string> targets;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto line = lines[i];
        const bool is_limit = i > 0 && text::contains(lines[i - 1], " result: Regressed");
        if ((line.starts_with("error: bench failed") && !is_limit) || line.starts_with("error: could not compile")) {
            const auto name = line.substr(std::min(line.find('`'), line.size() - 1) + 1);
            targets.push_back(std::string(text::trim("cargo bench " + std::string(name.substr(0, name.find('`'))))));
        }
    }
    return targets;
}

} // namespace

bool shows_results(std::string_view log) {
    // pytest-benchmark's rows are bare numbers, so its table is known by its head.
    return text::contains(log, "\nName (time in ") || std::ranges::any_of(text::split(log, '\n'), looks_like_result);
}

std::vector<Run> read_log(Input input, std::span<const Reader* const> readers) {
    std::unordered_set<const char*> claimed;
    input.claim = [&](std::string_view line) { claimed.insert(line.data()); };
    Run whole;
    bool may_hold_results = false;
    for (const auto* reader : readers) {
        for (auto& run : reader->read(input)) {
            may_hold_results = true;
            if (!run.measurements.empty()) {
                run.info.format = reader->name;
                absorb(whole.info, run.info);
                std::ranges::move(run.measurements, std::back_inserter(whole.measurements));
                std::ranges::move(run.fields, std::back_inserter(whole.fields));
            }
        }
    }
    if (whole.measurements.empty()) {
        return may_hold_results ? only(std::move(whole)) : std::vector<Run>{};
    }
    const auto lines = text::split(input.text, '\n');
    constexpr std::size_t most_named = 3;
    std::size_t unread = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (!claimed.contains(lines[i].data()) && looks_like_result(lines[i]) && ++unread <= most_named) {
            input.warn(fmt::format("line {}: looks like a result, but was not read: {}", i + 1,
                                   text::shorten(text::trim(lines[i]), 100)));
        }
    }
    if (unread > most_named) {
        input.warn(text::count(unread - most_named, "more line") + " looked like results, but were not read");
    }
    // A target may crash before it has named the benchmark.
    const auto stopped = stopped_targets(lines);
    if (std::ssize(stopped) > std::ranges::count(whole.measurements, Status::failed, &Measurement::status)) {
        for (const auto& target : stopped) {
            whole.measurements.push_back(unmeasured({target, "job"}, Status::failed));
        }
    }
    return only(std::move(whole));
}

} // namespace regress::ingest
