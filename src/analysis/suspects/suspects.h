#pragma once

#include "analysis/history/history.h"
#include "model/view.h"

namespace regress::analysis {

// Reading a commit's files takes milliseconds in a large repository, and a ranking of more tells little.
constexpr std::size_t commits_scored = 1000;

/// Whether a file is only for people to read.
[[nodiscard]] bool is_documentation(const std::string& file);

/// How likely a commit that touches `files` is to be behind a signal: by the settings' path hints, and by the
/// words that the paths share with the benchmarks that moved and with few others. One that only changes documentation
/// comes last.
class SuspectScorer {
public:
    SuspectScorer(const Signal& signal, std::span<const Key> keys, const config::Settings& settings);
    [[nodiscard]] Suspect score(Commit commit, const std::vector<std::string>& files) const;

private:
    std::map<std::string, double> words_;
    std::vector<std::string> hints_;
};

} // namespace regress::analysis
