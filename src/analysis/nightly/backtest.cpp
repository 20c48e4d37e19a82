#include "analysis/nightly/backtest.h"

#include "analysis/nightly/nightly.h"

#include <cmath>
#include <unordered_map>

namespace regress::analysis {
namespace {

// A change is judged by this many results on each side, and with under half of them not at all.
constexpr std::size_t side_results = 6;

// A plain step is owed by its third result, and is lost if it is still untold twelve results later.
constexpr std::size_t results_in_time = 3;
constexpr std::size_t results_late = 13;
constexpr double plain_size = 0.05;

/// This is the referee, so it shares no rule with `segment`.
double median_of(std::span<const Point> points) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), &Point::value);
    return median(std::move(values));
}

/// An episode is borne out if the next results keep half of it, against a long baseline or a short one, since another
/// step may lie just before. Nothing if they are too few.
std::optional<bool> is_borne_out(const Episode& episode, RunIndex start_run, RunIndex run, const Results& results) {
    auto after = results(episode.key, run + 1, RunIndex::last(), SIZE_MAX);
    after.resize(std::min(after.size(), side_results));
    if (2 * after.size() < side_results) {
        return std::nullopt;
    }
    return std::ranges::any_of(std::array{4U, 12U}, [&](std::size_t count) {
        const auto before = results(episode.key, {}, start_run, count);
        const double base = before.empty() ? episode.move.before : median_of(before);
        return distance(base, median_of(after)) / distance(episode.move.before, episode.move.after) >= 0.5;
    });
}

/// A change of level has faded if under half of its benchmarks were borne out.
Fate fate_of(const Signal& signal, RunIndex run, const Results& results) {
    std::array<std::size_t, 2> counts{};
    for (const auto& episode : signal.episodes) {
        if (const auto held = is_borne_out(episode, signal.start_run, run, results)) {
            ++counts[*held ? 1 : 0];
        }
    }
    return counts[0] + counts[1] == 0 ? Fate::too_recent : (counts[1] >= counts[0] ? Fate::held : Fate::faded);
}

/// What people have heard of each series: a new episode, or that one of an open signal has gone back.
class HeardMoves {
public:
    void listen(const SignalView& signal, RunIndex run) {
        for (const auto& episode : signal.episodes) {
            const auto& move = episode.move;
            const auto [last, is_new] = levels_.try_emplace({signal.id, episode.key}, move.after);
            const double way = move.after > move.before ? 1 : -1;
            if (is_new) {
                moves_[episode.key].emplace_back(run, way);
            } else if (episode.now && distance(last->second, *episode.now) * way < -plain_size / 2) {
                last->second = *episode.now;
                moves_[episode.key].emplace_back(run, -way);
            }
        }
    }

    /// The first run after `start` on which a move of that series and direction was told.
    [[nodiscard]] std::optional<RunIndex> first_told(Key key, RunIndex start, double size) {
        const auto& own = moves_[key];
        const auto found =
            std::ranges::find_if(own, [&](const auto& move) { return move.first > start && move.second * size > 0; });
        return found == own.end() ? std::nullopt : std::optional(found->first);
    }

private:
    std::map<std::pair<std::string, Key>, double> levels_;
    std::unordered_map<Key, std::vector<std::pair<RunIndex, double>>> moves_;
};

/// The steps that anybody would see: the two sides lie apart by at least half of the step.
void add_plain_steps(Backtest& result, std::span<const Point> points, Key key, const config::Policy& policy,
                     HeardMoves& heard) {
    for (auto i = side_results; i + side_results <= points.size(); ++i) {
        const auto before = points.subspan(i - side_results, side_results);
        const auto after = points.subspan(i, side_results);
        const auto [low, high] = std::ranges::minmax(before, {}, &Point::value);
        const auto [next_low, next_high] = std::ranges::minmax(after, {}, &Point::value);
        const double gap = std::max(distance(high.value, next_low.value), distance(next_high.value, low.value));
        const auto move = gap > 0 ? move_between(median_of(before), median_of(after), policy.better) : Move{};
        const double size = distance(move.before, move.after);
        if (gap <= 0 || gap < std::abs(size) / 2 ||
            std::abs(size) < std::log1p(std::max(plain_size, policy.min_effect)) || !policy.reports(size)) {
            continue;
        }
        PlainStep step{key, points[i - 1].run, points[i].run, move, heard.first_told(key, points[i - 1].run, size)};
        step.told_run =
            step.told_run <= points[std::min(points.size(), i + results_late) - 1].run ? step.told_run : std::nullopt;
        step.is_in_time = step.told_run && *step.told_run <= points[i + results_in_time - 1].run;
        result.plain_steps.push_back(step);
    }
}

} // namespace

Backtest backtest(const History& history, const config::Settings& settings) {
    Backtest result{history.runs};
    const auto results = results_in(history);
    std::unordered_map<std::string, std::size_t> places;
    std::set<std::string> suspected;
    HeardMoves heard;
    const auto take = [&](RunIndex run, SignalView& signal) {
        const bool is_of_level = regress::is_of_level(signal.kind);
        const bool is_new = signal.state == SignalState::fresh;
        if (is_of_level && signal.state != SignalState::suspected &&
            (signal.is_open || signal.state == SignalState::recovered)) {
            heard.listen(signal, run);
        }
        const bool is_first_seen =
            is_new || (signal.state == SignalState::suspected && suspected.insert(signal.id).second);
        const auto fate = is_of_level && is_first_seen ? fate_of(signal, run, results) : Fate::too_recent;
        if (fate != Fate::too_recent) {
            auto& band = *std::ranges::find_if(result.calibration,
                                               [&](const auto& one) { return signal.probability() <= one.up_to; });
            band = {band.up_to, band.signals + 1, band.stated + signal.probability(),
                    band.held + (fate == Fate::held ? 1 : 0)};
        }
        if (is_new) {
            places[signal.id] = result.told.size();
            result.told.push_back({std::move(signal), run, {}, fate});
        } else if (signal.state == SignalState::recovered && places.contains(signal.id)) {
            result.told[places[signal.id]].recovered_run = signal.events.back().run;
        }
    };
    const auto keys = judge(history, settings, [&](RunIndex run, std::vector<SignalView> signals) {
                          std::ranges::for_each(signals, [&](SignalView& signal) { take(run, signal); });
                      }).keys;
    result.series = keys.size();
    for (auto& told : result.told) {
        if (!is_of_level(told.signal.kind)) {
            const bool was_brief = told.recovered_run && *told.recovered_run <= told.run + side_results;
            told.fate = was_brief ? Fate::faded
                                  : (told.run + side_results < history.runs.size() ? Fate::held : Fate::too_recent);
        }
    }
    for (const auto* key : keys) {
        add_plain_steps(result, results(key, {}, RunIndex::last(), SIZE_MAX), key, settings.policy(*key), heard);
    }
    std::ranges::stable_sort(result.plain_steps, {}, &PlainStep::run);
    return result;
}

} // namespace regress::analysis
