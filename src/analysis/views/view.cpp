#include "analysis/views/view.h"

#include "analysis/views/evidence.h"
#include "analysis/views/harm.h"
#include "analysis/views/title.h"
#include "model/conditions.h"
#include "model/environment.h"
#include "model/packages.h"
#include "signals/cause.h"

namespace regress::analysis {
namespace {

/// For each machine, the episode that stands out most from its noise there; the clearest first.
std::vector<MachineOutcome> machines_of(const Signal& signal) {
    std::vector<const Episode*> clearest;
    for (const auto& episode : signal.episodes) {
        clearest.push_back(&episode);
    }
    std::ranges::stable_sort(clearest, std::greater{}, [](const Episode* episode) {
        // Exact results are no clearer than very quiet ones.
        constexpr double least_noise = 0.001;
        return std::pair(episode->stands(), episode->move_size() / std::max(episode->noise, least_noise));
    });
    std::vector<MachineOutcome> machines;
    std::set<std::string> seen{""};
    for (const auto* episode : clearest) {
        if (auto name = machine_of(*episode->key); seen.insert(name).second) {
            machines.push_back({std::move(name), Showing::moved, episode->move.change});
        }
    }
    return machines;
}

void add_settings(SignalView& view, const config::Settings& settings) {
    std::set<std::string> owners;
    for (const auto& episode : view.episodes) {
        const auto policy = settings.policy(*episode.key);
        owners.insert(policy.owners.begin(), policy.owners.end());
        if (policy.better_guessed && episode.is_of_level()) {
            view.guessed.insert(episode.key);
        }
    }
    view.owners.assign(owners.begin(), owners.end());
}

} // namespace

SignalView view_of(Signal signal, const Viewpoint& viewpoint) {
    const auto cause = signals::cause_of(signal);
    SignalView view{std::move(signal), cause};
    if (viewpoint.is_hidden) {
        std::erase_if(view.episodes, viewpoint.is_hidden);
    }
    assert(!view.episodes.empty());
    view.start_commit = view.start.commit;
    view.end_commit = view.end.commit;
    view.environment = environment_changes(view.start, view.end);
    view.conditions = condition_changes(view.start, view.end);
    view.repositories = repository_changes(view.start, view.end);
    view.packages = package_changes(view.start, view.end);
    add_settings(view, viewpoint.settings);
    rank_episodes(view, viewpoint.retired);
    view.harm = harm_of(view, viewpoint.timeline.runs()[viewpoint.newest], viewpoint.newest);
    view.machines = machines_of(view);
    view.title = title_of(view);
    view.evidence = evidence_of(view.episodes[0]);
    view.remarks = remarks_on(view);
    return view;
}

void put_in_order(std::vector<SignalView>& views) {
    std::ranges::stable_sort(views, {}, [](const SignalView& signal) {
        return std::tuple(signal.state != SignalState::fresh, !signal.is_open, signal.state == SignalState::suspected,
                          !signal.episodes[0].move.worse, -signal.harm);
    });
    // Of several new signals, the config is for the first, and a step in the code is what bisection is best at.
    const auto chased = std::ranges::min_element(views, {}, [](const SignalView& signal) {
        return std::tuple(signal.state != SignalState::fresh,
                          signal.cause == Cause::environment && !signal.can_be_bisected(),
                          !signal.episodes[0].move.worse, signal.kind != Kind::step);
    });
    if (chased != views.end() && chased->state == SignalState::fresh) {
        std::rotate(views.begin(), chased, std::next(chased));
    }
}

} // namespace regress::analysis
