#include "signals/life_cycle.h"

namespace regress::signals {
namespace {

// An improvement that has held for a week is the level that people expect, so losing it is a regression.
constexpr std::size_t runs_to_count_on = 7;

} // namespace

void move_to(Signal& signal, Stage stage, std::size_t run, const Timeline& timeline) {
    // Stages only go forward, except that a withdrawn suspicion may return.
    const auto from = signal.events.empty() ? std::nullopt : std::optional(signal.stage());
    const bool is_allowed = stage == Stage::suspected   ? !from || from == Stage::withdrawn
                            : stage == Stage::withdrawn ? from == Stage::suspected
                            : stage == Stage::confirmed ? from < Stage::confirmed
                                                        : from >= Stage::confirmed && from < stage;
    if (is_allowed) {
        const auto& info = timeline.runs()[run];
        signal.events.push_back({stage, run, timeline.number(run), info.time, info.commit});
        signal.is_changed = true;
    }
}

void review(Signal& signal, const Timeline& timeline) {
    if (std::ranges::none_of(signal.episodes, &Episode::stands)) {
        const auto last = std::ranges::max_element(signal.episodes, {}, &Episode::back_run)->back_run;
        move_to(signal, Stage::recovered, std::max(last.value_or(0), signal.events.back().run), timeline);
    }
}

bool is_news(const Signal& signal, std::size_t run) {
    const auto& latest = signal.events.back();
    return latest.stage == Stage::confirmed && !signal.decision && latest.run <= run &&
           (latest.run + runs_of_news >= run || (signal.is_due && signal.episodes[0].move.worse));
}

bool is_open(const Signal& signal, std::size_t run, const Context& context) {
    const auto* confirmed = signal.event(Stage::confirmed);
    const auto* told = signal.event(Stage::told);
    const auto* recovery = signal.event(Stage::recovered);
    if ((recovery != nullptr && recovery->run <= run) || (signal.decision && signal.decision->verdict != "linked")) {
        return false;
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
                           : day * (static_cast<double>(run) - static_cast<double>(since.run));
    return age < context.settle_after;
}

} // namespace regress::signals
