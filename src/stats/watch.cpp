#include "stats/watch.h"

#include "stats/joint_evidence.h"
#include "stats/shift_ledger.h"
#include "stats/slow_changes.h"
#include "stats/suite_state.h"
#include "support/console.h"
#include "support/parallel.h"

#include <unordered_set>

namespace regress::stats {
namespace {

// The log odds needed to fire after two nights, and after more. A disturbance that lasts two nights is much
// commoner than independent spikes would make it, so two nights need more.
constexpr double two_night_log_odds = 9;
constexpr double usual_log_odds = 2.3; // ten to one

// At one chance in five, a re-run is worth its cost.
constexpr double suspicion_log_odds = -1.4;

// A commit that moves everything is a small share of all causes.
constexpr double suite_hazard = cause_hazard / 10;

// The range is promised to hold the change 95 times in 100. The model is not the truth, so it asks for more.
constexpr double range_share = 0.97;

// A benchmark joins a known cause at twenty to one. One in ten that a cause moves goes the other way.
constexpr double joining_odds = 20;
constexpr double other_way_share = 0.1;

// No likelihood stands behind a first night's verdict; this is about how often such verdicts hold.
constexpr double first_night_probability = 0.9;

// A step that never fired, but has this Bayes factor when it leaves the window, still starts a new level.
constexpr double quiet_cut_bayes = 100;

// Slow changes need no look every night.
constexpr std::size_t slow_check_nights = 4;

// Ample for one night; it bounds the work when a night is all spikes.
constexpr int most_causes = 8;

class Watch {
public:
    explicit Watch(const Suite& suite) : state_(suite), benchmarks_(state_.benchmarks()) {}

    void judge(std::size_t night) {
        tonight_ = night;
        state_.advance(night);
        notable_ = state_.notable();
        just_cut_.clear();
        judge_suite();
        join_latecomers();
        judge_first_night();
        judge_groups();
        cut_quietly();
        if (night % slow_check_nights == 0) {
            judge_slow_changes();
        }
        ledger_.review(night, [&](const Shift& shift, Mover& mover) { review(shift, mover); });
    }

    std::vector<Shift> close() && { return std::move(ledger_).close(tonight_); }

private:
    [[nodiscard]] Shift outline(const Cause& cause) const {
        const auto ages = shortest_stretch(cause.onset, range_share);
        // Misfit of the model makes greater certainty than this meaningless.
        const double probability = std::min(0.9999, 1 / (1 + std::exp(-cause.log_odds)));
        return {.onset = tonight_ - cause.age,
                .range = {tonight_ - std::max(ages.last, cause.age), tonight_ - std::min(ages.first, cause.age)},
                .probability = probability};
    }

    [[nodiscard]] Mover mover_of(std::size_t benchmark, const Onset& onset) const {
        const double before = state_.absolute(benchmark, onset.before);
        return {benchmark, before, before + onset.size, onset.error, benchmarks_[benchmark].tracker.scale()};
    }

    [[nodiscard]] bool matters(const Mover& mover) const {
        return std::abs(mover.size()) >= benchmarks_[mover.benchmark].traits.min_effect;
    }

    void cut(std::size_t benchmark, std::size_t night) {
        auto& one = benchmarks_[benchmark];
        one.tracker.cut(night, state_.prior());
        one.anchor = one.tracker.level_start();
        just_cut_.push_back(benchmark);
    }

    /// Takes the benchmarks that have just been cut off tonight's list.
    void drop_settled() {
        std::ranges::sort(just_cut_);
        std::erase_if(notable_,
                      [&](const Notable& one) { return std::ranges::binary_search(just_cut_, one.benchmark); });
        just_cut_.clear();
    }

    /// The nights that speak for a cause: those since its latest plausible onset.
    [[nodiscard]] static unsigned support(const Cause& cause) {
        unsigned nights = 0;
        for (const auto& member : cause.members) {
            nights = std::max(nights, (*member.onsets)[cause.age].nights);
        }
        return nights;
    }

    [[nodiscard]] static bool is_enough(double log_odds, unsigned nights) {
        return nights >= 2 && log_odds >= (nights == 2 ? two_night_log_odds : usual_log_odds);
    }

    void judge_suite() {
        auto& machine = state_.machine();
        suite_pending_ = false;
        if (machine.onsets() == nullptr) {
            return;
        }
        const auto cause = lone_cause({0, machine.onsets()}, suite_hazard);
        const Onset step = (*machine.onsets())[cause.age];
        const bool at_once = cause.age == 0 && FirstNightRule::is_decisive_for_suite(machine, state_.wildness());
        const bool fires = at_once || is_enough(cause.log_odds, step.nights);
        if (!fires && cause.log_odds < suspicion_log_odds) {
            return;
        }

        Shift shift = outline(cause);
        shift.suite_wide = true;
        std::vector<std::size_t> own_steps;
        for (std::size_t b = 0; b < benchmarks_.size(); ++b) {
            const auto& tracker = benchmarks_[b].tracker;
            if (!benchmarks_[b].feels_machine ||
                tracker.index_of(shift.onset) % std::max<std::size_t>(1, tracker.points().size()) == 0) {
                continue;
            }
            // A benchmark that moved more or less than the rest has a step of its own on top.
            const auto* onsets =
                std::ranges::binary_search(notable_, b, {}, &Notable::benchmark) ? tracker.onsets() : nullptr;
            const bool own = onsets != nullptr && (*onsets)[cause.age].bayes > 10;
            auto mover = mover_of(b, own ? (*onsets)[cause.age] : Onset{.before = tracker.level()});
            mover.before += step.before - machine.level();
            mover.after += step.before - machine.level() + step.size;
            mover.error = std::hypot(step.error, mover.error);
            if (own) {
                own_steps.push_back(b);
            }
            if (matters(mover) && (!own || std::abs(mover.size()) > 2 * mover.error)) {
                shift.movers.push_back(mover);
            }
        }
        if (std::abs(step.size) < machine.min_effect() || shift.movers.empty()) {
            return;
        }
        if (!fires) {
            suite_pending_ = true;
            pending_onset_ = shift.onset;
            ledger_.suspect(std::move(shift), tonight_);
            return;
        }
        machine.cut(shift.onset, state_.machine_prior());
        machine_anchor_ = machine.level_start();
        for (const auto b : own_steps) {
            cut(b, shift.onset);
        }
        drop_settled();
        shift.probability = std::max(shift.probability, at_once ? first_night_probability : 0);
        ledger_.announce(std::move(shift), tonight_);
    }

    /// A known cause makes a step on its night far likelier, so a benchmark needs much less evidence to join it.
    void join_latecomers() {
        for (auto& shift : ledger_.announced()) {
            if (shift.shape != ChangeShape::step || shift.recovered || tonight_ - shift.onset >= onset_window) {
                continue;
            }
            const double prior_odds = std::min(0.3, real(shift.movers.size() + 1) / real(state_.size() + 8));
            for (const auto& one : notable_) {
                const double factor = one.factors[tonight_ - shift.onset];
                const bool same_way = shift.suite_wide || factor * shift.movers.front().size() > 0;
                const double odds = std::abs(factor) * prior_odds * (same_way ? 1 : other_way_share);
                const auto& onset = (*one.onsets)[tonight_ - shift.onset];
                // It must also beat a step of the benchmark's own at another time.
                if (odds < joining_odds + one.total * cause_hazard / real(state_.size()) || onset.nights < 3) {
                    continue;
                }
                const auto mover = mover_of(one.benchmark, onset);
                const auto known = std::ranges::find(shift.movers, one.benchmark, &Mover::benchmark);
                if (known != shift.movers.end()) {
                    known->after = mover.after;
                } else if (matters(mover)) {
                    shift.movers.push_back(mover);
                }
                cut(one.benchmark, shift.onset);
            }
            drop_settled();
        }
    }

    /// The benchmarks that leapt tonight, in either direction, if that is already beyond doubt.
    void judge_first_night() {
        constexpr double ordinary_leap = 0.01; // a Bayes factor below that of any leap worth a look
        for (const double direction : {1.0, -1.0}) {
            Shift shift{.onset = tonight_, .range = {tonight_, tonight_}, .probability = first_night_probability};
            std::vector<Excursion> excursions;
            std::unordered_set<std::size_t> members;
            for (const auto& one : notable_) {
                if (one.factors[0] * direction <= ordinary_leap) {
                    continue;
                }
                const auto& leap = benchmarks_[one.benchmark].excursion;
                const auto& onset = one.onsets->front();
                const bool stands_out = (leap.huge || leap.confirmed || leap.exact) && leap.size * direction > 0;
                if (stands_out && onset.nights == 1 && support(lone_cause(one, 1)) == 1) {
                    shift.movers.push_back(mover_of(one.benchmark, onset));

                    excursions.push_back(leap);
                    members.insert(one.benchmark);
                }
            }
            if (state_.first_night().is_decisive(excursions) && !(suite_pending_ && pending_onset_ == tonight_)) {
                // Ordinary spikes happen on any night; beside a benchmark that fires on its own, they wait for more
                // nights.
                if (!state_.first_night().is_crowd(excursions)) {
                    std::erase_if(shift.movers, [&](const Mover& mover) {
                        return !state_.first_night().is_decisive({&benchmarks_[mover.benchmark].excursion, 1}) &&
                               members.erase(mover.benchmark) > 0;
                    });
                }
                shift.range.first = 0;
                for (const auto& mover : shift.movers) {
                    shift.range.first = std::max(shift.range.first, previous_night(mover.benchmark) + 1);
                }
                announce_group(std::move(shift), members);
                drop_settled();
            }
        }
    }

    [[nodiscard]] std::size_t previous_night(std::size_t benchmark) const {
        const auto& points = benchmarks_[benchmark].tracker.points();
        return points[points.size() - 2].night;
    }

    [[nodiscard]] bool group_fires(const Cause& cause, std::span<const Excursion> excursions) const {
        const auto nights = support(cause);
        if (nights == 2 && cause.log_odds > 0 && state_.first_night().is_decisive(excursions)) {
            return true;
        }
        // About a thousand to one: the members were picked for this very step, so the bar must be high.
        constexpr double joint_log_bayes = 7;
        return is_enough(cause.log_odds, nights) &&
               (cause.members.size() == 1 || joint_evidence(cause, state_, tonight_) > joint_log_bayes);
    }

    void judge_groups() {
        auto waiting = notable_;
        for (int round = 0; round < most_causes; ++round) {
            const auto cause = likeliest_cause(waiting, state_.size());
            if (!cause) {
                break;
            }
            Shift shift = outline(*cause);
            std::vector<Excursion> excursions;
            std::unordered_set<std::size_t> members;
            for (const auto& member : cause->members) {
                members.insert(member.benchmark);
                if (const auto mover = mover_of(member.benchmark, (*member.onsets)[cause->age]); matters(mover)) {
                    shift.movers.push_back(mover);
                    excursions.push_back(benchmarks_[member.benchmark].excursion);
                }
            }
            std::erase_if(waiting, [&](const Notable& one) { return members.contains(one.benchmark); });
            // Against a suite that may itself have moved, a benchmark's own step is not yet a change.
            if (shift.movers.empty() || (suite_pending_ && shift.onset == pending_onset_)) {
                continue;
            }
            if (group_fires(*cause, excursions)) {
                shift.probability = std::max(shift.probability, 0.9);
                announce_group(std::move(shift), members);
            } else if (cause->log_odds > suspicion_log_odds || std::ranges::any_of(excursions, &Excursion::huge)) {
                // One night's odds take spikes for independent, and they are not.
                shift.probability = std::min(shift.probability, support(*cause) == 1 ? 0.5 : 0.9);
                ledger_.suspect(std::move(shift), tonight_);
            } else if (cause->log_odds < 3 * suspicion_log_odds && round > 0) {
                break;
            }
        }
        drop_settled();
    }

    void announce_group(Shift shift, const std::unordered_set<std::size_t>& members) {
        const auto onset = shift.onset;
        if (const auto ramp = as_ramp(benchmarks_[shift.movers.front().benchmark].tracker, onset)) {
            shift.shape = ChangeShape::drift;
            shift.range = {ramp->first, ramp->last};
        }
        // A drift fires as soon as it has added up to a few times the noise, or to the smallest effect.
        const auto& lead = shift.movers.front();
        shift.slight =
            std::abs(lead.size()) < std::max(5 * lead.noise, 2 * benchmarks_[lead.benchmark].traits.min_effect);
        for (const auto benchmark : members) {
            cut(benchmark, onset);
        }
        ledger_.announce(std::move(shift), tonight_);
    }

    void cut_quietly() {
        const auto cut_if_leaving = [&](Tracker& tracker, const NoisePrior& prior) {
            const auto* onsets = tracker.onsets();
            if (onsets != nullptr && onsets->back().bayes > quiet_cut_bayes &&
                std::ranges::max(*onsets, {}, &Onset::bayes).bayes <= 3 * onsets->back().bayes) {
                tracker.cut(tonight_ + 1 - onset_window, prior);
            }
        };
        for (const auto& one : notable_) {
            if (std::abs(one.factors.back()) > quiet_cut_bayes) {
                cut_if_leaving(benchmarks_[one.benchmark].tracker, state_.prior());
            }
        }
        cut_if_leaving(state_.machine(), state_.machine_prior());
    }

    [[nodiscard]] static Shift outline(const SlowChange& change) {
        return {.shape = change.shape,
                .slight = change.shape == ChangeShape::step,
                .onset = change.onset,
                .range = {change.first, change.last},
                .probability = 0.99};
    }

    void judge_slow_changes() {
        std::vector<std::optional<SlowChange>> found(benchmarks_.size());
        parallel_for(found.size(), 512, [&](std::size_t b) {
            const auto& one = benchmarks_[b];
            if (!one.tracker.points().empty() && one.tracker.points().back().night == tonight_) {
                found[b] = find_noise_jump(one.tracker);
                found[b] = found[b] ? found[b] : find_slow_move(one.tracker, one.anchor);
            }
        });
        for (std::size_t b = 0; b < found.size(); ++b) {
            if (found[b]) {
                announce_slow(b, *found[b]);
            }
        }
        if (const auto change = find_slow_move(state_.machine(), machine_anchor_)) {
            announce_slow_suite(*change);
        }
    }

    void announce_slow(std::size_t b, const SlowChange& change) {
        auto& tracker = benchmarks_[b].tracker;
        Shift shift = outline(change);
        if (change.shape == ChangeShape::variance) {
            shift.movers = {{b, change.before, change.after, 0, change.before}};
            tracker.forget_noise(change.onset, state_.prior());
        } else {
            shift.movers = {{b, state_.absolute(b, change.before), state_.absolute(b, change.after), change.error,
                             tracker.scale()}};
            cut(b, std::max(change.onset, tonight_ - settling_nights));
        }
        ledger_.announce(std::move(shift), tonight_);
    }

    void announce_slow_suite(const SlowChange& change) {
        auto& machine = state_.machine();
        Shift shift = outline(change);
        shift.suite_wide = true;
        for (std::size_t b = 0; b < benchmarks_.size(); ++b) {
            const auto& tracker = benchmarks_[b].tracker;
            const double own = state_.absolute(b, tracker.level()) - machine.level();
            const Mover mover{b, own + change.before, own + change.after, change.error, tracker.scale()};
            if (benchmarks_[b].feels_machine && matters(mover)) {
                shift.movers.push_back(mover);
            }
        }
        machine.cut(std::max(change.onset, tonight_ - settling_nights), state_.machine_prior());
        machine_anchor_ = machine.level_start();
        if (!shift.movers.empty()) {
            ledger_.announce(std::move(shift), tonight_);
        }
    }

    void review(const Shift& shift, Mover& mover) {
        const auto& tracker = benchmarks_[mover.benchmark].tracker;
        if (shift.shape == ChangeShape::variance) {
            const auto count = tracker.points().size();
            const auto lately = tracker.values(count - onset_window, count);
            mover.returned =
                tonight_ > shift.onset + 2 * onset_window && std::sqrt(variance(lately)) < 1.3 * mover.before;
            return;
        }
        const double level = state_.absolute(mover.benchmark, tracker.level());
        mover.returned = is_back(mover, level);
        // The first estimate rested on a night or two; the nights since sharpen it.
        const auto nights = tonight_ + 1 - shift.onset;
        if (!mover.returned && shift.shape == ChangeShape::step && nights <= onset_window && nights > settling_nights &&
            tracker.level_start() == tracker.index_of(shift.onset) && std::abs(level - mover.after) < 3 * mover.error) {
            mover.after = level;
        }
    }

    SuiteState state_;
    std::vector<SuiteState::Benchmark>& benchmarks_;
    ShiftLedger ledger_;
    std::vector<Notable> notable_;
    std::vector<std::size_t> just_cut_;
    std::size_t tonight_ = 0;
    std::size_t machine_anchor_ = 0;
    bool suite_pending_ = false;
    std::size_t pending_onset_ = 0;
};

} // namespace

std::vector<Shift> watch(const Suite& suite) {
    Watch watch(suite);
    for (std::size_t night = 0; night < suite.nights; ++night) {
        console::progress("Judging nights", night, suite.nights);
        watch.judge(night);
    }
    return std::move(watch).close();
}

} // namespace regress::stats
