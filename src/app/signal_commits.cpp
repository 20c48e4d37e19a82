#include "app/signal_commits.h"

#include "analysis/suspects/profile_suspects.h"
#include "analysis/suspects/suspects.h"
#include "git/promised.h"
#include "git/working_tree.h"
#include "support/console.h"

#include <algorithm>
#include <numeric>

namespace regress::app {
namespace {

using analysis::commits_scored;
constexpr std::size_t suspects_kept = 100;

void warn_of(const Error& error) {
    console::warn(std::string(error.what()) + ". " + error.hint());
}

/// `touches` have their files. Reading a diff takes far longer than listing those, and in a partial clone a download,
/// so it is done only for the likeliest commits of an open signal.
void rank_by_profile(SignalView& signal, std::vector<analysis::Touches> touches, const git::Repository& repository) {
    constexpr std::size_t diffs_read = 200;
    auto first_look = signal.suspects;
    analysis::score_by_profile(first_look, touches, *signal.profile);
    std::vector<std::size_t> order(touches.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return first_look[i].score; });
    for (const auto i : std::span(order).first(signal.is_open ? std::min(diffs_read, order.size()) : 0)) {
        if (const auto& id = signal.suspects[i].commit.id; !touches[i].files.empty()) {
            auto diff = git::diff(repository, id + "^", id);
            touches[i].definitions = std::move(diff.definitions);
            touches[i].words = std::move(diff.words);
        }
    }
    analysis::score_by_profile(signal.suspects, touches, *signal.profile);
}

} // namespace

bool has_ends(const git::Repository& repository, const SignalView& signal) {
    return !signal.start_commit.empty() && !signal.end_commit.empty() && repository.find(signal.start_commit) &&
           repository.find(signal.end_commit);
}

std::optional<git::Repository> repository_for(const HistorySource& source, config::Recipe& recipe) {
    if (!source.repo.empty()) {
        git::Repository repository(source.repo);
        recipe.repo = repository.path();
        return repository;
    }
    // The recipe's repository may exist only where bisections run.
    const bool is_here = !recipe.repo.empty() && (fs::exists(recipe.repo / ".git") || fs::exists(recipe.repo / "HEAD"));
    return is_here ? std::optional(git::Repository(recipe.repo)) : std::nullopt;
}

void add_commits(SignalView& signal, const git::Repository& repository) {
    if (signal.start.commit.empty() || signal.end.commit.empty()) {
        return;
    }
    try {
        const auto start = repository.main_commit(repository.resolve(signal.start.commit));
        signal.end_commit = repository.main_commit(repository.resolve(signal.end.commit));
        signal.start_commit = start;
    } catch (const Error& error) {
        warn_of(error);
    }
}

void add_suspects(SignalView& signal, const git::Repository& repository, std::span<const Key> keys,
                  const config::Settings& settings) {
    if (!has_ends(repository, signal)) {
        return;
    }
    try {
        const auto line = repository.line(signal.start_commit, signal.end_commit);
        const analysis::SuspectScorer scorer(signal, keys, settings);
        signal.commit_count = line.size() - 1;
        git::fetch_promised(repository, std::span(line).last(std::min(line.size(), commits_scored + 1)),
                            git::Content::trees);
        std::vector<analysis::Touches> touches;
        for (const auto& id : std::span(line).last(std::min(signal.commit_count, commits_scored))) {
            std::vector<std::string> files;
            for (const auto& change : repository.changes(id)) {
                files.push_back(change.path);
            }
            signal.suspects.push_back(scorer.score(repository.describe(id), files));
            std::erase_if(files, analysis::is_documentation);
            touches.push_back({std::move(files)});
        }
        if (signal.profile && !signal.profile->movers().empty()) {
            rank_by_profile(signal, std::move(touches), repository);
        }
        std::ranges::stable_sort(signal.suspects, std::greater{}, &Suspect::score);
        signal.suspects.resize(std::min(signal.suspects.size(), suspects_kept));
    } catch (const Error& error) {
        warn_of(error);
    }
}

} // namespace regress::app
