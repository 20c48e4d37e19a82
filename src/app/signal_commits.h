#pragma once

#include "app/history_source.h"
#include "config/settings.h"
#include "git/repository.h"
#include "model/view.h"

namespace regress::app {

/// The repository of `--repo`, which then becomes the recipe's, or else the recipe's if it is on this machine.
[[nodiscard]] std::optional<git::Repository> repository_for(const HistorySource& source, config::Recipe& recipe);

[[nodiscard]] bool has_ends(const git::Repository& repository, const SignalView& signal);

/// Moves a signal's ends to the main branch. A commit that the repository lacks costs a warning.
void add_commits(SignalView& signal, const git::Repository& repository);

/// Counts and ranks the commits between them.
void add_suspects(SignalView& signal, const git::Repository& repository, std::span<const Key> keys,
                  const config::Settings& settings);

} // namespace regress::app
