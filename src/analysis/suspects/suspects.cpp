#include "analysis/suspects/suspects.h"

#include "config/patterns.h"
#include "stats/robust.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace regress::analysis {
namespace {

// A hint that a person wrote outweighs any number of shared words.
constexpr double hint_score = 100;

// Below that of any commit that changes code.
constexpr double documentation_score = -1;
constexpr std::size_t files_shown = 3;

std::set<std::string> words_of(std::string_view text) {
    std::set<std::string> words;
    for (auto& word : text::tokens(text)) {
        if (word.size() >= 3 &&
            !text::is_one_of(word, {"test", "tests", "bench", "benchmark", "src", "the", "and", "for"})) {
            words.insert(std::move(word));
        }
    }
    return words;
}

/// A test's name often fits a benchmark's best, but the code that it tests is what a reader wants to see.
bool is_test_or_doc(const std::string& file) {
    return std::ranges::any_of(text::tokens(text::lower(file)), [](const std::string& word) {
        return text::is_one_of(word, {"test", "tests", "spec", "doc", "docs", "md", "rst"});
    });
}

} // namespace

bool is_documentation(const std::string& file) {
    const fs::path path = text::lower(file);
    return text::is_one_of(path.extension().string(), {".md", ".rst", ".adoc"}) ||
           text::is_one_of(path.begin()->string(), {"doc", "docs"}) ||
           text::is_one_of(path.stem().string(), {"readme", "license", "licence", "authors", "codeowners"});
}

SuspectScorer::SuspectScorer(const Signal& signal, std::span<const Key> keys, const config::Settings& settings) {
    std::set<std::string> hints;
    for (const auto& episode : signal.episodes) {
        for (const auto& word : words_of(label(*episode.key))) {
            words_[word] += 1 / stats::real(signal.episodes.size());
        }
        const auto policy = settings.policy(*episode.key);
        hints.insert(policy.paths.begin(), policy.paths.end());
    }
    hints_.assign(hints.begin(), hints.end());
    // Inverse document frequency: a word that every benchmark has points at none.
    std::map<std::string, double> uses;
    for (const auto* key : keys) {
        for (const auto& word : words_of(label(*key))) {
            if (words_.contains(word)) {
                uses[word] += 1;
            }
        }
    }
    for (auto& [word, weight] : words_) {
        weight *= std::log((stats::real(keys.size()) + 1) / std::max(1.0, uses[word]));
    }
}

Suspect SuspectScorer::score(Commit commit, const std::vector<std::string>& files) const {
    const auto weigh = [&](std::string_view text) {
        double sum = 0;
        for (const auto& word : words_of(text)) {
            sum += words_.contains(word) ? words_.at(word) : 0;
        }
        return sum;
    };
    std::vector<std::pair<double, std::string>> scored;
    for (const auto& file : files) {
        scored.emplace_back(-(config::covers(hints_, file) ? hint_score : 0) - weigh(file), file);
    }
    std::ranges::sort(scored);
    // The subject is weaker evidence than a path.
    Suspect suspect{.score = (scored.empty() ? 0 : -scored[0].first) + weigh(commit.subject) / 2};
    if (suspect.score < hint_score && std::ranges::all_of(files, is_documentation)) {
        suspect.score = documentation_score;
    }
    suspect.commit = std::move(commit);
    const auto shown = std::span(scored).first(std::min(files_shown, scored.size()));
    for (const auto& [rank, file] : shown) {
        if (rank < 0) {
            suspect.files.push_back(file);
        }
    }
    std::ranges::stable_sort(scored, {}, [](const auto& entry) { return is_test_or_doc(entry.second); });
    for (const auto& entry : shown) {
        suspect.touched.push_back(entry.second);
    }
    suspect.touched_count = files.size();
    return suspect;
}

} // namespace regress::analysis
