#pragma once

#include "model/view.h"

#include <set>
#include <span>

namespace regress::analysis {

/// What a commit changes. Its code is read only for some commits.
struct Touches {
    std::vector<std::string> files;
    std::vector<std::string> definitions; ///< the first lines of the functions
    std::set<std::string> words;          ///< of the lines that it adds and removes
};

/// Raises the scores of the commits that have to do with the functions that moved, or with their nearest callers. Each
/// function's share of the change is divided among such commits, so a word that all of them have points at none.
void score_by_profile(std::span<Suspect> suspects, std::span<const Touches> touches, const SignalProfile& profile);

} // namespace regress::analysis
