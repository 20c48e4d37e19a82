#include "analysis/views/evidence.h"

#include "model/conditions.h"
#include "model/wording.h"
#include "signals/cause.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::analysis {
namespace {

std::string visits_remark(const Episode& episode) {
    const auto& grounds = episode.grounds;
    const auto visits =
        fmt::format("{}, for at most {} in a row", grounds.visits == 1 ? "once" : text::count(grounds.visits, "time"),
                    text::count(grounds.longest_visit, "result"));
    if (episode.kind == Kind::unstable) {
        return fmt::format("It has lately gone from {} to {} and back {}. A stay there is told once it outlasts those.",
                           human(episode.move.before, episode.key), human(episode.move.after, episode.key), visits);
    }
    return fmt::format("It had lately been at this level {}.", visits);
}

std::string short_level_remark(const Episode& episode, const ShortLevel& level) {
    const auto whole = move_between(level.before, episode.move.after, Better::lower);
    return fmt::format("It ends a {} that lasted {}. Against the {} before that, it is {}.",
                       episode.move.worse ? "gain" : "loss", text::count(level.results, "result"),
                       human(level.before, episode.key), change_text(whole, episode.key->unit));
}

} // namespace

std::string evidence_of(const Episode& episode) {
    if (!episode.is_of_level() || episode.grounds.results == 0) {
        return {};
    }
    const auto shown =
        fmt::format("It was judged on {} at the new level", text::count(episode.grounds.results, "result"));
    // Noise this small is rounding, and a multiple of it says nothing.
    constexpr double exact = 1e-6;
    if (episode.noise < exact) {
        return shown + ", and the figure does not otherwise vary.";
    }
    const double times = episode.move_size() / episode.noise;
    return fmt::format("{}, which is {:.{}f} times the noise of ±{} from the old one.", shown, times,
                       times < 10 ? 1 : 0, percent(episode.noise));
}

std::vector<std::string> remarks_on(const SignalView& signal) {
    const auto& episode = signal.episodes[0];
    const auto& grounds = episode.grounds;
    std::vector<std::string> remarks;
    if (grounds.ends) {
        remarks.push_back(short_level_remark(episode, *grounds.ends));
    }
    // The noise of a faint change reaches its new level all the time.
    if (grounds.visits > 0 && (episode.kind == Kind::unstable || !episode.is_slight) && !grounds.ends) {
        remarks.push_back(visits_remark(episode));
    }
    if (grounds.follows_host && host_of(signal.start) != host_of(signal.end)) {
        remarks.push_back(fmt::format("It came with the move from host {} to {}, and no host has measured both levels.",
                                      host_of(signal.start), host_of(signal.end)));
    }
    if (grounds.clock) {
        const auto [before, after] = *grounds.clock;
        const auto course = std::round(before) == std::round(after)
                                ? fmt::format("stayed at {:.0f} MHz", after)
                                : fmt::format("went from {:.0f} to {:.0f} MHz", before, after);
        const auto* explains = signal.cause == Cause::environment ? "explains" : "may explain a part of";
        remarks.push_back(fmt::format("The clock {}, which {} it.", course,
                                      signals::clock_explains(episode) ? explains : "does not explain"));
    }
    return remarks;
}

} // namespace regress::analysis
