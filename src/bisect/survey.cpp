#include "bisect/survey.h"

#include "bisect/gauge.h"
#include "stats/luck.h"
#include "stats/robust.h"
#include "stats/spells.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace regress::bisect {
namespace {

using Figures = std::map<Key, std::vector<double>, decltype(&key_less)>;

/// A visit is a task. Its figure is its best run's, or in a duet its ratio to the partner's.
struct Visits {
    std::map<Revision, Figures> figures;
    Figures partner{key_less};
    std::map<Key, std::vector<Revision>> order; ///< of each series' visits

    void remove_spells() {
        for (const auto& [key, revisions] : order) {
            const double sign = key->better == Better::lower ? 1 : -1;
            std::map<Revision, std::size_t> seen;
            std::vector<double*> places;
            std::vector<stats::Visit> visits;
            for (const auto& revision : revisions) {
                const auto subject = figures.find(revision);
                if (double& value = subject->second.at(key)[seen[revision]++]; value > 0) {
                    places.push_back(&value);
                    visits.push_back(
                        {static_cast<std::size_t>(std::distance(figures.begin(), subject)), sign * std::log(value)});
                }
            }
            // With few commits, a visit's neighbours are its own repeats, whose spread must be kept.
            constexpr std::size_t fewest_commits = 5;
            const auto levels = seen.size() < fewest_commits ? std::vector<double>{} : stats::machine_levels(visits);
            for (std::size_t i = 0; i < levels.size(); ++i) {
                *places[i] *= std::exp(-sign * levels[i]);
            }
        }
    }

    Visits(const Records& records, const std::optional<Revision>& partner_revision) {
        std::map<std::pair<std::size_t, std::size_t>, std::vector<const RunRecord*>> tasks;
        for (const auto* run : records.in_order()) {
            if (!records.rounds[run->round].rebuild) {
                tasks[{run->round, run->task}].push_back(run);
            }
        }
        for (auto& entry : tasks) {
            auto& runs = entry.second;
            if (partner_revision && runs[0]->revision == *partner_revision) {
                std::ranges::reverse(runs);
            }
            auto& own = figures.try_emplace(runs[0]->revision, key_less).first->second;
            for (const auto& [key, value] : runs[0]->results) {
                const auto other = std::ranges::find(runs.back()->results, key, &std::pair<Key, double>::first);
                const double second = other == runs.back()->results.end() ? value : other->second;
                if (!partner_revision) {
                    order[key].push_back(runs[0]->revision);
                    own[key].push_back(key->better == Better::lower ? std::min(value, second)
                                                                    : std::max(value, second));
                } else if (runs.size() == 2 && other != runs.back()->results.end() && second != 0) {
                    own[key].push_back(value / second);
                    partner[key].push_back(second);
                }
            }
        }
    }
};

/// For each series, a revision's runs in which it failed, less those in which it worked.
std::map<Key, int> excess_failures(const Records& records, const Revision& revision) {
    std::map<Key, int> excess;
    for (const auto& run : records.runs) {
        if (run.revision != revision) {
            continue;
        }
        for (const auto* key : run.failed) {
            ++excess[key];
        }
        for (const auto& result : run.results) {
            --excess[result.first];
        }
    }
    return excess;
}

/// Whether two revisions' visits so far differ by enough to matter, and by no more than the luck of two builds could.
bool may_differ_by_luck(const Figures& one, const Figures& other, const Measurer& measurer,
                        const config::Settings& settings) {
    const double reach = stats::usual_reach_of_luck();
    return std::ranges::any_of(one, [&](const auto& entry) {
        const auto theirs = other.find(entry.first);
        const double apart =
            theirs == other.end() ? 0 : std::abs(distance(median(entry.second), median(theirs->second)));
        return has_luck(entry.first, measurer.config().recipe) && apart < reach &&
               apart > settings.policy(*entry.first).min_effect;
    });
}

/// Drops the kept builds of such neighbours, so that their next visits, and so their stored trials, are of fresh ones.
void discard_lucky_builds(Measurer& measurer, std::span<const Revision> revisions,
                          const std::optional<Revision>& partner, const config::Settings& settings) {
    const Visits visits(measurer.records(), partner);
    auto previous = visits.figures.end();
    for (const auto& revision : revisions) {
        const auto own = visits.figures.find(revision);
        if (own == visits.figures.end()) {
            continue;
        }
        if (previous != visits.figures.end() && may_differ_by_luck(previous->second, own->second, measurer, settings)) {
            measurer.discard_builds({previous->first, revision});
        }
        previous = own;
    }
}

} // namespace

std::vector<std::vector<Measurement>> survey(Measurer& measurer, std::span<const Revision> revisions,
                                             const Revision& reference, const SurveyOptions& options,
                                             const SurveyObserver& observer) {
    const auto& config = measurer.config();
    const auto& records = measurer.records();
    const auto partner = config.recipe.duet ? std::optional(reference) : std::nullopt;
    // Visits that an earlier process made.
    std::map<Revision, std::size_t> visits;
    for (const auto& round : records.rounds) {
        for (const auto& task : round.rebuild ? decltype(round.tasks){} : round.tasks) {
            ++visits[task.front() == partner ? task.back() : task.front()];
        }
    }
    std::vector<Revision> order(revisions.begin(), revisions.end());
    // A command that works nowhere shows at these, which come first.
    const std::set samples{revisions.front(), revisions[revisions.size() / 2], revisions.back()};
    const auto gave_nothing = [&](const Revision& one) {
        return records.good_runs(one) == 0 && std::ranges::count(records.runs, one, &RunRecord::revision) > 0;
    };
    std::mt19937 random(static_cast<unsigned>(order.size()));
    for (std::size_t pass = 0; pass < options.repeats; ++pass) {
        std::ranges::shuffle(order, random);
        if (pass == 0) {
            std::stable_partition(order.begin(), order.end(),
                                  [&](const Revision& one) { return samples.contains(one); });
        }
        const bool is_begun = std::ranges::any_of(visits, [&](const auto& entry) { return entry.second > pass; });
        if (config.recipe.keep_builds && !is_begun) {
            discard_lucky_builds(measurer, revisions, partner, options.settings);
        }
        Round round;
        for (std::size_t i = 0; i < order.size(); ++i) {
            const auto& revision = order[i];
            if (visits[revision] <= pass && !records.failure_of(revision)) {
                // The first run after a build is often slow, so a timing gets a second.
                auto& task = round.tasks.emplace_back(
                    (config.recipe.only_counts() || config.recipe.runner == config::Runner::remote) && !partner ? 1 : 2,
                    revision);
                task[pass % task.size()] = partner.value_or(revision);
            }
            if (!round.tasks.empty() && (round.tasks.size() == options.jobs || i + 1 == order.size())) {
                observer(pass * order.size() + i + 1 - round.tasks.size(), options.repeats * order.size());
                measurer.measure(std::exchange(round, {}));
                if (options.stops_early && records.in_order().empty() && std::ranges::all_of(samples, gave_nothing)) {
                    measurer.fail(revisions.back(), "the newest commit");
                }
            }
        }
    }
    Visits found(records, partner);
    found.remove_spells();
    std::vector<std::vector<Measurement>> all;
    for (const auto& revision : revisions) {
        auto& measurements = all.emplace_back();
        auto excess = excess_failures(records, revision);
        for (auto [key, values] : found.figures.contains(revision) ? found.figures.at(revision) : Figures(key_less)) {
            auto& measurement = measurements.emplace_back(Measurement{key});
            for (double& value : values) {
                value *= partner ? median(found.partner.at(key)) : 1;
                measurement.trials.push_back({.centre = value});
            }
            measurement.value = median(values);
            if (excess[key] > 0) {
                measurement.flaw = Flaw::most_failed;
            }
        }
    }
    return all;
}

} // namespace regress::bisect
