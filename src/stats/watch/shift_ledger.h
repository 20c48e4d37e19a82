#pragma once

#include "stats/shift.h"

#include <functional>

namespace regress::stats {

/// Keeps one shift for one cause as the nights go by.
class ShiftLedger {
public:
    /// Notes evidence that is not yet enough. An earlier suspicion of the same benchmarks keeps its name.
    void suspect(Shift shift, std::size_t tonight);

    /// Records a change. It is a new shift unless it undoes a standing regression or a young improvement, began on the
    /// same night as a standing shift, or carries on one's drift.
    void announce(Shift shift, std::size_t tonight);

    /// Calls `update` for each mover of each standing shift, then marks as recovered those that mostly returned.
    void review(std::size_t tonight, const std::function<void(const Shift&, Mover&)>& update);

    [[nodiscard]] std::vector<Shift>& announced() { return announced_; }

    /// Every announced shift, and what is suspected tonight.
    [[nodiscard]] std::vector<Shift> close(std::size_t tonight) &&;

private:
    void inherit_name(Shift& shift, std::size_t tonight);
    [[nodiscard]] bool undoes_standing(const Shift& shift) const;

    std::vector<Shift> announced_;
    std::vector<Shift> suspected_;
};

/// Whether `level` is back where the mover was before, within its error or a fifth of its move.
[[nodiscard]] bool is_back(const Mover& mover, double level);

} // namespace regress::stats
