#include "analysis/nightly/nightly.h"

#include "analysis/views/fleet.h"
#include "analysis/views/harm.h"
#include "model/environment.h"
#include "model/packages.h"
#include "support/quantile.h"

#include <cmath>

namespace regress::analysis {
namespace {

/// For each machine, the episode that stands out most from its noise there; the clearest first.
std::vector<MachineOutcome> machines_of(const Signal& signal) {
    std::vector<const Episode*> clearest;
    std::ranges::transform(signal.episodes, std::back_inserter(clearest), [](const Episode& one) { return &one; });
    std::ranges::stable_sort(clearest, std::greater{}, [](const Episode* one) {
        // Exact results are no clearer than very quiet ones.
        constexpr double least_noise = 0.001;
        return std::pair(one->stands(), one->move_size() / std::max(one->noise, least_noise));
    });
    std::vector<MachineOutcome> machines;
    std::set<std::string> seen{""};
    for (const auto* one : clearest) {
        if (auto name = machine_of(*one->key); seen.insert(name).second) {
            machines.push_back({std::move(name), Showing::moved, one->move.change});
        }
    }
    return machines;
}

/// Whether one benchmark has moved three times as far, as a ratio, as the middle one.
bool has_outlier(const Signal& signal) {
    std::vector<double> sizes;
    for (const auto& episode : signal.episodes) {
        sizes.push_back(episode.move_size());
    }
    return std::ranges::max(sizes) - median(sizes) > std::log(3);
}

/// No run records a clogged fan. Only a second machine rules one out, or a move that no fan would make.
bool may_be_machines_doing(const ListedSignal& signal) {
    return signal.suite_wide && signal.machines.size() < 2 && !has_outlier(signal);
}

bool is_heard(const Episode& episode, const Occasion& occasion, const config::Settings& settings) {
    return !settings.policy(*episode.key).ignore && occasion.shard.holds(*episode.key) &&
           std::ranges::none_of(occasion.muted,
                                [&](const std::string& pattern) { return config::fits(pattern, *episode.key); });
}

/// Nothing if the signal is not listed.
std::optional<SignalState> state_of(const Signal& signal, const Occasion& occasion, const Timeline& timeline) {
    const auto* told = signal.event(Stage::told);
    const auto& latest = signal.events.back();
    if (signal.events[0].run > occasion.newest ||
        (latest.stage == Stage::withdrawn && (!signal.decision || signal.was_confirmed())) ||
        (latest.stage == Stage::recovered && occasion.reach == Reach::news &&
         latest.run + signals::runs_of_news <= occasion.newest)) {
        return std::nullopt;
    }
    if (latest.stage == Stage::recovered) {
        return SignalState::recovered;
    }
    if (signal.decision || signal.certain) {
        // A retried night gets the same answer, unless another clone has told the signal too.
        const bool is_new = told == &latest && told->number == timeline.number(occasion.tonight) && !signal.decision;
        return is_new ? SignalState::fresh : SignalState::ongoing;
    }
    return SignalState::suspected;
}

void put_in_order(std::vector<ListedSignal>& listed) {
    std::ranges::stable_sort(listed, {}, [](const ListedSignal& signal) {
        return std::tuple(signal.state != SignalState::fresh, !signal.is_open, signal.state == SignalState::suspected,
                          !signal.episodes[0].move.worse, -signal.harm);
    });
    // Of several new signals, the config is for the first, and a step in the code is what bisection is best at.
    const auto chased = std::ranges::min_element(listed, {}, [](const ListedSignal& signal) {
        return std::tuple(signal.state != SignalState::fresh,
                          signal.cause == Cause::environment && !signal.can_be_bisected(),
                          !signal.episodes[0].move.worse, signal.kind != Kind::step);
    });
    if (chased != listed.end() && chased->state == SignalState::fresh) {
        std::rotate(listed.begin(), chased, std::next(chased));
    }
}

} // namespace

void describe(ListedSignal& signal, const config::Settings& settings, const std::set<Key>& retired) {
    signal.start_commit = signal.start.commit;
    signal.end_commit = signal.end.commit;
    signal.environment = regress::environment_changes(signal.start, signal.end);
    signal.repositories = repository_changes(signal.start, signal.end);
    signal.packages = package_changes(signal.start, signal.end);
    rank_episodes(signal, [&](const Episode& one) { return one.kind != Kind::missing && retired.contains(one.key); });
    signal.machines = machines_of(signal);
    signal.cause = signal.cause == Cause::code && may_be_machines_doing(signal) ? Cause::unknown : signal.cause;
    std::set<std::string> owners;
    for (const auto& episode : signal.episodes) {
        const auto policy = settings.policy(*episode.key);
        owners.insert(policy.owners.begin(), policy.owners.end());
        if (policy.better_guessed && episode.is_of_level()) {
            signal.guessed.insert(episode.key);
        }
    }
    signal.owners.assign(owners.begin(), owners.end());
}

void tell(std::vector<Signal>& signals, const Occasion& occasion, const signals::Context& context,
          const config::Settings& settings) {
    for (auto& signal : signals) {
        if (signals::is_news(signal, occasion.newest) &&
            std::ranges::any_of(signal.episodes, [&](const Episode& episode) {
                return episode.stands() && is_heard(episode, occasion, settings);
            })) {
            signals::move_to(signal, Stage::told, occasion.tonight, context.timeline);
        }
    }
}

std::vector<ListedSignal> list(std::span<const Signal> signals, const Occasion& occasion,
                               const signals::Context& context, const config::Settings& settings) {
    const auto retired = retired_series(signals);
    std::vector<ListedSignal> listed;
    for (const auto& signal : signals) {
        const auto state = state_of(signal, occasion, context.timeline);
        if (!state) {
            continue;
        }
        const auto* since =
            signal.event(Stage::told) != nullptr ? signal.event(Stage::told) : signal.event(Stage::confirmed);
        const auto age = since == nullptr || state == SignalState::fresh
                             ? 0
                             : occasion.newest - std::min(occasion.newest, since->run);
        ListedSignal one{signal, *state,
                         state == SignalState::fresh || signals::is_open(signal, occasion.newest, context), age};
        std::erase_if(one.episodes, [&](const Episode& episode) {
            // No run will settle a suspicion of a series that has stopped.
            return !is_heard(episode, occasion, settings) ||
                   (state == SignalState::suspected && retired.contains(episode.key));
        });
        if (!one.episodes.empty()) {
            describe(one, settings, retired);
            one.harm = harm_of(one, context.timeline.runs()[occasion.newest], occasion.newest);
            listed.push_back(std::move(one));
        }
    }
    put_in_order(listed);
    return listed;
}

std::vector<std::string> lately_withdrawn(std::span<const Signal> signals, const Occasion& occasion) {
    std::vector<std::string> ids;
    for (const auto& signal : signals) {
        if (signal.stage() == Stage::withdrawn && signal.event(Stage::told) != nullptr &&
            signal.events.back().run + signals::runs_of_news > occasion.newest) {
            ids.push_back(signal.id);
        }
    }
    return ids;
}

void add_surroundings(Listing& listing, const Evidence& evidence) {
    constexpr std::size_t episodes_drawn = 30;
    constexpr std::size_t results_drawn = 30;
    // Far enough for a weekly benchmark, without reading a whole history for one that is new.
    constexpr std::size_t runs_before = 7 * results_drawn;
    for (auto& signal : listing.signals) {
        for (const auto& episode :
             std::span(signal.episodes)
                 .first(signal.certain && signal.is_open ? std::min(episodes_drawn, signal.episodes.size()) : 0)) {
            std::vector<double> values;
            for (const auto& point :
                 evidence.results(episode.key, episode.start_run - std::min(episode.start_run, runs_before),
                                  listing.runs.size() - 1, results_drawn)) {
                values.push_back(point.value);
            }
            signal.recent[episode.key] = std::move(values);
        }
    }
    add_machines(listing, evidence.results, evidence.context.timeline);
}

Listing judge(const History& history, const config::Settings& settings, const RunObserver& each, Reach reach) {
    const Timeline timeline(history.runs);
    const signals::Context context{timeline, settings.settle_after};
    const Evidence evidence{context, settings, results_in(history), history.successions};
    Monitor monitor(settings, {});
    std::vector<Signal> all;
    for (std::size_t run = 0; run < history.runs.size(); ++run) {
        judge_run(all, monitor, run, results_of(history, run), evidence);
        tell(all, {run, run}, context, settings);
        if (each) {
            each(run, list(all, {run, run}, context, settings));
        }
    }
    const auto last = std::max<std::size_t>(1, history.runs.size()) - 1;
    Listing listing{history.runs, monitor.keys(),
                    list(all, {.tonight = last, .newest = last, .reach = reach}, context, settings)};
    add_surroundings(listing, evidence);
    return listing;
}

} // namespace regress::analysis
