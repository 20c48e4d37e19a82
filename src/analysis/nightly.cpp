#include "analysis/nightly.h"

#include "analysis/episodes.h"
#include "stats/watch.h"
#include "support/text.h"

#include <set>

namespace regress::analysis {
namespace {

// A recovered signal stays listed this many runs, so that a night on which publishing failed does not leave its
// issue open for good.
constexpr std::size_t recovery_shown = 7;

/// One machine's part of a signal. Times are runs.
struct Part {
    Signal signal;
    std::size_t first_seen = 0;
    Key lead = nullptr;
    std::optional<std::size_t> fired;
    std::optional<std::size_t> recovered;
};

std::optional<std::size_t> run_of(const Machine& machine, std::optional<std::size_t> night) {
    return night ? std::optional(machine.runs()[*night]) : std::nullopt;
}

Part part_of(const stats::Shift& shift, const Machine& machine) {
    const auto& runs = machine.runs();
    Part part{{.kind = static_cast<Kind>(shift.shape),
               .suite_wide = shift.suite_wide,
               .start_run = runs[std::max<std::size_t>(1, shift.range.first) - 1],
               .end_run = runs[shift.range.last],
               .onset_run = runs[shift.onset],
               .probability = shift.probability},
              runs[shift.first_seen],
              machine.series(shift.lead).key,
              run_of(machine, shift.fired),
              run_of(machine, shift.recovered)};
    for (const auto& mover : shift.movers) {
        const bool noise = shift.shape == stats::ChangeShape::variance;
        const auto move =
            noise ? Move{mover.before, mover.after, mover.after / mover.before - 1, {}, true}
                  : machine.scale(mover.benchmark).move(mover.before, mover.after, stats::normal_margin * mover.error);
        if (noise || machine.policy(mover.benchmark).reports(move.after - move.before)) {
            part.signal.members.push_back(
                {machine.series_index(mover.benchmark), machine.series(mover.benchmark).key, move, mover.noise});
        }
    }
    return part;
}

Part part_of(const Episode& episode, const Machine& machine) {
    const auto onset = machine.runs()[episode.onset];
    const auto* key = machine.series(episode.benchmark).key;
    Move move{.before = episode.before, .after = episode.after, .worse = true};
    if (episode.kind == Kind::budget && episode.before > 0) {
        move.change = episode.after / episode.before - 1;
    }
    return {{.kind = episode.kind,
             .start_run = machine.runs()[episode.last_well],
             .end_run = onset,
             .onset_run = onset,
             .probability = episode.fired ? 0.99 : 0.5,
             .members = {{machine.series_index(episode.benchmark), key, move, 0, episode.status}}},
            onset,
            key,
            run_of(machine, episode.fired),
            run_of(machine, episode.recovered)};
}

/// Within a machine the statistics have already told steps apart; across machines, one commit is one cause.
bool same_cause(const Part& earlier, const Part& later) {
    const auto& first = earlier.signal;
    const auto& second = later.signal;
    if (first.kind != second.kind || (earlier.recovered && (!later.fired || *earlier.recovered < *later.fired))) {
        return false;
    }
    const bool measured = first.kind <= Kind::variance;
    if (measured && machine_of(*earlier.lead) == machine_of(*later.lead)) {
        return false;
    }
    return first.onset_run == second.onset_run ||
           (second.start_run < first.onset_run && first.onset_run <= second.end_run);
}

std::vector<Part> merge_causes(std::vector<Part> parts) {
    std::erase_if(parts, [](const Part& part) { return part.signal.members.empty(); });
    std::ranges::stable_sort(
        parts, {}, [](const Part& part) { return std::pair(part.fired.value_or(SIZE_MAX), part.first_seen); });
    std::vector<Part> merged;
    for (auto& part : parts) {
        const auto same = std::ranges::find_if(merged, [&](const Part& earlier) { return same_cause(earlier, part); });
        if (same == merged.end()) {
            merged.push_back(std::move(part));
        } else if (part.fired || !same->fired) {
            std::ranges::move(part.signal.members, std::back_inserter(same->signal.members));
            same->recovered =
                same->recovered && part.recovered ? std::max(same->recovered, part.recovered) : std::nullopt;
        }
    }
    return merged;
}

std::string id_of(const Part& part, const History& history) {
    const bool measured = part.signal.kind <= Kind::variance;
    // A failure is named by its night alone, since the benchmark that failed first may be one that recovers.
    return text::digest(run_mark(history, part.first_seen) +
                        (measured ? identity(*part.lead) : std::to_string(static_cast<int>(part.signal.kind))))
        .substr(0, 10);
}

double severity(const SignalMember& member) {
    const double size = member.move.change ? std::abs(std::log1p(*member.move.change)) : 100;
    return member.move.worse ? 1000 + size : size;
}

void describe(Signal& signal, const History& history, const config::Settings& settings) {
    signal.start = history.runs[signal.start_run];
    signal.end = history.runs[signal.end_run];
    signal.start_commit = signal.start.commit;
    signal.end_commit = signal.end.commit;
    signal.environment = environment_changes(signal.start, signal.end);
    for (const auto& [name, source] : signal.end.sources) {
        if (const auto old = signal.start.sources.find(name);
            old != signal.start.sources.end() && old->second.commit != source.commit) {
            signal.repositories.push_back({name, old->second.commit, source.commit});
        }
    }
    std::ranges::stable_sort(signal.members, std::greater{}, severity);
    signal.trace = trace_of(signal, history);
    std::set<std::string> owners;
    for (const auto& member : signal.members) {
        const auto policy = settings.policy(*member.key);
        owners.insert(policy.owners.begin(), policy.owners.end());
    }
    signal.owners.assign(owners.begin(), owners.end());
}

} // namespace

std::vector<Signal> find_signals(const History& history, const config::Settings& settings, const Triage& triage) {
    std::vector<Part> parts;
    for (const auto& machine : split_by_machine(history, settings)) {
        for (const auto& shift : stats::watch(machine.suite())) {
            parts.push_back(part_of(shift, machine));
        }
        for (const auto& episode : find_episodes(machine)) {
            parts.push_back(part_of(episode, machine));
        }
    }
    const auto tonight = history.runs.size() - 1;
    std::vector<Signal> signals;
    for (auto& part : merge_causes(std::move(parts))) {
        if (part.recovered && *part.recovered + recovery_shown <= tonight) {
            continue;
        }
        auto& signal = part.signal;
        signal.id = id_of(part, history);
        signal.fired_run = part.fired.value_or(tonight);
        if (part.fired) {
            signal.state = *part.fired == tonight ? SignalState::fresh : SignalState::ongoing;
        }
        signal.state = part.recovered ? SignalState::recovered : signal.state;
        signals.push_back(std::move(signal));
    }
    apply_triage(triage, history, signals);
    for (auto& signal : signals) {
        describe(signal, history, settings);
    }
    std::ranges::stable_sort(signals, {}, [](const Signal& signal) {
        const bool set_aside =
            signal.state == SignalState::recovered || (signal.decision && signal.decision->verdict != "linked");
        // Of several new signals, the config chases the first, and a step is what bisection is best at.
        return std::tuple(signal.state != SignalState::fresh, set_aside, signal.state == SignalState::suspected,
                          !signal.members[0].move.worse, signal.kind != Kind::step, -severity(signal.members[0]));
    });
    return signals;
}

} // namespace regress::analysis
