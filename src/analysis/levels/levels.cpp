#include "analysis/levels/levels.h"

#include "support/quantile.h"

#include <cmath>

namespace regress::analysis {

Levels::Levels(const Machine& machine, std::size_t benchmark, const stats::Hindsight& hindsight,
               const stats::Traits& traits)
    : key_(machine.series(benchmark).key), scale_(machine.scale(benchmark)) {
    const auto readings = machine.readings(benchmark);
    const auto fit = hindsight.fit(benchmark, readings, traits);
    std::map<std::uint32_t, std::vector<double>> effects; // of the machine, for each kind
    for (std::size_t i = 0; i < readings.size(); ++i) {
        effects[hindsight.kinds()[readings[i].run]].push_back(fit.machine[i]);
    }
    std::ranges::for_each(effects, [](auto& entry) { entry.second = {median(entry.second)}; });
    for (std::size_t i = 0; i < readings.size(); ++i) {
        const auto kind = hindsight.kinds()[readings[i].run];
        const auto point = std::ranges::lower_bound(machine.series(benchmark).points, machine.runs()[readings[i].run],
                                                    {}, &Point::run);
        results_.push_back({*point, kind, readings[i].value - effects[kind][0], fit.segmentation.levels[i]});
    }
    if (is_short()) {
        std::ranges::for_each(results_, [](Result& result) { result.level = result.reading; });
        return;
    }
    noise_ = fit.segmentation.scale;
    drop_short_levels();
    raise_lasting_spikes();
    raise_first_results();
}

void Levels::drop_short_levels() {
    for (auto first = results_.begin(); first != results_.end();) {
        const auto end =
            std::find_if(first, results_.end(), [&](const Result& result) { return result.level != first->level; });
        // Along a drift every result has a level of its own, but close to the one before.
        const bool is_brief = first != results_.begin() && static_cast<std::size_t>(end - first) < least_lasting &&
                              std::abs(first->level - std::prev(first)->level) > apart_z * noise_;
        for (const double level = is_brief ? std::prev(first)->level : first->level; first != end; ++first) {
            first->level = level;
        }
    }
}

void Levels::raise_lasting_spikes() {
    const auto side_of = [&](const Result& result) {
        return std::abs(result.reading - result.level) > apart_z * noise_
                   ? std::copysign(1, result.reading - result.level)
                   : 0;
    };
    double furthest = 0;
    for (auto first = results_.begin(); first != results_.end();) {
        const double side = side_of(*first);
        const std::span stretch(
            first, std::find_if(first, results_.end(), [&](const Result& result) { return side_of(result) != side; }));
        first += std::ssize(stretch);
        std::vector<double> readings(stretch.size());
        std::ranges::transform(stretch, readings.begin(), &Result::reading);
        const bool lasts =
            side != 0 && (stretch.size() >= least_lasting ||
                          (first == results_.end() && std::abs(median(readings) - stretch[0].level) > 2 * furthest));
        for (std::size_t i = 0; i < stretch.size(); ++i) {
            // A running median, since the stretch may hold a drift or several levels.
            const auto from =
                std::min(i - std::min<std::size_t>(i, 1), readings.size() - std::min(readings.size(), least_lasting));
            const auto near = std::span(readings).subspan(from, std::min(readings.size(), least_lasting));
            auto& result = stretch[i];
            result.level = lasts ? median({near.begin(), near.end()}) : result.level;
            result.is_spike = side_of(result) != 0;
            furthest = std::max(furthest, std::abs(result.reading - result.level));
        }
    }
}

void Levels::raise_first_results() {
    const auto miss = [](const Result& result) { return std::abs(result.reading - result.level); };
    const auto end = std::ranges::find(results_, false, &Result::is_spike);
    for (auto& first : std::span(results_.begin(), end)) {
        if (std::all_of(end, results_.end(), [&](const Result& later) { return miss(first) > 2 * miss(later); })) {
            first.level = first.reading;
            first.is_spike = false;
        }
    }
}

bool Levels::is_short() const {
    return results_.size() < least_results;
}

bool Levels::differ(std::size_t one, std::size_t other) const {
    return is_short() ? one != other : std::abs(results_[one].level - results_[other].level) > noise_;
}

std::optional<std::size_t> Levels::place_of(std::size_t run) const {
    const auto found = std::ranges::find(results_, run, [](const Result& result) { return result.point.run; });
    return found == results_.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - results_.begin()));
}

std::vector<Trial> Levels::runs_at(std::size_t place, std::size_t oldest, std::size_t like) const {
    std::vector<Trial> trials;
    for (auto i = place + 1;
         i-- > 0 && trials.size() < most_runs && results_[i].point.run >= oldest && !differ(i, place);) {
        if (!results_[i].is_spike && results_[i].kind == results_[like].kind) {
            trials.push_back({.centre = results_[i].point.value});
        }
    }
    if (const auto& own = results_[place]; trials.empty()) {
        trials.push_back({.centre = own.is_spike ? scale_.from(scale_.to(own.point.value) - own.reading + own.level)
                                                 : own.point.value});
    }
    return trials;
}

bool Levels::has_change(std::size_t earlier, std::size_t later) const {
    if (!is_short()) {
        return differ(earlier, later);
    }
    // The change must be over twice any move that is no part of it.
    const double change = results_[later].reading - results_[earlier].reading;
    for (std::size_t i = 1; i < results_.size(); ++i) {
        const double move = results_[i].reading - results_[i - 1].reading;
        if ((i <= earlier || i > later || move * change < 0) && 2 * std::abs(move) > std::abs(change)) {
            return false;
        }
    }
    return true;
}

Series Levels::noise_at(std::size_t place) const {
    Series series{key_};
    for (const auto& result : is_short() ? std::span<const Result>() : results_) {
        if (!result.is_spike) {
            series.points.emplace_back(result.point).value =
                scale_.from(result.reading - result.level + results_[place].level);
        }
    }
    return series;
}

} // namespace regress::analysis
