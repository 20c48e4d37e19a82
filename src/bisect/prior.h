#pragma once

#include <cstddef>
#include <vector>

namespace regress::bisect {

/// The commits after one commit, up to and including a later one.
struct Gap {
    std::size_t after = 0;
    std::size_t last = 0;
    [[nodiscard]] std::size_t size() const { return last - after; }
    bool operator==(const Gap&) const = default;
};

/// Where a change is thought to lie before anything is measured.
class Prior {
public:
    Prior() = default;

    /// A positive weight for each position after the first. With none, all weigh alike.
    explicit Prior(std::vector<double> weights);

    /// The chance that a change within `whole` lies in `part`.
    [[nodiscard]] double share(const Gap& part, const Gap& whole) const;

    /// The position up to which a gap holds most nearly that share.
    [[nodiscard]] std::size_t position_at(const Gap& gap, double share) const;

    /// The commit of a gap that weighs most.
    [[nodiscard]] Gap likeliest_in(const Gap& gap) const;

private:
    [[nodiscard]] double weight_of(const Gap& gap) const;

    std::vector<double> sums_; ///< up to each position
};

} // namespace regress::bisect
