#include "stats/watch/docket.h"

namespace regress::stats {
namespace {

// The log odds needed to fire after two nights, and after more. A disturbance that lasts two nights is much
// commoner than independent spikes would make it, so two nights need more.
constexpr double two_night_log_odds = 9;
constexpr double usual_log_odds = 2.3; // ten to one

// The range is promised to hold the change 95 times in 100. The model is not the truth, so it asks for more.
constexpr double range_share = 0.97;

// Misfit of the model makes greater certainty than this meaningless.
constexpr double most_probability = 0.9999;

} // namespace

bool is_enough(double log_odds, unsigned nights) {
    return nights >= 2 && log_odds >= (nights == 2 ? two_night_log_odds : usual_log_odds);
}

void Docket::open(std::size_t night) {
    tonight = night;
    state.advance(night);
    notable = state.notable();
    suspected_suite_onset.reset();
    just_cut_.clear();
}

Shift Docket::outline(const Cause& cause) const {
    const auto ages = shortest_stretch(cause.onset, range_share);
    return {.onset = tonight - cause.age,
            .range = {tonight - std::max(ages.last, cause.age), tonight - std::min(ages.first, cause.age)},
            .probability = std::min(most_probability, 1 / (1 + std::exp(-cause.log_odds)))};
}

Mover Docket::mover_of(std::size_t index, const Onset& onset) const {
    const double before = state.absolute(index, onset.before);
    return {index, before, before + onset.size, onset.error, benchmark(index).tracker.scale()};
}

bool Docket::matters(const Mover& mover) const {
    return std::abs(mover.size()) >= benchmark(mover.benchmark).traits.min_effect;
}

void Docket::cut(std::size_t index, std::size_t night) {
    auto& one = benchmark(index);
    one.tracker.cut(night, state.prior());
    one.anchor = one.tracker.level_start();
    just_cut_.push_back(index);
}

void Docket::cut_machine(std::size_t night) {
    state.machine().cut(night, state.machine_prior());
    machine_anchor = state.machine().level_start();
}

void Docket::drop_settled() {
    std::ranges::sort(just_cut_);
    std::erase_if(notable, [&](const Notable& one) { return std::ranges::binary_search(just_cut_, one.benchmark); });
    just_cut_.clear();
}

} // namespace regress::stats
