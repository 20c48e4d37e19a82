#include "bisect/progress.h"

#include "stats/robust.h"
#include "support/console.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

/// The belief in a change along the range, as a bar of forty cells.
std::string belief_bar(const Posterior& posterior, std::size_t last) {
    constexpr std::array<const char*, 9> blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::array<double, 40> cells{};
    const double width = stats::real(last) / cells.size();
    for (std::size_t gap = 0; gap < posterior.gaps.size(); ++gap) {
        const auto& one = posterior.gaps[gap];
        const double density = posterior.probability_of(gap) / stats::real(one.size());
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            cells[cell] += density * std::max(0.0, std::min(stats::real(one.last), width * stats::real(cell + 1)) -
                                                       std::max(stats::real(one.after), width * stats::real(cell)));
        }
    }
    const double top = std::max(1e-9, std::ranges::max(cells));
    std::string bar;
    for (const double cell : cells) {
        bar += blocks[static_cast<std::size_t>(std::lround(8 * cell / top))];
    }
    return bar;
}

} // namespace

void show_step(const Lab& lab, const Range& range, const Posterior& posterior, const std::vector<std::size_t>& next,
               const SearchOptions& options) {
    const auto ahead = outlook(posterior, options.confidence);
    const auto times = lab.times();
    const auto left =
        fmt::format("{} left, about {}", text::count(ahead.range.size(), "commit"),
                    format_duration(ahead.builds * times.build / stats::real(options.jobs) + ahead.runs * times.run));
    if (console::errors_go_to_terminal()) {
        console::status(fmt::format("|{}| {}", belief_bar(posterior, range.last), left));
        return;
    }
    std::vector<std::string> places(next.size());
    std::ranges::transform(next, places.begin(), [](std::size_t position) { return std::to_string(position); });
    console::note(fmt::format("run {}: at {} of {}; {}", lab.journal().runs().size() + 1, text::join(places, ", "),
                              range.title, left));
}

} // namespace regress::bisect
