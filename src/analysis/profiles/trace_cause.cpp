#include "analysis/profiles/trace_cause.h"

#include <algorithm>
#include <cmath>

/// Counts say whether a mechanism changed, since they have no noise. Times say whether that is what matters.
namespace regress::analysis {
namespace {

// With less of the difference than this, something else may have more.
constexpr double least_of_difference = 0.5;

// A stored summary rounds counts to seven digits.
constexpr double stored_rounding = 1e-5;

/// The fewest and the most that any profile of a side counts.
std::ranges::minmax_result<double> range_of_calls(const Profiles& side, const Stack& sign) {
    std::vector<double> calls;
    std::ranges::for_each(side, [&](const Profile& profile) { calls.push_back(profile.signs.at(sign).calls); });
    return std::ranges::minmax(calls);
}

bool exceeds(double calls, double other) {
    return calls > other * (1 + stored_rounding);
}

bool differs_in_every_repeat(const Profiles& base, const Profiles& next, const Stack& sign) {
    const auto before = range_of_calls(base, sign);
    const auto after = range_of_calls(next, sign);
    return exceeds(after.min, before.max) || exceeds(before.min, after.max);
}

/// More layers, or another call of the model, bring more of every mechanism with them. Compiled code hides most.
bool has_same_model(const ProfilePair& pair) {
    return std::ranges::all_of(std::array{eager_work, compiled_work}, [&](const char* sign) {
        const auto found = pair.signs.find({sign});
        return found != pair.signs.end() && !exceeds(found->second.base.calls, found->second.next.calls) &&
               !exceeds(found->second.next.calls, found->second.base.calls);
    });
}

/// A step's difference that is within the noise may be mostly luck, so the largest change that is not also sets the
/// bar.
bool accounts_for_difference(const Costing& cause, const Explanation& explanation) {
    const double step = explanation.step.difference();
    if (step != 0 && cause.difference() / step >= least_of_difference) {
        return true;
    }
    const double largest = explanation.changes.empty() ? 0 : std::abs(explanation.changes[0].difference());
    return explanation.step.is_noise() && std::abs(cause.difference()) >= least_of_difference * largest;
}

} // namespace

std::optional<TraceCause> trace_cause(const Profiles& base, const Profiles& next, const ProfilePair& pair,
                                      const Explanation& explanation) {
    const auto step = sum_of(pair.parts);
    std::optional<TraceCause> largest;
    for (std::size_t i = 0; i < mechanism_names.size(); ++i) {
        const auto mechanism = static_cast<Mechanism>(i);
        const Stack sign{mechanism_names.at(i)};
        // A summary that an older release stored does not have it.
        const auto has_sign = [&](const Profile& profile) { return profile.signs.contains(sign); };
        if (!std::ranges::all_of(base, has_sign) || !std::ranges::all_of(next, has_sign) ||
            !differs_in_every_repeat(base, next, sign)) {
            continue;
        }
        // The compiler's time is its own, whatever the model does.
        const bool is_compiler = mechanism == Mechanism::recompilation || mechanism == Mechanism::compilation;
        const TraceCause cause{pair.judge(pair.signs.at(sign), step), mechanism};
        if ((is_compiler || has_same_model(pair)) && accounts_for_difference(cause, explanation) &&
            (!largest || std::abs(cause.difference()) > std::abs(largest->difference()))) {
            largest = cause;
        }
    }
    return largest;
}

} // namespace regress::analysis
