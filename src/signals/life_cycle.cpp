#include "signals/life_cycle.h"

#include <utility>

namespace regress::signals {
namespace {

void add_event(Signal& signal, Stage stage, RunIndex run, const Timeline& timeline) {
    const auto& info = timeline.runs()[run];
    signal.events.push_back({stage, run, timeline.number(run), info.time, info.commit});
}

} // namespace

void move_to(Signal& signal, Stage stage, RunIndex run, const Timeline& timeline) {
    // Stages only go forward, except that a withdrawn suspicion may return.
    const auto from = signal.events.empty() ? std::nullopt : std::optional(signal.stage());
    const bool is_allowed = stage == Stage::suspected   ? !from || from == Stage::withdrawn
                            : stage == Stage::withdrawn ? from == Stage::suspected
                            : stage == Stage::confirmed ? from < Stage::confirmed
                                                        : from >= Stage::confirmed && from < stage;
    if (is_allowed) {
        add_event(signal, stage, run, timeline);
    }
}

void add_announcement(Signal& signal, const Event& told) {
    auto& events = signal.events;
    if (!signal.was_confirmed()) {
        events.emplace_back(told).stage = Stage::confirmed;
        signal.certain = true;
    }
    auto place = std::ranges::find(events, Stage::confirmed, &Event::stage) + 1;
    place = std::find_if(place, events.end(),
                         [&](const Event& one) { return one.stage != Stage::told || one.run > told.run; });
    if (std::ranges::find(events, told) == events.end()) {
        events.insert(place, told);
    }
}

void withdraw(Signal& signal, RunIndex run, const Timeline& timeline) {
    signal.certain = false;
    add_event(signal, Stage::withdrawn, run, timeline);
}

void keep_outcome(Signal& signal, const std::vector<Event>& before, RunIndex run, const Timeline& timeline) {
    const auto outcome = std::exchange(signal.events, before).back();
    if (outcome.stage == Stage::withdrawn ||
        (outcome.stage == Stage::suspected && signal.stage() != Stage::suspected)) {
        withdraw(signal, run, timeline);
    } else if (signal.stage() == Stage::recovered) {
        signal.events.pop_back();
    }
    if (outcome.stage >= Stage::confirmed) {
        move_to(signal, Stage::confirmed, outcome.run, timeline);
    }
    move_to(signal, outcome.stage, outcome.run, timeline);
}

std::optional<Decision> decision_on(const Signal& signal, std::span<const Fact> facts) {
    std::array<Fact, 3> latest;
    for (const auto& fact : facts) {
        if (signal.goes_by(fact.signal)) {
            latest.at(static_cast<std::size_t>(fact.topic)) = fact;
        }
    }
    const auto& [verdict, issue, culprit] = latest;
    if (verdict.value.empty() && issue.value.empty() && culprit.value.empty()) {
        return std::nullopt;
    }
    const auto* reasoned = std::ranges::find_if(latest, [](const Fact& fact) { return !fact.reason.empty(); });
    return Decision{verdict.value.empty() ? "linked" : verdict.value, reasoned == latest.end() ? "" : reasoned->reason,
                    issue.value, culprit.value};
}

void review(Signal& signal, const Timeline& timeline) {
    if (std::ranges::none_of(signal.episodes, &Episode::stands)) {
        const auto last = std::ranges::max_element(signal.episodes, {}, &Episode::back_run)->back_run;
        move_to(signal, Stage::recovered, std::max(last.value_or(RunIndex()), signal.events.back().run), timeline);
    }
}

bool is_news(const Signal& signal, RunIndex run) {
    const auto& latest = signal.events.back();
    return signal.kind != Kind::unstable && latest.stage == Stage::confirmed && signal.event(Stage::told) == nullptr &&
           !signal.decision && latest.run <= run &&
           (latest.run + runs_of_news >= run || (signal.is_due && signal.episodes[0].move.worse));
}

bool is_open(const Signal& signal, RunIndex run, const Context& context) {
    const auto* confirmed = signal.event(Stage::confirmed);
    const auto* told = signal.event(Stage::told);
    const auto* recovery = signal.stage() == Stage::recovered ? &signal.events.back() : nullptr;
    if ((recovery != nullptr && recovery->run <= run) || (signal.decision && signal.decision->verdict != "linked")) {
        return false;
    }
    if (signal.kind == Kind::unstable && confirmed != nullptr && !signal.decision) {
        return run < confirmed->run + runs_of_news;
    }
    if (confirmed == nullptr || signal.decision ||
        (told == nullptr && signal.is_due && signal.episodes[0].move.worse)) {
        return true;
    }
    if (!signal.episodes[0].move.worse) {
        return run + 1 < signal.onset_run + runs_to_count_on || run <= confirmed->run;
    }
    // Runs without dates are taken to be a day apart. A table's plain numbers are no dates.
    constexpr double day = 86400;
    constexpr double first_date = 1e8;
    const auto now = context.timeline.runs()[run].time;
    const auto& since = told == nullptr ? *confirmed : *told;
    const double age = since.time > first_date && now > first_date
                           ? now.value_or(0) - since.time.value_or(0)
                           : day * (static_cast<double>(run.value()) - static_cast<double>(since.run.value()));
    return age < context.settle_after;
}

} // namespace regress::signals
