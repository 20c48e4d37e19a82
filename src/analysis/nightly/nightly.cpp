#include "analysis/nightly/nightly.h"

#include "analysis/views/fleet.h"
#include "analysis/views/harm.h"
#include "analysis/views/view.h"

namespace regress::analysis {
namespace {

bool is_heard(const Episode& episode, const Occasion& occasion, const config::Settings& settings) {
    return !settings.policy(*episode.key).ignore && occasion.shard.holds(*episode.key) &&
           std::ranges::none_of(occasion.muted,
                                [&](const std::string& pattern) { return config::fits(pattern, *episode.key); });
}

/// Whether the newest results show it, so that it may be told.
bool is_in_force(const Episode& episode) {
    return episode.stands() && !episode.is_undone() && episode.grounds.results_back == 0;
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
    if (signals::is_news(signal, occasion.newest)) {
        return SignalState::suspected; // it is told once its newest results show it again
    }
    if (signal.decision || signal.certain) {
        // A retried night gets the same answer, unless another clone has told the signal too.
        const bool is_new = told == &latest && told->number == timeline.number(occasion.tonight) && !signal.decision;
        return is_new ? SignalState::fresh : SignalState::ongoing;
    }
    return SignalState::suspected;
}

} // namespace

void tell(std::vector<Signal>& signals, const Occasion& occasion, const signals::Context& context,
          const config::Settings& settings) {
    for (auto& signal : signals) {
        if (signals::is_news(signal, occasion.newest) &&
            std::ranges::any_of(signal.episodes, [&](const Episode& episode) {
                return is_in_force(episode) && is_heard(episode, occasion, settings);
            })) {
            signals::move_to(signal, Stage::told, occasion.tonight, context.timeline);
        }
    }
}

std::vector<SignalView> list(std::span<const Signal> signals, const Occasion& occasion, const signals::Context& context,
                             const config::Settings& settings) {
    Viewpoint viewpoint{.settings = settings,
                        .timeline = context.timeline,
                        .newest = occasion.newest,
                        .retired = retired_series(signals)};
    std::vector<SignalView> listed;
    for (const auto& signal : signals) {
        const auto state = state_of(signal, occasion, context.timeline);
        viewpoint.is_hidden = [&](const Episode& episode) {
            // No run will settle a suspicion of a series that has stopped.
            return !is_heard(episode, occasion, settings) ||
                   (state == SignalState::suspected && viewpoint.retired.contains(episode.key));
        };
        if (!state || std::ranges::all_of(signal.episodes, viewpoint.is_hidden)) {
            continue;
        }
        auto& view = listed.emplace_back(view_of(signal, viewpoint));
        view.state = *state;
        view.is_open = state == SignalState::fresh || signals::is_open(signal, occasion.newest, context);
        const auto* since =
            signal.event(Stage::told) != nullptr ? signal.event(Stage::told) : signal.event(Stage::confirmed);
        if (since != nullptr && state != SignalState::fresh) {
            view.age = occasion.newest - std::min(occasion.newest, since->run);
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
            for (const auto& point : evidence.results(episode.key, episode.start_run.back(runs_before),
                                                      RunIndex(listing.runs.size()) - 1, results_drawn)) {
                values.push_back(point.value);
            }
            signal.recent[episode.key] = std::move(values);
        }
    }
    listing.successions = evidence.successions;
    add_machines(listing, evidence.results, evidence.context.timeline);
}

Listing judge(const History& history, const config::Settings& settings, const RunObserver& each, Reach reach) {
    const Timeline timeline(history.runs);
    const signals::Context context{timeline, settings.settle_after};
    const Evidence evidence{context, settings, results_in(history), history.successions};
    Monitor monitor(settings, {});
    std::vector<Signal> all;
    for (RunIndex run; run < history.runs.size(); ++run) {
        judge_run(all, monitor, run, results_of(history, run), evidence);
        tell(all, {run, run}, context, settings);
        if (each) {
            each(run, list(all, {run, run}, context, settings));
        }
    }
    const auto last = RunIndex(history.runs.size()).back(1);
    Listing listing{history.runs, monitor.keys(),
                    list(all, {.tonight = last, .newest = last, .reach = reach}, context, settings)};
    add_surroundings(listing, evidence);
    return listing;
}

} // namespace regress::analysis
