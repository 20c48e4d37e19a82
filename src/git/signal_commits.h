#pragma once

#include "analysis/history.h"
#include "git/repository.h"

namespace regress::git {

/// Maps a signal's range to main and ranks its commits. What the repository lacks costs the list and a warning,
/// never the verdict.
void add_commits(Signal& signal, const Repository& repository, const History& history,
                 const config::Settings& settings);

} // namespace regress::git
