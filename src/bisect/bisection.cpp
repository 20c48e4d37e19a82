#include "bisect/bisection.h"

#include "bisect/farm.h"
#include "bisect/gather.h"
#include "bisect/line_search.h"
#include "bisect/means.h"
#include "bisect/outliers.h"
#include "bisect/remainder.h"
#include "bisect/suite.h"
#include "support/text.h"

#include <algorithm>

namespace regress::bisect {
namespace {

/// A culprit may be met twice: on two branches of one merge, or through two selections.
void add_culprit(BisectionResult& result, Culprit culprit) {
    const auto known = std::ranges::find_if(result.culprits, [&](const Culprit& one) {
        return one.subject == culprit.subject && one.repository == culprit.repository && one.name() == culprit.name();
    });
    if (known == result.culprits.end()) {
        result.culprits.push_back(std::move(culprit));
        return;
    }
    for (const auto& move : culprit.moves) {
        if (std::ranges::count(known->moves, move.key, &TestMove::key) == 0) {
            known->moves.push_back(move);
        }
    }
}

class SuiteSearch {
public:
    SuiteSearch(Measurer& measurer, const Repositories& repositories, const Causes& causes, SearchOptions options,
                const Observer& observer)
        : measurer_(measurer), repositories_(repositories), causes_(causes), options_(std::move(options)),
          observer_(observer), whole_(whole_range(causes, repositories, measurer.config())),
          suite_(measurer, whole_, options_) {}

    BisectionResult run() {
        auto result = first_search();
        auto found = std::exchange(result.culprits, {});
        for (std::size_t searches = 1;; ++searches) {
            for (auto& culprit : found) {
                if (!focus_.tests.empty() && result.outcome == Outcome::found) {
                    suite_.check_rest(culprit);
                }
                add_culprit(result, std::move(culprit));
            }
            if (result.outcome != Outcome::found) {
                return result;
            }
            auto known = result.culprits;
            known.insert(known.end(), result.outside.begin(), result.outside.end());
            result.unexplained = remainder_of(measurer_, whole_, options_, known);
            // Among many tests, a culprit that moves only a few is easily passed over. A lone test has had its search.
            const bool is_lone = result.overall.size() == 1 && focus_.tests.empty();
            if (searches == most_changes || is_lone || !turn_to(result.unexplained)) {
                return result;
            }
            auto more = search();
            std::ranges::move(more.evidence, std::back_inserter(result.evidence));
            more.culprits.resize(more.outcome == Outcome::found ? more.culprits.size() : 0);
            found = std::move(more.culprits);
        }
    }

private:
    BisectionResult search() { return search_lines(measurer_, repositories_, causes_, focus_, options_, observer_); }

    /// Only medians that show nothing give way to outliers and to means, so that the noise of those cannot lead another
    /// search astray.
    BisectionResult first_search() {
        auto result = search_medians();
        if (result.outcome != Outcome::found) {
            if (auto of_outliers = search_outliers()) {
                return *std::move(of_outliers);
            }
            if (options_.has_tried_outliers) {
                result = search_medians();
            }
        }
        if (result.outcome == Outcome::not_reproduced) {
            if (auto of_means = search_means()) {
                return *std::move(of_means);
            }
        }
        return result;
    }

    BisectionResult search_medians() {
        focus_.tests = suite_.first_few(observer_);
        auto result = search();
        if (!focus_.tests.empty() && result.outcome == Outcome::not_reproduced) {
            // The change may need the benchmarks that run before these, or may lie in others.
            focus_.tests.clear();
            result = search();
        }
        return result;
    }

    std::optional<BisectionResult> search_outliers() {
        options_.bands = bands_of_outliers(gather(measurer_, whole_, options_));
        if (options_.bands.empty()) {
            return std::nullopt;
        }
        focus_.tests.clear();
        if (auto result = search(); result.outcome != Outcome::not_reproduced) {
            return result;
        }
        options_.bands.clear();
        options_.has_tried_outliers = true;
        return std::nullopt;
    }

    std::optional<BisectionResult> search_means() {
        options_.means = means_that_moved(measurer_, whole_, options_);
        if (options_.means.empty()) {
            return std::nullopt;
        }
        auto result = search();
        result.explanation = text::trim(
            "The median iteration does not show the change, so the search followed the mean. " + result.explanation);
        return result.outcome == Outcome::not_reproduced ? std::nullopt : std::optional(result);
    }

    /// Aims the next search at the tests with a remainder that have had none of their own. False if there are none.
    bool turn_to(std::span<const TestMove> remainder) {
        if (!focus_.tests.empty()) {
            focus_.tests = remainder.empty() ? Selection{} : suite_.next_few(remainder);
            return !focus_.tests.empty();
        }
        focus_.chased.clear();
        for (const auto& [key, move] : remainder) {
            if (move.before > 0 && move.after > 0 && chased_.insert(key).second) {
                focus_.chased[key] = distance(move.before, move.after);
            }
        }
        return !focus_.chased.empty();
    }

    Measurer& measurer_;
    const Repositories& repositories_;
    const Causes& causes_;
    SearchOptions options_;
    const Observer& observer_;
    Range whole_;
    Suite suite_;
    Focus focus_;
    std::set<Key> chased_;
};

} // namespace

void add_cost(BisectionResult& result, const Records& records) {
    result.runs = records.runs.size();
    result.builds = records.builds.size();
    result.seconds = records.seconds();
    for (const auto& run : records.runs) {
        result.log.push_back({.revision = full_name(run.revision),
                              .machine = run.machine().empty() ? run.node : run.machine(),
                              .seconds = run.seconds,
                              .value = run.figure(result.logged_test),
                              .failure = run.failure,
                              .environment = run.environment});
    }
}

BisectionResult find_culprits(Measurer& measurer, const Repositories& repositories, const Causes& causes,
                              const SearchOptions& options, const Observer& observer) {
    const auto& records = measurer.records();
    auto result =
        are_one(records, causes.ends())
            ? BisectionResult{.outcome = Outcome::not_reproduced,
                              .explanation =
                                  "The two ends build the same artifacts, so no commit between them is the cause."}
            : SuiteSearch(measurer, repositories, causes, options, observer).run();
    if (result.outcome != Outcome::found) {
        result.suspects.insert(result.suspects.begin(), result.culprits.begin(), result.culprits.end());
        result.culprits.clear();
    }
    const auto models = measurer.config().recipe.runner == config::Runner::remote
                            ? models_not_compared(records, range_over(causes.joints, ""))
                            : std::vector<std::string>{};
    if (!models.empty()) {
        result.explanation = text::trim(result.explanation + " Too few runs landed on " + text::join(models, ", ") +
                                        " to compare the ends there.");
    }
    result.start = measurer.config().start;
    result.end = measurer.config().end;
    result.signal = measurer.config().signal;
    result.tests = measurer.config().tests;
    add_cost(result, records);
    return result;
}

} // namespace regress::bisect
