#include "analysis/levels/chart.h"

#include "analysis/levels/levels.h"
#include "model/episode.h"

#include <cmath>
#include <numbers>
#include <set>

namespace regress::analysis {
namespace {

// However noisy a series is, a level that misses a result by this much cannot stand for it.
constexpr double largest_miss = 0.2;

// Results that chance would part so cleanly in only one of this many orders show a step, if it is this large. Three
// against twelve just do.
constexpr double least_orders = 400;
constexpr double least_plain_size = 0.05;

// A quiet series wanders by less than this all the time.
constexpr double visible_size = 0.03;

// A drift's level is the median of a result and this many on each side.
constexpr std::size_t drift_window = 3;

class LevelFitter {
public:
    LevelFitter(const Readings& readings, const SeriesFindings& findings)
        : readings_(readings), findings_(findings), values_(readings.values), least_(std::log1p(findings.min_effect)),
          levels_(values_.size()), is_drifting_(values_.size()) {
        for (const auto& change : findings.changes) {
            if (change.kind == Kind::step) {
                steps_.insert(change.index);
            }
            for (auto i = index_of(change.start_run); change.kind == Kind::drift && i <= index_of(change.end_run);
                 ++i) {
                is_drifting_[i] = true;
            }
        }
        // A stretch that stands apart may hold another, but hardly a third.
        for (int round = 0; round < 2; ++round) {
            fit_levels();
            move_steps();
            fit_levels();
            add_lasting_spikes();
            add_plain_steps();
        }
        fit_levels();
        std::erase_if(steps_, [&](std::size_t step) { return std::abs(levels_[step] - levels_[step - 1]) < least_; });
        fit_levels();
    }

    [[nodiscard]] Chart chart() const {
        Chart chart{.noise = recent_noise(values_, levels_)};
        // Neither rounding nor the correction for a kind of machine may put a level beyond all results.
        const auto [lowest, highest] = std::ranges::minmax_element(readings_.points, {}, &Point::value);
        for (std::size_t i = 0; i < values_.size(); ++i) {
            chart.levels.push_back(std::clamp(readings_.scale.from(levels_[i]), lowest->value, highest->value));
            if (values_.size() < least_results || std::abs(miss(i)) > largest_miss || is_apart(i)) {
                chart.spikes.push_back(readings_.points[i].run);
            }
        }
        for (const auto& [kind, offset] : readings_.offsets) {
            chart.factors[kind] = readings_.scale.is_logarithmic() ? readings_.scale.from(offset) : 1;
        }
        std::ranges::transform(steps_, std::back_inserter(chart.changes),
                               [&](std::size_t step) { return step_at(step, chart); });
        for (auto change : findings_.changes) {
            if (change.kind == Kind::drift) {
                change.move = move_between(chart.levels[index_of(change.start_run)],
                                           chart.levels[index_of(change.end_run)], findings_.better);
            }
            if (change.kind != Kind::step) {
                chart.changes.push_back(change);
            }
        }
        std::ranges::stable_sort(chart.changes, {}, &Change::run);
        return chart;
    }

private:
    [[nodiscard]] std::size_t index_of(std::size_t run) const {
        return static_cast<std::size_t>(std::ranges::lower_bound(readings_.points, run, {}, &Point::run) -
                                        readings_.points.begin());
    }

    [[nodiscard]] double miss(std::size_t i) const { return values_[i] - levels_[i]; }

    /// From one result to the next, around one.
    [[nodiscard]] double noise_near(std::size_t i) const {
        std::vector<double> moves;
        for (auto t = i - std::min(i, most_runs); t + 1 < values_.size() && t < i + most_runs; ++t) {
            moves.push_back(values_[t + 1] - values_[t]);
        }
        return stats::clipped_rms(moves) / std::numbers::sqrt2;
    }

    /// A series may once have been far noisier than it usually is, so a result's neighbours are asked too.
    [[nodiscard]] bool is_apart(std::size_t i) const {
        return std::abs(miss(i)) > std::max(least_, apart_z * findings_.noise) &&
               std::abs(miss(i)) > apart_z * noise_near(i);
    }

    /// Several results in a row need only stand out from their own time's noise, or else be off by half or double.
    [[nodiscard]] bool may_be_level(std::size_t i) const {
        const double size = std::abs(miss(i));
        return is_apart(i) || size > std::numbers::ln2 ||
               (size > std::max(least_, visible_size) && size > apart_z * noise_near(i));
    }

    /// The results of the usual kind of machine need no correction, so they are taken where they are enough.
    [[nodiscard]] double median_between(std::size_t first, std::size_t end) const {
        std::vector<double> usual;
        for (auto i = first; i < end; ++i) {
            if (readings_.is_usual[i]) {
                usual.push_back(values_[i]);
            }
        }
        const auto all = values_.subspan(first, end - first);
        return median(usual.size() >= least_lasting ? usual : std::vector(all.begin(), all.end()));
    }

    [[nodiscard]] std::size_t end_of_level(std::size_t first) const {
        auto end = first + 1;
        while (end < values_.size() && !steps_.contains(end) && is_drifting_[end] == is_drifting_[first]) {
            ++end;
        }
        return end;
    }

    void fit_levels() {
        for (std::size_t first = 0, end = 0; first < values_.size(); first = end) {
            end = end_of_level(first);
            const double level = median_between(first, end);
            for (auto i = first; i < end; ++i) {
                levels_[i] = is_drifting_[i] ? median_between(i - std::min(i - first, drift_window),
                                                              std::min(end, i + drift_window + 1))
                                             : level;
            }
        }
    }

    void move_steps() {
        const auto belongs_at = [&](std::size_t i, double level) {
            return is_apart(i) && std::abs(values_[i] - level) < std::abs(miss(i));
        };
        std::set<std::size_t> moved;
        for (const auto step : steps_) {
            auto place = step;
            while (place > 1 && !steps_.contains(place - 1) && belongs_at(place - 1, levels_[step])) {
                --place;
            }
            while (place >= step && place + 1 < values_.size() && !steps_.contains(place + 1) &&
                   belongs_at(place, levels_[step - 1])) {
                ++place;
            }
            moved.insert(place);
        }
        steps_ = std::move(moved);
    }

    void add_lasting_spikes() {
        for (std::size_t first = 0, end = 0; first < values_.size(); first = end = std::max(end, first + 1)) {
            while (end < values_.size() && !is_drifting_[end] && miss(end) * miss(first) > 0 && may_be_level(end)) {
                ++end;
            }
            if (end - first >= least_lasting) {
                steps_.insert({first, end});
            }
        }
        steps_.erase(0);
        steps_.erase(values_.size());
    }

    /// The gap between all of the results just before a place and all just after it; 0 if they overlap, or are so few
    /// or so near that it says little.
    [[nodiscard]] double gap_at(std::size_t place, std::size_t first, std::size_t end) const {
        const auto earlier = values_.subspan(first, place - first).last(std::min(most_runs, place - first));
        const auto later = values_.subspan(place, std::min(most_runs, end - place));
        const auto [low, high] = std::ranges::minmax(earlier);
        const auto [next_low, next_high] = std::ranges::minmax(later);
        const double gap = std::max(next_low - high, low - next_high);
        double orders = 1;
        for (std::size_t i = 1; gap > 0 && i <= later.size(); ++i) {
            orders *= stats::real(earlier.size() + i) / stats::real(i);
        }
        const bool is_plain = orders >= least_orders &&
                              std::abs(median({later.begin(), later.end()}) -
                                       median({earlier.begin(), earlier.end()})) >= std::max(least_, least_plain_size);
        return is_plain ? gap : 0;
    }

    /// Where noise has two modes, its size hides a step that the order of the results shows.
    void add_plain_steps() {
        for (std::size_t first = 0, end = 0; first < values_.size(); first = end) {
            end = end_of_level(first);
            std::pair<double, std::size_t> widest;
            for (auto place = first + least_lasting; !is_drifting_[first] && place + least_lasting <= end; ++place) {
                widest = std::max(widest, {gap_at(place, first, end), place});
            }
            if (widest.first > 0) {
                steps_.insert(widest.second);
            }
        }
    }

    /// One that hindsight found there keeps its range.
    [[nodiscard]] Change step_at(std::size_t step, const Chart& chart) const {
        const std::size_t before = readings_.points[step - 1].run;
        const std::size_t after = readings_.points[step].run;
        const auto found = std::ranges::find_if(
            findings_.changes, [&](const Change& change) { return change.kind == Kind::step && change.index == step; });
        auto change =
            found != findings_.changes.end()
                ? *found
                : Change{.index = step, .run = after, .previous_run = before, .start_run = before, .end_run = after};
        change.move = move_between(chart.levels[step - 1], chart.levels[step], findings_.better);
        return change;
    }

    const Readings& readings_;
    const SeriesFindings& findings_;
    std::span<const double> values_;
    double least_;
    std::vector<double> levels_;
    std::vector<bool> is_drifting_;
    std::set<std::size_t> steps_; ///< the first result after each
};

} // namespace

Readings readings_of(std::span<const Point> points, const Scale& scale, std::span<const double> effects,
                     std::span<const std::uint32_t> kinds) {
    std::map<std::uint32_t, std::vector<double>> by_kind;
    for (std::size_t i = 0; i < points.size(); ++i) {
        by_kind[kinds[points[i].run]].push_back(effects[i]);
    }
    Readings readings{points, scale};
    const auto usual = std::ranges::max_element(by_kind, {}, [&](const auto& entry) {
        return std::ranges::count(points.last(std::min(points.size(), recent_results)), entry.first,
                                  [&](const Point& point) { return kinds[point.run]; });
    });
    for (const auto& [kind, own] : by_kind) {
        if (kind != usual->first) {
            readings.offsets[kind] = median(own) - median(usual->second);
        }
    }
    for (const auto& point : points) {
        const auto offset = readings.offsets.find(kinds[point.run]);
        readings.is_usual.push_back(offset == readings.offsets.end());
        readings.values.push_back(scale.to(point.value) - (readings.is_usual.back() ? 0 : offset->second));
    }
    return readings;
}

double recent_noise(std::span<const double> values, std::span<const double> levels) {
    std::vector<double> misses;
    for (auto i = values.size() - std::min(values.size(), recent_results); i < values.size(); ++i) {
        misses.push_back(values[i] - levels[i]);
    }
    return stats::clipped_rms(misses);
}

Chart chart_of(const Readings& readings, const SeriesFindings& findings) {
    return LevelFitter(readings, findings).chart();
}

} // namespace regress::analysis
