#include "model/repeats.h"

#include "model/condense.h"
#include "support/quantile.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace regress {
namespace {

// Scales the median of a normal sample's sizes to its standard deviation.
constexpr double size_to_sigma = 1.4826;

// Two runs of a quiet benchmark differ by this much, however well a few rows happen to agree.
constexpr double least_row_noise = 0.02;

// A row stands out at this many standard deviations.
constexpr double row_sigmas = 4;

// The least loss of a row that is a benchmark of its own, and of one that may be a disturbed repeat: 10% and 22%.
constexpr double least_row_loss = 0.095;
constexpr double least_spike = 0.2;

// Among rows that are alike, fewer than this share of slow ones are a repeat's ordinary tail.
constexpr double tail_share = 0.1;

/// Larger is worse. Nothing if a figure has no logarithm.
std::vector<double> costs_of(std::span<const double> rows, Better better) {
    std::vector<double> costs;
    for (const double row : rows) {
        if (row <= 0) {
            return {};
        }
        costs.push_back(better == Better::lower ? std::log(row) : -std::log(row));
    }
    return costs;
}

/// The median size, or of an even number the smaller one, so that up to half of them may be real moves.
double sigma_about(double centre, std::vector<double> values) {
    std::ranges::transform(values, values.begin(), [&](double value) { return std::abs(value - centre); });
    std::ranges::sort(values);
    return size_to_sigma * values[(values.size() - 1) / 2];
}

/// How many of the first rows compile or fill a cache: they take twice as long as the others, which are alike.
std::size_t warm_up_rows(std::span<const double> costs) {
    constexpr std::size_t least_steady = 3;
    constexpr double most_steady_noise = 0.15;
    if (costs.size() <= least_steady) {
        return 0;
    }
    const auto most = std::max<std::size_t>(1, costs.size() / 4);
    const std::vector<double> steady(costs.begin() + static_cast<std::ptrdiff_t>(most), costs.end());
    const double level = median(steady);
    std::size_t count = 0;
    while (count < most && costs[count] - level > std::log(2.0)) {
        ++count;
    }
    return sigma_about(level, steady) < most_steady_noise ? count : 0;
}

struct Rows {
    std::vector<double> costs;
    std::vector<bool> warms_up;
};

Rows rows_in(const Measurement& side, Better better) {
    Rows rows;
    for (const auto& trial : side.trials) {
        const auto costs = costs_of(trial.iterations.empty() ? std::span(&trial.centre, 1) : trial.iterations, better);
        if (costs.empty()) {
            return {};
        }
        rows.warms_up.resize(rows.costs.size() + warm_up_rows(costs), true);
        rows.costs.insert(rows.costs.end(), costs.begin(), costs.end());
        rows.warms_up.resize(rows.costs.size(), false);
    }
    return rows;
}

/// How far each row lies from its side's median on both sides alike. Noise does not repeat itself so.
std::vector<double> lasting_offsets(const std::vector<double>& before, const std::vector<double>& after) {
    const double old_level = median(before);
    const double new_level = median(after);
    std::vector<double> offsets;
    for (std::size_t i = 0; i < before.size(); ++i) {
        const double old_offset = before[i] - old_level;
        const double new_offset = after[i] - new_level;
        offsets.push_back(old_offset * new_offset > 0 ? std::min(std::abs(old_offset), std::abs(new_offset)) : 0);
    }
    return offsets;
}

} // namespace

bool differ_severalfold(std::vector<double> rows, const SeriesKey& key) {
    // Small counts, far tails and times lost to chance do treble by themselves.
    const auto sort = key.meaning.sort;
    if (key.meaning.range == Range::not_negative ||
        (sort != Sort::speed && sort != Sort::size && key.metric != "value" && key.metric != "instructions")) {
        return false;
    }
    constexpr std::size_t many_rows = 5;
    const bool are_many = rows.size() >= many_rows;
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(warm_up_rows(costs_of(rows, better_of(key)))));
    std::ranges::sort(rows);
    const std::size_t spared = are_many ? 1 : 0;
    Measurement pooled;
    for (auto i = spared; i + spared < rows.size(); ++i) {
        pooled.trials.push_back({.centre = rows[i]});
    }
    return discord(pooled).has_value();
}

bool RowByRow::shows_regression(double spikes) const {
    // The sides' largest spikes seldom differ by more.
    constexpr double spike_margin = 2;
    return loss > 0 && (!may_be_spike || loss > spike_margin * spikes);
}

RowByRow read_row_by_row(const Measurement& base, const Measurement& next, Better better) {
    const auto old_rows = rows_in(base, better);
    const auto new_rows = rows_in(next, better);
    std::vector<std::size_t> places;
    std::vector<double> before;
    std::vector<double> after;
    std::vector<double> moves;
    for (std::size_t i = 0; i < std::min(old_rows.costs.size(), new_rows.costs.size()); ++i) {
        if (!old_rows.warms_up[i]) {
            places.push_back(i);
            before.push_back(old_rows.costs[i]);
            after.push_back(new_rows.costs[i]);
            moves.push_back(after.back() - before.back());
        }
    }
    if (moves.size() < 2) {
        return {};
    }
    // Either most rows held, or they all moved together.
    const double still_noise = sigma_about(0, moves);
    const double common_noise = sigma_about(median(moves), moves);
    const double common = common_noise < still_noise ? median(moves) : 0;
    const double margin = row_sigmas * std::max(least_row_noise, std::min(still_noise, common_noise));

    const auto worst = static_cast<std::size_t>(std::ranges::max_element(moves) - moves.begin());
    const auto offsets = lasting_offsets(before, after);
    constexpr double upper_quartile = 0.75;
    if (std::max(offsets[worst], quantile(offsets, upper_quartile)) > margin) {
        return {.row = places[worst], .loss = moves[worst] > std::max(least_row_loss, margin) ? moves[worst] : 0};
    }
    const double least = std::max(least_spike, margin);
    const auto slow = std::ranges::count_if(moves, [&](double move) { return move - common > least; });
    const bool is_beyond_tail = static_cast<double>(slow) >= tail_share * static_cast<double>(moves.size());
    return {.row = places[worst],
            .loss = is_beyond_tail ? std::max(0.0, moves[worst]) : 0,
            .may_be_spike = true,
            .spike = std::max(0.0, common - std::ranges::min(moves))};
}

} // namespace regress
