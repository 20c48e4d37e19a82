#include "report/figures.h"

#include "support/files.h"
#include "support/quantile.h"
#include "support/time.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::report {

Span change_span(const Move& move, const std::string& unit, bool emphasise) {
    const auto style = move.worse ? Style::bad : Style::good;
    return {change_text(move, unit), emphasise ? style : Style::plain};
}

std::string interval_text(const Move& move) {
    if (!move.interval || (*move.interval)[0] == (*move.interval)[1]) {
        return {};
    }
    return fmt::format("{} to {}", signed_percent(std::max(-1.0, (*move.interval)[0])),
                       signed_percent((*move.interval)[1]));
}

std::string certainty(double probability) {
    return probability > 0.999 ? "over 99.9%" : fmt::format("{:.{}f}%", 100 * probability, probability > 0.98 ? 1 : 0);
}

std::string sparkline(std::span<const double> values, std::size_t width) {
    constexpr std::array<const char*, 8> blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::vector<double> shown(std::min(width, values.size()));
    for (std::size_t i = 0; i < shown.size(); ++i) {
        const auto first = i * values.size() / shown.size();
        const auto part = values.subspan(first, (i + 1) * values.size() / shown.size() - first);
        shown[i] = median({part.begin(), part.end()});
    }
    std::string line;
    const auto [low, high] = std::minmax_element(shown.begin(), shown.end());
    for (const double value : shown) {
        line +=
            blocks.at(*high == *low ? 0 : static_cast<std::size_t>(std::lround(7 * (value - *low) / (*high - *low))));
    }
    return line;
}

Span commit_span(const std::string& id, const std::string& url_prefix) {
    const bool is_id = !id.empty() && id.find_first_not_of("0123456789abcdef") == std::string::npos;
    return {is_id ? id.substr(0, 10) : id, Style::name, is_id && !url_prefix.empty() ? url_prefix + id : ""};
}

std::string run_name(const RunInfo& run) {
    if (!run.commit.empty()) {
        return commit_span(run.commit).text;
    }
    if (!run.id.empty()) {
        return run.id;
    }
    if (run.time) {
        return has_date(run) ? format_date(*run.time) : fmt::format("{}", *run.time);
    }
    return fs::path(run.source).filename().string();
}

} // namespace regress::report
