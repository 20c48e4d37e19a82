// Measures accuracy on the project's own simulations, and prints the table in docs/figures.md.
#include "analysis/levels/detect.h"
#include "analysis/nightly/nightly.h"
#include "analysis/verdicts/compare.h"
#include "simulated_machine.h"
#include "stats/robust.h"

#include <fmt/format.h>

#include <algorithm>

namespace {

using namespace regress;
using namespace regress::simulation;
using Shares = std::vector<double>;

void print(std::string_view what, const Shares& outcomes) {
    fmt::print("| {} | {:.1f}% | {} |\n", what, 100 * stats::mean(outcomes), outcomes.size());
}

void note(Shares& shares, bool outcome) {
    shares.push_back(outcome ? 1 : 0);
}

bool covers(const Move& move, double factor) {
    return move.interval && (*move.interval)[0] <= factor - 1 && factor - 1 <= (*move.interval)[1];
}

void measure_nightly(Random& random) {
    Shares caught, in_range, covered, false_runs;
    for (std::size_t repeat = 0; repeat < 400; ++repeat) {
        auto history = fleet(random, 100, 64);
        const auto moved = repeat % 100;
        const double factor = std::exp(uniform(random, 4, 10) * noise_of(moved));
        plant_step(history.series[moved], 60, factor);
        const auto signals = told_signals(history);
        const auto is_true = [&](const SignalView& signal) {
            return signal.events.back().run >= 60 && signal.episodes[0].key == key(moved);
        };
        const auto found = std::ranges::find_if(signals, is_true);
        note(caught, found != signals.end());
        if (found != signals.end()) {
            note(in_range, found->start_run < 60 && 60 <= found->end_run);
            note(covered, covers(found->episodes[0].move, factor));
        }
        for (std::size_t run = 0; run < history.runs.size(); ++run) {
            note(false_runs, std::ranges::any_of(signals, [&](const SignalView& signal) {
                     return signal.events.back().run == run && !is_true(signal);
                 }));
        }
    }
    print("`nightly`: steps of 4 to 10 times the noise caught within three runs", caught);
    print("`nightly`: runs with a false signal", false_runs);
    print("`nightly`: the range holds the change", in_range);
    print("`nightly`: the 95% interval holds the change's size", covered);
}

/// Of the steps that are listed with a probability, suspected or new, the share that were planted.
void measure_calibration(Random& random) {
    constexpr std::array<double, 5> bounds{0, 0.3, 0.6, 0.91, 1};
    std::array<Shares, bounds.size() - 1> real;
    std::array<Shares, bounds.size() - 1> stated;
    for (int repeat = 0; repeat < 150; ++repeat) {
        auto history = fleet(random, 60, 130);
        std::map<Key, std::size_t> planted;
        for (std::size_t run = 20 + random() % 10; run < 125; run += 5 + random() % 11) {
            const auto b = random() % 60;
            if (planted.emplace(key(b), run).second) {
                plant_step(history.series[b], run, std::exp(std::max(0.012, uniform(random, 2, 10) * noise_of(b))));
            }
        }
        static_cast<void>(analysis::judge(history, {}, [&](RunIndex run, const std::vector<SignalView>& signals) {
            for (const auto& signal : signals) {
                if (signal.kind == Kind::step && signal.state <= SignalState::fresh) {
                    const auto bin = static_cast<std::size_t>(std::ranges::lower_bound(bounds.begin() + 1, bounds.end(),
                                                                                       signal.probability()) -
                                                              bounds.begin()) -
                                     1;
                    const auto own = planted.find(signal.episodes[0].key);
                    note(real[bin], own != planted.end() && own->second <= run && run < own->second + 40 &&
                                        signal.episodes[0].move.worse);
                    stated[bin].push_back(signal.probability());
                }
            }
        }));
    }
    for (std::size_t bin = 0; bin < real.size(); ++bin) {
        print(fmt::format("`nightly`: steps that were real, of those given {:.0f}% to {:.0f}% (on average {:.0f}%)",
                          100 * bounds[bin], 100 * bounds[bin + 1], 100 * stats::mean(stated[bin])),
              real[bin]);
    }
}

void measure_detect(Random& random) {
    Shares covered;
    auto history = fleet(random, 2000, 120);
    const auto factor = [](std::size_t b) { return std::exp(5 * noise_of(b)); };
    for (std::size_t b = 0; b < history.series.size(); ++b) {
        plant_step(history.series[b], 20 + b % 79, factor(b));
    }
    for (const auto& series : analysis::detect(history, {}, analysis::Detail::changes)) {
        note(covered, series.changes.size() == 1 && covers(series.changes[0].episode.move, factor(series.series)));
    }
    print("`detect`: one change found, and its 95% interval holds its size", covered);
}

void measure_compare(Random& random, std::size_t trials) {
    Shares covered, false_alarms;
    const std::vector<double> same(200, 1);
    for (int repeat = 0; repeat < 25; ++repeat) {
        for (const auto& row : analysis::compare(side(random, same, trials), side(random, same, trials), {}).rows) {
            note(covered, covers(row.move, 1));
            note(false_alarms, row.verdict() == Verdict::regressed || row.verdict() == Verdict::improved);
        }
    }
    print(fmt::format("`compare`, {} a side: the 95% interval holds the truth", trials), covered);
    print(fmt::format("`compare`, {} a side: false alarms on identical code", trials), false_alarms);
}

void measure_ab(Random& random, bool keep_builds) {
    Shares false_alarms;
    for (int repeat = 0; repeat < 2000; ++repeat) {
        const auto row =
            run_ab(random, spells(random, 0.02), {.keep_builds = keep_builds, .build_luck = 0.02, .max_runs = 100});
        note(false_alarms, row.verdict() != Verdict::inconclusive);
    }
    print(fmt::format("`ab`, {}: false alarms in 100 runs among spells (5% allowed)",
                      keep_builds ? "kept builds" : "one checkout"),
          false_alarms);
}

void measure_bisect(Random& random, const std::string& what, Project project) {
    Shares right, innocent, covered;
    for (int repeat = 0; repeat < 100; ++repeat) {
        project.culprits = {1 + random() % project.commits};
        const auto result = run_bisection(random, spells(random, 0.02), project);
        note(right, result.is_right(project));
        note(innocent, result.blames_innocent(project));
        if (result.is_right(project)) {
            note(covered, covers(result.moves[0], std::exp(project.step)));
        }
    }
    print("`bisect` among spells, " + what + ": right", right);
    print("The same: an innocent blamed", innocent);
    print("The same: the 95% interval holds the change's size", covered);
}

} // namespace

int main() {
    Random random(1);
    fmt::print("| What | Share | Cases |\n|---|--:|--:|\n");
    measure_nightly(random);
    measure_calibration(random);
    measure_detect(random);
    for (const std::size_t trials : {1U, 3U}) {
        measure_compare(random, trials);
    }
    random.seed(1); // so that a change to the detector leaves the searches their cases
    measure_ab(random, true);
    measure_ab(random, false);
    measure_bisect(random, "kept builds", {});
    measure_bisect(random, "one checkout", {.step = 0.12, .threshold = 0.06, .keep_builds = false, .build_luck = 0.02});
    measure_bisect(random, "7 jobs on 4 unequal nodes", {.nodes = 4, .node_gap = 0.2, .jobs = 7});
}
