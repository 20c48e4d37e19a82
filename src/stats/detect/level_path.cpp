#include "stats/detect/level_path.h"

#include "stats/robust.h"

#include <Eigen/Core>

#include <utility>

namespace regress::stats {
namespace {

// Levels a quarter of a standard deviation apart misfit a segment by less than 0.01 nats a point.
constexpr double levels_per_sigma = 4;
constexpr int block_size = 8;
constexpr std::size_t most_blocks = 96;

// The prior density of a jump's target is that of an even spread over this many standard deviations.
constexpr double jump_span = 16;

// A long series is cut into pieces whose tables stay in the cache. Evidence from beyond the margin is slight.
constexpr std::size_t piece = 2048;
constexpr std::size_t margin = 256;

using Block = Eigen::Array<float, block_size, 1>;

struct LevelGrid {
    std::vector<double> starts; ///< the lowest level of each block
    double step = 0;
};

double median_of_three(double a, double b, double c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// Blocks of levels around the medians of successive triples, which pass over a lone spike. A short series has room for
/// all of its values.
LevelGrid make_grid(std::span<const double> values, double scale) {
    for (LevelGrid grid{{}, scale / levels_per_sigma};; grid.step *= 2) {
        const double width = grid.step * block_size;
        grid.starts.clear();
        double previous = std::numeric_limits<double>::quiet_NaN();
        for (std::size_t t = 0; t < values.size() && grid.starts.size() <= most_blocks; ++t) {
            const double level = t < 2 || values.size() <= few_points
                                     ? values[t]
                                     : median_of_three(values[t - 2], values[t - 1], values[t]);
            const double start = std::floor(level / width) * width;
            if (start != std::exchange(previous, start) && std::ranges::find(grid.starts, start) == grid.starts.end()) {
                grid.starts.push_back(start);
            }
        }
        if (grid.starts.size() <= most_blocks) {
            return grid;
        }
    }
}

/// The noise's density at the levels of a grid.
class Likelihoods {
public:
    explicit Likelihoods(const NoiseDensity& noise) : table_(noise.table().data()) {
        for (int cell = top; cell >= -span; --cell) {
            strided_[place_of(cell)] = table_[std::clamp(cell, 0, NoiseDensity::cells - 1)];
        }
    }

    void fill(std::span<Block> row, const LevelGrid& grid, double value, double scale) const {
        const double cells = NoiseDensity::cells_per_sigma / std::max(scale, grid.step * levels_per_sigma / 2);
        const auto stride = static_cast<float>(grid.step * cells);
        const Block offsets = Block::LinSpaced(0, block_size - 1) * stride;
        for (std::size_t b = 0; b < row.size(); ++b) {
            const auto first = static_cast<float>((value - grid.starts[b]) * cells + (NoiseDensity::centre + 0.5));
            if (stride == usual_stride) {
                row[b] = Block::Map(&strided_[place_of(static_cast<int>(std::clamp(first, 0.0F, float{top})))]);
                continue;
            }
            const Eigen::Array<int, block_size, 1> index =
                (first - offsets).max(0.0F).min(float{NoiseDensity::cells - 1}).cast<int>();
            for (int i = 0; i < block_size; ++i) {
                row[b][i] = table_[index[i]];
            }
        }
    }

private:
    // On an ordinary run a block reads every second cell, downward. Kept in that order, it is one load.
    static constexpr int usual_stride = 2;
    static constexpr int span = usual_stride * (block_size - 1);
    static constexpr int top = NoiseDensity::cells - 1 + span;
    static constexpr std::size_t half = (top + span) / usual_stride + 1;

    static std::size_t place_of(int cell) {
        const auto depth = static_cast<std::size_t>(top - cell);
        return depth % usual_stride * half + depth / usual_stride;
    }

    const float* table_;
    std::array<float, usual_stride * half> strided_{};
};

/// One step of either recursion: `state` becomes (stay * state + arrive) * likelihood. Returns its sum.
float advance(std::span<Block> state, std::span<const Block> likelihoods, float stay, float arrive) {
    Block total = Block::Zero();
    for (std::size_t b = 0; b < state.size(); ++b) {
        state[b] = (state[b] * stay + arrive) * likelihoods[b];
        total += state[b];
    }
    return total.sum();
}

std::vector<double> solve_piece(std::span<const double> values, std::span<const double> scales,
                                std::span<const double> hazards, const NoiseDensity& noise) {
    const std::size_t count = values.size();
    const double scale = std::ranges::min(scales);
    const LevelGrid grid = make_grid(values, scale);
    const std::size_t blocks = grid.starts.size();
    const double target = 1 / (levels_per_sigma * jump_span);

    const Likelihoods density(noise);
    std::vector<Block> likelihoods(count * blocks);
    const auto row = [&](std::size_t t) { return std::span(likelihoods).subspan(t * blocks, blocks); };
    std::vector<Block> state(blocks, Block::Zero());
    std::vector<float> sums(count);
    for (std::size_t t = 0; t < count; ++t) {
        density.fill(row(t), grid, values[t], scales[t]);
        const float stay = t == 0 ? 0 : static_cast<float>(1 - hazards[t]) / sums[t - 1];
        sums[t] = advance(state, row(t), stay, static_cast<float>(t == 0 ? target : hazards[t] * target));
    }

    // Scaled by the forward sums, the backward mass that arrives by a jump is that jump's probability.
    std::vector<double> jumps(count);
    std::ranges::fill(state, Block::Zero());
    float stay = 0;
    float jump = 1;
    for (std::size_t t = count - 1; t > 0; --t) {
        const float total = advance(state, row(t), stay / sums[t], jump / sums[t]);
        jump = total * static_cast<float>(hazards[t] * target);
        stay = static_cast<float>(1 - hazards[t]);
        jumps[t] = jump;
        jump = std::max(jump, 1e-20F); // keeps clear of denormal numbers, which are slow
    }
    return jumps;
}

} // namespace

std::vector<double> jump_probabilities(std::span<const double> values, std::span<const double> scales,
                                       std::span<const double> hazards, const NoiseDensity& noise) {
    std::vector<double> jumps(values.size());
    for (std::size_t start = 0; start < values.size(); start += piece) {
        const std::size_t first = start - std::min(start, margin);
        const std::size_t size = std::min(values.size(), start + piece + margin) - first;
        const auto part =
            solve_piece(values.subspan(first, size), scales.subspan(first, size), hazards.subspan(first, size), noise);
        for (std::size_t t = start; t < std::min(values.size(), start + piece); ++t) {
            jumps[t] = part[t - first];
        }
    }
    return jumps;
}

} // namespace regress::stats
