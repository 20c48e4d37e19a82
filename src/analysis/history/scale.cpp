#include "analysis/history/scale.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace regress::analysis {
namespace {

constexpr std::uint8_t early_values = 10;
constexpr double place_of_zero = 1e-6;

} // namespace

Scale::Scale(std::span<const double> values, Better better) : sign_(better == Better::lower ? 1 : -1) {
    for (const double value : values) {
        see(value);
    }
}

void Scale::see(double value) {
    logarithmic_ &= value > 0 || (value == 0 && seen_ == early_values);
    seen_ = std::min<std::uint8_t>(early_values, seen_ + 1);
    if (value != 0 && !std::exchange(has_unit_, true)) {
        unit_ = std::max(1e-30, std::abs(value));
    }
}

double Scale::to(double value) const {
    // The bound keeps every later product within single precision.
    return sign_ *
           (logarithmic_ ? std::log(value > 0 ? value : unit_ * place_of_zero) : std::clamp(value / unit_, -1e9, 1e9));
}

double Scale::from(double scaled) const {
    const double value = logarithmic_ ? std::exp(sign_ * scaled) : sign_ * scaled * unit_;
    const double zero = logarithmic_ ? unit_ * place_of_zero : 0;
    return std::abs(value - zero) < 0.01 * unit_ * place_of_zero ? 0 : value;
}

double Scale::distance(double amount, double value) const {
    return amount / (logarithmic_ && value > 0 ? value : unit_);
}

Move Scale::move(double before, double after, std::optional<double> margin) const {
    Move move{.before = from(before), .after = from(after), .worse = after > before};
    if (move.before == move.after) {
        move.change = 0;
    } else if (move.before > 0 && move.after >= 0) {
        move.change = move.after / move.before - 1;
    }
    if (margin && move.before > 0 && move.change && std::isfinite(from(after + sign_ * *margin))) {
        move.interval = {from(after - sign_ * *margin) / move.before - 1,
                         from(after + sign_ * *margin) / move.before - 1};
    }
    return move;
}

Rounding::Rounding(const SeriesKey& key) : step_(1) {
    if (key.unit == "s") {
        step_ = 1e-3;
        finest_ = 1e-9;
    }
    // Values that prove finer than the declared step, as medians of repeats may, still overrule it.
    if (key.meaning.resolution > 0) {
        step_ = key.meaning.resolution;
    }
}

double Rounding::coarsest(bool has_iterations) const {
    // A harness that keeps iterations has a fine timer, so its round figures are chance. A bare number with no unit
    // that goes from 1 to 2 has more likely doubled than been rounded.
    constexpr double fine = 0.05;
    constexpr double unitless = 0.2;
    return has_iterations ? fine : (finest_ < 1 ? 1 : unitless);
}

double Rounding::see(double value) {
    while (step_ > 0 && std::abs(value / step_ - std::round(value / step_)) > 1e-6) {
        step_ = step_ > 2 * finest_ ? step_ / 1000 : 0;
    }
    return step_;
}

} // namespace regress::analysis
