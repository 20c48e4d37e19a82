#pragma once

#include "model/indexes.h"
#include "model/kind.h"
#include "model/move.h"
#include "model/run.h"

#include <algorithm>
#include <cmath>

namespace regress {

/// A level of few results, which a step ends by going back.
struct ShortLevel {
    double before = 0; ///< the figure before that level
    std::size_t results = 0;
    bool operator==(const ShortLevel&) const = default;
};

/// What stands behind a change of level, beside its figures. Earlier releases stored none of it.
struct Grounds {
    std::size_t results = 0;       ///< at the new level
    std::size_t results_back = 0;  ///< the newest that are nearer to the old level
    std::size_t visits = 0;        ///< brief stays at the new level, before this one
    std::size_t longest_visit = 0; ///< in results
    std::optional<ShortLevel> ends;
    std::optional<std::array<double, 2>> clock; ///< in MHz, with the results before and after
    bool follows_host = false;                  ///< the two levels were measured on different hosts
    bool has_new_version = false;               ///< of the series' system or source
    std::size_t suite_size = 0;                 ///< the benchmarks of its machine; 0 if unknown
    bool is_pool = false;                       ///< whether that machine comes in several kinds
    bool operator==(const Grounds&) const = default;
};

/// One series' change. Every figure comes from the series' own results. `Run` is how runs are named: by `RunIndex`,
/// except in the store.
template <typename Run>
struct BasicEpisode {
    Key key = nullptr;
    Kind kind = Kind::step;
    Run start_run{};           ///< the last run known to be before the change
    Run onset_run{};           ///< the likeliest first run after it
    Run end_run{};             ///< the first run known to be after it
    Run base_run{};            ///< one that `move.before` rests on. Only machines like its own are compared.
    Move move;                 ///< for a jump in noise, of the noise; for an unstable series, between its two levels
    std::optional<double> now; ///< absent for a benchmark that has stopped
    double noise = 0;          ///< this and `error` are shares of the level; 0 where the results are too few
    double error = 0;
    double probability = 0;
    Status status = Status::ok;
    bool is_slight = false;      ///< enough to be a piece of a drift
    std::optional<Run> back_run; ///< since when nothing that matters is left of it
    Grounds grounds;

    bool operator==(const BasicEpisode&) const = default;
    [[nodiscard]] bool stands() const { return !back_run; }
    [[nodiscard]] bool is_of_level() const { return regress::is_of_level(kind); }
    [[nodiscard]] double move_size() const { return size_of(move); }

    /// From the figure before it to today's.
    [[nodiscard]] Move remaining() const { return move_to_figure(move, now.value_or(move.after)); }
    [[nodiscard]] double share_left() const { return share_kept(move, now.value_or(move.after)); }

    /// Whether today's figure is back at the old level or past it, even if too few results show that to end the
    /// episode.
    [[nodiscard]] bool is_undone() const { return is_of_level() && share_left() <= 0; }

    /// Whether today's figure differs from the one just after the change by a tenth of it, and by more than noise.
    [[nodiscard]] bool has_moved_on() const {
        return is_of_level() && std::abs(share_left() - 1) * move_size() > std::max(move_size() / 10, 2 * noise);
    }
    [[nodiscard]] bool has_shrunk() const { return has_moved_on() && share_left() < 1; }
};
using Episode = BasicEpisode<RunIndex>;

} // namespace regress
