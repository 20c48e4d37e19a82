#pragma once

#include "analysis/history.h"

namespace regress::analysis {

/// What people have decided, which outranks the statistics.
struct Triage {
    std::vector<Decision> decisions;
    std::vector<std::string> muted; ///< patterns of benchmarks that raise no signal tonight
};

/// The signals that stand after the history's last run: new ones first, then worst first.
[[nodiscard]] std::vector<Signal> find_signals(const History& history, const config::Settings& settings,
                                               const Triage& triage);

/// How likely a commit that touches `files` is to be behind a signal: by the settings' path hints, and by the
/// words that the paths share with the benchmarks that moved and with few others.
class SuspectScorer {
public:
    SuspectScorer(const Signal& signal, const History& history, const config::Settings& settings);
    [[nodiscard]] Suspect score(Commit commit, const std::vector<std::string>& files) const;

private:
    std::map<std::string, double> words_;
    std::vector<std::string> hints_;
};

} // namespace regress::analysis
