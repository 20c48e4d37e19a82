// Where did a series leave its level? Each series' own evidence is weighed against how often this suite changes, and
// against how many others moved on the same run.
//
// Model: changes arrive at a rate that is learnt for the suite, however large it is, so false signals are budgeted for
// the suite as a whole. Once m of its n benchmarks have moved on a run, another has with probability about m / n (a
// Polya urn). The posteriors are found by passing those counts around a few times.
#include "stats/detect/stages.h"

#include "support/parallel.h"

#include <numeric>

namespace regress::stats {
namespace {

/// A series whose recent results are not plainly ordinary.
struct Candidate {
    SeriesState* series = nullptr;
    std::unique_ptr<Steps> steps;
    std::array<double, step_window> odds{}; ///< of a step, by its age
    double total = 0;

    [[nodiscard]] std::size_t index(std::size_t age) const { return series->tracker.points().size() - 1 - age; }
    [[nodiscard]] Turn turn(std::size_t age) const { return series->tracker.turn_of(index(age)); }
    [[nodiscard]] double chance(std::size_t age) const { return odds[age] / (1 + total); }
};

/// How many benchmarks are thought to have got better, and worse, on each recent run.
class Moved {
public:
    explicit Moved(Turn now) : now_(now) {}
    void add(Turn turn, double size, double count) {
        if (now_ - turn < counts_.size()) {
            counts_[now_ - turn][size > 0 ? 1 : 0] += count;
        }
    }
    [[nodiscard]] double between(Turn after, Turn last, double size) const {
        double sum = 0;
        for (std::size_t age = now_ - last; age < std::min<std::size_t>(now_ - after, counts_.size()); ++age) {
            // One benchmark in ten that a change moves goes the other way.
            sum += counts_[age][size > 0 ? 1 : 0] + 0.1 * counts_[age][size > 0 ? 0 : 1];
        }
        return sum;
    }

private:
    Turn now_;
    std::array<std::array<double, 2>, result_memory> counts_{};
};

/// The chance of a change on a run. Before any experience it is about one a week, which is worth twenty runs.
double change_rate(const State& state) {
    return (state.changes.events + 3) / (state.changes.occasions + 20);
}

void weigh_against_suite(Candidate& one, const State& state, const Moved& moved) {
    // The machine's effect is one more series, and a commit that moves everything is a tenth of all changes.
    const bool is_machine = one.series == &state.machine;
    const double alone = change_rate(state) / (is_machine ? 10 : real(state.active));
    const Candidate old{.odds = one.odds, .total = one.total};
    for (std::size_t age = 0; age < step_window && (*one.steps)[age].bayes > 0; ++age) {
        const auto& step = (*one.steps)[age];
        const double others =
            is_machine ? 0 : moved.between(one.turn(age + 1), one.turn(age), step.size) - old.chance(age);
        // A step of known direction has twice the Bayes factor, and a little more as commits move related benchmarks.
        constexpr double known_way = 2.5;
        one.odds[age] =
            std::min(step.bayes, 1e30) * (alone + known_way * std::max(0.0, others) / real(state.active + 8));
    }
    one.total = std::accumulate(one.odds.begin(), one.odds.end(), 0.0);
}

void pool(std::span<Candidate> candidates, const State& state) {
    Moved known(state.turn);
    for (const auto& series : state.benchmarks) {
        for (const auto& shift : series.shifts) {
            known.add(shift.place.onset, shift.size, shift.has_level ? 1 : 0);
        }
    }
    auto moved = known;
    for (int round = 0; round < 4; ++round) {
        auto next = known;
        for (auto& one : candidates) {
            weigh_against_suite(one, state, moved);
            for (std::size_t age = 0; age < step_window && one.odds[age] > 0 && one.series != &state.machine; ++age) {
                next.add(one.turn(age), (*one.steps)[age].size, one.chance(age));
            }
        }
        moved = next;
    }
}

/// The odds that results so far out are a shift at all. The noise's shape expects spikes of any size, and leaves it to
/// `Durations` to say how large those have really been. Only a series' first level may itself have been the odd one.
double odds_if_far(const State& state, const SeriesState& series, std::size_t first, const StepEvidence& step) {
    // Ordinary noise is never this far out, even where its scale is a few times too small.
    constexpr double far_z = 10;
    const auto& tracker = series.tracker;
    double noise = tracker.noise().cautious_scale();
    if (series.traits.countable && first >= tracker.level_start() + 3) {
        // A count may be far quieter than the prior allows so early.
        const auto past = tracker.deviations(tracker.level_start(), first);
        noise = std::min(noise, std::max(2 * (std::ranges::max(past) - std::ranges::min(past)), tracker.floor()));
    }
    for (const auto& point : std::span(tracker.points()).subspan(first)) {
        const double distance = (point.value - step.before) * std::copysign(1, step.size);
        if (distance < std::max(far_z * noise * point.inflation(), std::abs(step.size) / 2)) {
            return 0;
        }
    }
    const double held = tracker.level_start() > 0 ? 1 : state.survival(series, step.size, first, lasting_results);
    return 1 / (1e-3 + 1 / held - 1);
}

Shift likeliest_shift(const State& state, const Candidate& one) {
    // The range is promised to hold the change 95 times in 100. The model is not the truth, so it asks for more.
    constexpr double range_share = 0.97;
    const auto& tracker = one.series->tracker;
    const auto age = static_cast<std::size_t>(std::ranges::max_element(one.odds) - one.odds.begin());
    const auto& step = (*one.steps)[age];
    auto odds = one.odds;
    for (std::size_t other = 0; other < step_window; ++other) {
        odds[other] *= (*one.steps)[other].size * step.size > 0 ? 1 : 0;
    }
    const auto ages = shortest_stretch(odds, range_share);
    const double total = std::accumulate(odds.begin(), odds.end(), 0.0);
    const double newest = (tracker.points().back().value - step.before) / step.size;
    return {.place = {one.turn(std::max(ages.last, age) + 1), one.turn(age), one.turn(std::min(ages.first, age))},
            .before = static_cast<float>(step.before),
            .size = static_cast<float>(step.size),
            .log_odds =
                static_cast<float>(std::log(std::max(total, odds_if_far(state, *one.series, one.index(age), step)))),
            .age = static_cast<std::uint32_t>(age + 1),
            .seems_over = newest < 0.5};
}

} // namespace

void find_steps(State& state, std::span<SeriesState* const> series) {
    // In a larger suite each benchmark needs more evidence: z squared grows with the logarithm of the size.
    constexpr double large_suite = 2000;
    const double ordinary_z =
        std::sqrt(square(least_ordinary_z) + std::max(0.0, std::log(real(state.active + 1) / large_suite)));
    std::vector<std::unique_ptr<Steps>> evidence(series.size());
    parallel_for(series.size(), 128, [&](std::size_t i) {
        auto& one = *series[i];
        evidence[i] = one.tracker.weigh(ordinary_z, prior_of(state, one));
        one.is_unusual = evidence[i] && (&one != &state.machine || evidence[i]->front().bayes > 10);
        if (!one.shifts.empty() && !one.shifts.back().has_level) {
            one.shifts.back().log_odds = -std::numeric_limits<float>::infinity(); // unless it is found again
        }
    });
    std::vector<Candidate> candidates;
    for (std::size_t i = 0; i < series.size(); ++i) {
        if (evidence[i]) {
            candidates.push_back({series[i], std::move(evidence[i])});
        }
    }
    pool(candidates, state);
    for (const auto& one : candidates) {
        // Fainter shifts than this are not worth following.
        constexpr double least_odds = 0.1;
        if (const auto shift = one.total > 0 ? likeliest_shift(state, one) : Shift{};
            shift.size != 0 && shift.log_odds > std::log(least_odds)) {
            std::erase_if(one.series->shifts, [](const Shift& other) { return !other.has_level; });
            one.series->shifts.push_back(shift);
        }
    }
}

} // namespace regress::stats
