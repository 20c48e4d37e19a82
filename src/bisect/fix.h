#pragma once

#include "config/settings.h"
#include "model/comparison.h"
#include "model/view.h"

/// Whether a revision fixes a signal. It is tested against the signal's start, for what remains, and against its end,
/// for what was mended. Without the second test, a machine that never showed the change would call everything fixed.
namespace regress::bisect {

/// The episode that a measured series stands for, if any. What `run` does not say, such as the machine, is no
/// objection.
[[nodiscard]] const Episode* episode_for(const Signal& signal, Key measured);

/// The settings under which a tenth of each benchmark's change is too little to matter.
[[nodiscard]] config::Settings settings_for_fix(const Signal& signal, config::Settings settings);

/// `against_end` is empty if the revision is the signal's end.
[[nodiscard]] Fix judge_fix(const Signal& signal, std::span<const Comparison> against_start,
                            std::span<const Comparison> against_end);

} // namespace regress::bisect
