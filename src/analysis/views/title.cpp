#include "analysis/views/title.h"

#include "model/conditions.h"
#include "model/wording.h"
#include "signals/cause.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::analysis {
namespace {

/// An episode's own change, and what is left of it once it has shrunk.
std::string size_text(const Episode& episode) {
    auto text = change_text(episode.move, episode.key->unit);
    if (episode.stands() && episode.has_shrunk() && !episode.is_undone()) {
        text += "; " + change_text(episode.remaining(), episode.key->unit) + " remains";
    }
    return text;
}

std::string title_name(const SeriesKey& key, bool has_one_machine, std::size_t longest) {
    const bool names_machine = key.benchmark.ends_with("/" + machine_of(key));
    const auto on_machine = names_machine ? workload_of(key) + " (" + machine_of(key) + ")" : label(key);
    return text::shorten(text::printable(has_one_machine ? on_machine : workload_of(key)), longest);
}

/// The largest change of each sort but the first episode's, so that a count cannot hide a time.
std::string other_sorts(std::span<const Episode> episodes) {
    // GitHub cuts a longer title off.
    constexpr std::size_t most_sorts = 3;
    std::set<Sort> named{episodes[0].key->meaning.sort};
    std::string words;
    for (const auto& episode : episodes) {
        if (named.size() < most_sorts && named.insert(episode.key->meaning.sort).second) {
            words += ", and " + title_name(*episode.key, false, 50) + " " + size_text(episode);
        }
    }
    return words;
}

/// The middle change, and the largest too if that is over twice its size.
std::string suite_size_text(std::span<const Episode> episodes, std::size_t benchmarks) {
    const auto& middle = episodes[(episodes.size() - 1) / 2];
    return size_text(middle) + ", seen in " + text::count(benchmarks, "benchmark") +
           (episodes[0].move_size() > 2 * middle.move_size()
                ? "; " + title_name(*episodes[0].key, false, 50) + " " + size_text(episodes[0])
                : "");
}

/// It speaks of what stands today, unless nothing does.
std::string what_happened(const SignalView& signal) {
    const auto episodes = signal.leading();
    const auto& first = episodes.front();
    std::set<std::string> workloads;
    std::set<std::string> machines;
    for (const auto& episode : episodes) {
        workloads.insert(workload_of(*episode.key));
        machines.insert(machine_of(*episode.key));
    }
    const auto others = workloads.size() - 1;
    auto subject =
        title_name(*first.key, machines.size() == 1, 120) + (others > 0 ? " and " + text::count(others, "other") : "");
    const auto where = machines.size() > 1 ? " on " + text::count(machines.size(), "machine") : "";
    switch (signal.kind) {
    case Kind::variance:
        return subject + " got noisier" + where;
    case Kind::unstable:
        return fmt::format("{} {} unstable{}: {} and back", subject, others > 0 ? "are" : "is", where,
                           change_text(first.move, first.key->unit));
    case Kind::failure:
        return subject + (first.status == Status::timeout ? " started to time out" : " started to fail") + where;
    case Kind::missing:
        return subject + " stopped reporting" + where;
    case Kind::budget:
        return subject + " went past the budget" + where;
    default: {
        // Once most of a suite is back, what is left is better named.
        const bool is_suite = signal.suite_wide && 2 * episodes.size() > signal.episodes.size();
        const auto size = is_suite ? suite_size_text(episodes, others + 1) : size_text(first);
        const auto* fall = signal.guessed.contains(first.key) ? "lower" : "better";
        const bool is_largest = !is_suite && episodes.size() > 1 && !(first.stands() && first.has_shrunk()) &&
                                std::ranges::none_of(episodes, [&](const Episode& other) {
                                    return other.move.change && other.key->meaning.sort == first.key->meaning.sort &&
                                           other.move_size() > first.move_size();
                                });
        return fmt::format("{} {} {}{}: {}{}{}", is_suite ? "The whole suite" : subject,
                           signal.kind == Kind::drift ? "drifted" : "got", first.move.worse ? "worse" : fall, where,
                           is_largest ? "up to " : "", size, other_sorts(episodes));
    }
    }
}

std::vector<std::string> changed_settings(const SignalView& signal) {
    std::set<std::string> names;
    for (const auto& fact : signal.environment) {
        if (fact.name.starts_with(setting_prefix)) {
            const auto rest = fact.name.substr(setting_prefix.size());
            names.insert(rest.substr(0, rest.find(" of ")));
        }
    }
    return {names.begin(), names.end()};
}

/// Why a change may be less than it seems.
std::string circumstance_of(const SignalView& signal) {
    const auto& episode = signal.episodes[0];
    if (signal.cause == Cause::environment && episode.grounds.follows_host) {
        return ", on host " + text::shorten(text::printable(host_of(signal.end)), 50);
    }
    if (signal.cause == Cause::environment && signals::clock_explains(episode)) {
        return episode.move.worse ? ", at a lower clock" : ", at a higher clock";
    }
    if (const auto settings = changed_settings(signal); !settings.empty()) {
        return ", with another " + text::shorten(text::printable(text::join(settings, " and ")), 50);
    }
    if (episode.grounds.ends) {
        return episode.move.worse ? ", ending a short gain" : ", ending a short loss";
    }
    return {};
}

} // namespace

std::string title_of(const SignalView& signal) {
    return (signal.cause == Cause::environment ? "Environment: " : "") + what_happened(signal) +
           circumstance_of(signal);
}

} // namespace regress::analysis
