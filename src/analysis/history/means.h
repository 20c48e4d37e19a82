#pragma once

#include "model/history.h"
#include "model/levels.h"

#include <span>

/// Which series are judged by the mean of their iterations too. A mean is far noisier than a median, and mostly says
/// the same. So it counts only where the *skew*, the logarithm of mean over median, has stepped: by 5% or more, for
/// three results or more, each beyond all that the skew did before. Ranks carry that test, since pauses give the skew
/// a tail of no known shape. A plain step leaves the skew alone, and so is told once.
namespace regress::analysis {

/// A series' latest skews. Its size is bounded, and it never looks ahead.
class SkewWindow {
public:
    /// The turns are those that `add` was given.
    struct Step {
        std::size_t start = 0; ///< of the last result before it
        std::size_t onset = 0; ///< of the first after it
        double size = 0;       ///< of the mean's move, as a logarithm
        double probability = 0;
    };

    /// The point has a mean.
    void add(const Point& point, std::size_t turn);

    /// Whether its skews differ enough for a step. If not, one more result cannot show one either.
    [[nodiscard]] bool is_unsteady() const;

    /// One that holds up to the newest result. It is given again for up to a dozen results.
    [[nodiscard]] std::optional<Step> step() const;

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(results_);
    }

private:
    struct Entry {
        std::uint32_t turn = 0;
        float skew = 0;
        float mean = 0;
    };

    [[nodiscard]] std::optional<Step> step_at(std::size_t onset) const;

    std::vector<Entry> results_;
};

/// Adds the series of means, with its whole past, for each series whose skew has stepped. Versions are joined already.
[[nodiscard]] History with_means(History history);

/// Leaves to a series of means only the changes that its medians do not show.
void drop_shared_changes(std::span<SeriesFindings> findings, const History& history);

} // namespace regress::analysis
