#include "app/migration/old_figures.h"

#include "analysis/levels/samples.h"
#include "app/branch_signals.h"
#include "app/stored_results.h"

namespace regress::app {
namespace {

using OldEpisode = BasicEpisode<store::RefIndex>;

bool is_unmeasured(const OldEpisode& episode) {
    return episode.is_of_level() && !episode.now;
}

/// As the settings had it when the move was stored.
Better direction_of(const OldEpisode& episode) {
    const auto& move = episode.move;
    if (move.before == move.after) {
        return episode.key->better;
    }
    return (move.after > move.before) == move.worse ? Better::lower : Better::higher;
}

/// The runs of one branch, which has some.
class OldFigures {
public:
    OldFigures(store::Database& database, const Branch& branch)
        : timeline_(timeline_of(branch)), places_(database, branch, timeline_), results_(database, timeline_) {}

    /// An episode whose runs are gone cannot be checked, and keeps its figures. A signal of which nothing moved is
    /// withdrawn.
    void measure(store::StoredSignal& stored) {
        std::vector<OldEpisode> moved;
        for (auto& episode : stored.signal.episodes) {
            const auto crossing = is_unmeasured(episode) ? crossing_of(episode, stored.runs) : std::nullopt;
            const bool goes_its_way =
                crossing && crossing->move.worse == episode.move.worse && crossing->move.before != crossing->move.after;
            if (goes_its_way) {
                episode.move = crossing->move;
                episode.noise = crossing->noise;
                episode.error = crossing->error;
            }
            if (is_unmeasured(episode)) {
                episode.now = episode.move.after;
            }
            if (!crossing || (goes_its_way && episode.move_size() > 2 * episode.error)) {
                moved.push_back(episode);
            }
        }
        if (!moved.empty()) {
            stored.signal.episodes = std::move(moved);
        } else if (auto& events = stored.signal.events; stored.signal.stage() == Stage::confirmed) {
            events.push_back(events.back());
            events.back().stage = Stage::withdrawn;
        }
    }

private:
    std::optional<analysis::Crossing> crossing_of(const OldEpisode& episode, const std::vector<store::RunRef>& runs) {
        // Enough for a level, and few enough that a later change seldom falls among them.
        constexpr std::size_t runs_after = 5;
        const auto start = places_.place_of(runs.at(episode.start_run), Neighbour::before);
        const auto onset = places_.place_of(runs.at(episode.onset_run), Neighbour::after);
        const auto end = places_.place_of(runs.at(episode.end_run), Neighbour::after);
        if (start >= onset) {
            return std::nullopt;
        }
        const auto first = episode.kind == Kind::drift ? end : onset;
        const auto last = std::min(end + runs_after, RunIndex(timeline_.runs().size()) - 1);
        return analysis::crossing_of(results_.successions().newest(episode.key), start, first, last,
                                     results_.of_series(), {timeline_}, {.better = direction_of(episode)});
    }

    Timeline timeline_;
    BranchSignals places_;
    StoredResults results_;
};

} // namespace

void measure_old_figures(store::Database& database) {
    for (const auto standing : {store::Standing::judged, store::Standing::decided}) {
        std::map<std::string, std::vector<store::StoredSignal>> by_branch;
        for (auto& stored : store::signals(database, standing)) {
            // One whose names were taken back is found again from the runs.
            if (!stored.has_undone_names && std::ranges::any_of(stored.signal.episodes, is_unmeasured)) {
                by_branch[stored.branch].push_back(std::move(stored));
            }
        }
        for (auto& [name, all] : by_branch) {
            const auto branch = HistorySource{.reading = {.branch = name}}.branch(database);
            if (branch.runs.empty()) {
                continue;
            }
            OldFigures figures(database, branch);
            for (auto& stored : all) {
                figures.measure(stored);
                // It outweighs the record that it was made from, and nothing later.
                store::save_signal(database, stored, standing, stored.stamp + 1);
            }
        }
    }
}

} // namespace regress::app
