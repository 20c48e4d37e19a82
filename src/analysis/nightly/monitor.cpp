#include "analysis/nightly/monitor.h"

#include "model/means.h"

#include <cmath>

namespace regress::analysis {
namespace {

// More than any change spans, even in a benchmark that misses most runs.
constexpr std::size_t runs_kept = 8 * stats::result_memory;

/// Puts a benchmark's past on its new scale, after a value at or below 0 has ended the logarithms.
void rescale(stats::State& state, std::size_t benchmark, const Scale& old, const Scale& next) {
    auto& one = state.benchmarks[benchmark];
    const double origin = next.to(old.from(one.origin));
    one.tracker.amend(
        [&](stats::Turn /*turn*/, stats::Tracker::Point& point) {
            point.value = static_cast<float>(next.to(old.from(state.absolute(benchmark, point.value))) - origin);
        },
        state.prior);
    one.origin = origin;
    one.shifts.clear();
    one.interrupted.clear();
    one.feels_machine = false;
}

} // namespace

Monitor::Place& Monitor::place_of(Key key) {
    if (key->serial >= places_.size()) {
        places_.resize(2 * key->serial + 1);
    }
    return places_[key->serial];
}

void Monitor::meet(std::span<const Result> results) {
    std::vector<const Result*> strangers;
    for (const auto& result : results) {
        if (place_of(result.key).machine == Place::unknown && result.point.status == Status::ok) {
            strangers.push_back(&result);
        }
    }
    // In the order of their names, so that the order within files changes nothing.
    std::ranges::sort(strangers, key_less, [](const Result* result) { return result->key; });
    for (const auto* result : strangers) {
        const auto& key = *result->key;
        const auto policy = settings_->policy(key);
        auto& place = place_of(&key);
        if (place.machine != Place::unknown || policy.ignore || !shard_.holds(key)) {
            place.machine = place.machine == Place::unknown ? Place::ignored : place.machine;
            continue;
        }
        if (is_mean_key(&key)) {
            place.machine = Place::of_means;
            continue;
        }
        const auto name = hardware_of(key);
        auto machine = std::ranges::find(machines_, name, &WatchedMachine::name);
        if (machine == machines_.end()) {
            machine = machines_.insert(machine, {name});
        }
        place = {static_cast<std::uint32_t>(machine - machines_.begin()),
                 static_cast<std::uint32_t>(machine->benchmarks.size())};
        machine->benchmarks.push_back({&key, {Scale({}, policy.better), Rounding(key)}, policy.better, policy.budget});
        machine->skews.emplace_back();
        stats::add_benchmark(machine->state, traits_of(key, policy, result->point.value));
    }
}

stats::Reading Monitor::reading_of(WatchedMachine& machine, std::uint32_t benchmark, const Point& point) {
    auto& watched = machine.benchmarks[benchmark];
    if (point.status != Status::ok) {
        watched.lapse = watched.lapse == Status::ok ? point.status : watched.lapse;
        return {.benchmark = benchmark,
                .health = point.status == Status::skipped ? stats::Health::skipped : stats::Health::failed};
    }
    watched.lapse = Status::ok;
    if (point.has_mean()) {
        machine.skews[benchmark].add(point, machine.state.turn.value());
    }
    const auto old = watched.gauge.scale;
    watched.gauge.scale.see(point.value);
    if (old.is_logarithmic() != watched.gauge.scale.is_logarithmic()) {
        rescale(machine.state, benchmark, old, watched.gauge.scale);
    }
    auto reading = watched.gauge.read(point);
    reading.benchmark = benchmark;
    if (watched.budget &&
        (watched.better == Better::lower ? point.value > *watched.budget : point.value < *watched.budget)) {
        reading.health = stats::Health::over_budget;
    }
    return reading;
}

const Monitor::WatchedMachine* Monitor::machine_for(Key key) const {
    const auto machine = key->serial < places_.size() ? places_[key->serial].machine : Place::unknown;
    if (machine < machines_.size()) {
        return &machines_[machine];
    }
    return is_mean_key(key) ? machine_for(median_key(key)) : nullptr;
}

std::vector<RunIndex> Monitor::runs_of(Key key, const Timeline& timeline) const {
    const auto& numbers = machine_for(key)->runs;
    std::vector<RunIndex> runs;
    for (const auto number : std::span(numbers).last(std::min(numbers.size(), stats::result_memory))) {
        runs.push_back(timeline.at_or_after(number));
    }
    std::ranges::sort(runs);
    return runs;
}

Origins Monitor::origins_of(Key key, const Timeline& timeline) const {
    const auto* machine = machine_for(key);
    if (machine == nullptr || machine->state.kinds.size() == 1) {
        return {timeline};
    }
    return {timeline, [machine, &timeline](RunIndex run) {
                const auto found = std::find(machine->runs.rbegin(), machine->runs.rend(), timeline.number(run));
                return found == machine->runs.rend() ? UINT32_MAX
                                                     : machine->kinds.rbegin()[found - machine->runs.rbegin()];
            }};
}

RunIndex Monitor::WatchedMachine::run_at(stats::Turn turn, const Timeline& timeline) const {
    const auto age = std::min(state.turn - 1 - turn, runs.size() - 1);
    return timeline.at_or_after(runs[runs.size() - 1 - age]);
}

std::vector<Proposal> Monitor::levels_of(Key key, const Timeline& timeline) const {
    const auto& machine = *machine_for(key);
    std::vector<Proposal> proposals;
    for (const auto& onset : stats::levels_of(machine.state, places_[median_key(key)->serial].benchmark)) {
        proposals.push_back({.start_run = machine.run_at(onset.place.start, timeline),
                             .onset_run = machine.run_at(onset.place.onset, timeline),
                             .end_run = machine.run_at(onset.place.end, timeline),
                             .expected = onset.size,
                             .is_shared = onset.suite_wide});
    }
    return proposals;
}

Sighting Monitor::sighting_of(const WatchedMachine& machine, const stats::Onset& onset, const Timeline& timeline) {
    const auto& watched = machine.benchmarks[onset.benchmark];
    Episode episode{.key = watched.key,
                    .kind = static_cast<Kind>(onset.kind),
                    .start_run = machine.run_at(onset.place.start, timeline),
                    .onset_run = machine.run_at(onset.place.onset, timeline),
                    .end_run = machine.run_at(onset.place.end, timeline),
                    .probability = onset.probability,
                    .grounds = {.suite_size = machine.state.active, .is_pool = machine.state.kinds.size() > 1}};
    if (has_stopped(episode.kind)) {
        episode.status = episode.kind == Kind::failure ? watched.lapse : Status::skipped;
    }
    return {.finding = {.episode = episode,
                        .certain = onset.certain,
                        .only_joins = onset.only_joins,
                        .suite_wide = onset.suite_wide},
            .expected = onset.size};
}

std::optional<Sighting> Monitor::sighting_of_means(Key key, const Timeline& timeline) const {
    const auto* machine = machine_for(key);
    if (machine == nullptr) {
        return std::nullopt;
    }
    const auto benchmark = places_[median_key(key)->serial].benchmark;
    const auto step = machine->skews[benchmark].step();
    if (!step) {
        return std::nullopt;
    }
    const stats::Turn onset(step->onset);
    auto sighting =
        sighting_of(*machine,
                    {.benchmark = benchmark,
                     .place = {stats::Turn(step->start), onset, onset},
                     .size = machine->benchmarks[benchmark].better == Better::lower ? step->size : -step->size,
                     .probability = step->probability,
                     .certain = true},
                    timeline);
    sighting.finding.episode.key = key;
    return sighting;
}

/// Whether the other machines have gone on for several times as long as this one has lately paused: in runs, and in
/// time if they have one.
bool Monitor::is_silent(const WatchedMachine& machine, RunIndex run, const Timeline& timeline) {
    constexpr double gaps_allowed = 4;
    constexpr std::size_t gaps_seen = 8;
    const auto recent = std::span(machine.runs).last(std::min(machine.runs.size(), gaps_seen + 1));
    const auto is_overdue = [&](const auto& clock) {
        double longest = 0;
        for (std::size_t i = 1; i < recent.size(); ++i) {
            longest =
                std::max(longest, clock(timeline.at_or_after(recent[i])) - clock(timeline.at_or_after(recent[i - 1])));
        }
        return clock(run) - clock(timeline.at_or_after(recent.back())) >= gaps_allowed * longest;
    };
    return recent.size() > 2 && is_overdue(stats::real) &&
           is_overdue([&](RunIndex other) { return timeline.runs()[other].time.value_or(0); });
}

std::vector<Sighting> Monitor::advance(const Timeline& timeline, RunIndex run, std::span<const Result> results) {
    meet(results);
    std::vector<std::vector<stats::Reading>> readings(machines_.size());
    std::vector<Key> means;
    for (const auto& [key, point] : results) {
        if (const auto at = place_of(key); at.machine < machines_.size()) {
            readings[at.machine].push_back(reading_of(machines_[at.machine], at.benchmark, point));
        } else if (at.machine == Place::of_means) {
            means.push_back(key);
        }
    }
    std::vector<Sighting> sightings;
    for (std::size_t m = 0; m < machines_.size(); ++m) {
        auto& machine = machines_[m];
        auto& own = readings[m];
        if (own.empty()) {
            for (const auto& onset :
                 is_silent(machine, run, timeline) ? stats::fall_silent(machine.state) : std::vector<stats::Onset>{}) {
                auto& episode = sightings.emplace_back(sighting_of(machine, onset, timeline)).finding.episode;
                episode.onset_run = episode.end_run = std::min(run, episode.end_run + 1);
            }
            continue;
        }
        if (!std::ranges::is_sorted(own, {}, &stats::Reading::benchmark)) {
            std::ranges::stable_sort(own, {}, &stats::Reading::benchmark);
        }
        // A rename may have joined two series that this run both has.
        own.erase(std::unique(own.begin(), own.end(),
                              [](const auto& a, const auto& b) { return a.benchmark == b.benchmark; }),
                  own.end());
        if (machine.runs.size() == runs_kept) {
            machine.runs.erase(machine.runs.begin());
            machine.kinds.erase(machine.kinds.begin());
        }
        machine.runs.push_back(timeline.number(run));
        machine.kinds.emplace_back();
        for (const auto& onset : stats::advance(machine.state, own, recorded_by(timeline.runs()[run]))) {
            sightings.push_back(sighting_of(machine, onset, timeline));
            sightings.back().suite_move = onset.place.onset * machines_.size() + m;
        }
        // What is known of a run's kind improves while it is recent.
        const auto& recent = machine.state.recent_runs;
        std::ranges::transform(recent, machine.kinds.end() - std::ssize(recent), &stats::MachineRun::kind);
    }
    std::ranges::sort(means, key_less);
    for (const auto* key : means) {
        if (auto sighting = sighting_of_means(key, timeline)) {
            sightings.push_back(std::move(*sighting));
        }
    }
    return sightings;
}

std::vector<Key> Monitor::unsteady_means() const {
    std::vector<Key> keys;
    for (const auto& machine : machines_) {
        for (std::size_t b = 0; b < machine.benchmarks.size(); ++b) {
            if (machine.skews[b].is_unsteady()) {
                keys.push_back(mean_key(machine.benchmarks[b].key));
            }
        }
    }
    return keys;
}

std::vector<Key> Monitor::keys() const {
    std::vector<Key> keys;
    for (const auto& machine : machines_) {
        std::ranges::transform(machine.benchmarks, std::back_inserter(keys), &Watched::key);
    }
    return keys;
}

} // namespace regress::analysis
