#include "bisect/progress.h"

#include "bisect/search.h"
#include "model/names.h"
#include "stats/robust.h"
#include "support/console.h"
#include "support/text.h"
#include "support/time.h"

#include <fmt/format.h>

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

double ProgressLine::seconds_left(double outlook, double spent) {
    constexpr double most_factor = 1.25;
    const double counted_down = std::max(left_ / most_factor, left_ - (spent - spent_));
    left_ = left_ == 0 ? outlook : std::clamp(outlook, counted_down / most_factor, left_ * most_factor);
    spent_ = spent;
    return left_;
}

std::string ProgressLine::after(const Progress& progress, const Records& records, const SearchOptions& options) {
    const auto ahead = outlook(progress.posterior, options.confidence);
    const auto times = records.times(progress.range.at(0), progress.range.tests);
    const double runs = std::min(ahead.runs, stats::real(options.max_runs - records.runs.size()));
    const double left =
        seconds_left(ahead.builds * times.build / stats::real(options.jobs) + runs * times.run, records.seconds());
    auto doing = fmt::format("{} left, about {}", text::count(ahead.range.size(), name(progress.range.subject)),
                             format_duration(left));
    if (const auto& check = progress.next.check) {
        doing = check->test.empty() ? "comparing the two ends"
                                    : fmt::format("testing the likeliest, about {} left", format_duration(left));
    }
    return console::errors_go_to_terminal()
               ? fmt::format("|{}| {}", belief_bar(progress.posterior, progress.range.last), doing)
               : fmt::format("run {} in {}: {}", records.runs.size() + 1, progress.range.title, doing);
}

} // namespace regress::bisect
