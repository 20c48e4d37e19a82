#include "stats/levels/partition.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>
#include <tuple>

namespace regress::stats {
namespace {

// A move of this many standard errors needs no model behind it.
constexpr double plain_errors = 3;

// A level that is this many times the noise from its neighbour shows in a single value.
constexpr double unmistakable_z = 10;

// The values in one stair of a drift.
constexpr std::size_t stair_results = 6;

/// A cut, or with `is_change` unset the edge of a stair.
struct Edge : Cut {
    bool is_change = true;
};

/// The values on the two sides of an edge.
struct Sides {
    Plateau before;
    Plateau after;

    [[nodiscard]] double size() const { return after.value - before.value; }
};

Edge stair_at(std::size_t place) {
    Edge edge{{.first = place, .range = {place, place}}};
    edge.is_change = false;
    return edge;
}

bool is_within(std::size_t place, Stretch range) {
    return place >= range.first && place <= range.last;
}

std::vector<double> moves_in(std::span<const double> values) {
    std::vector<double> moves;
    for (std::size_t i = 1; i < values.size(); ++i) {
        moves.push_back(values[i] - values[i - 1]);
    }
    return moves;
}

class Partitioner {
public:
    Partitioner(std::span<const double> values, std::vector<Cut> proposed, const Resolution& resolution,
                const Background& background)
        : values_(values), background_(background), resolution_(resolution) {
        for (std::size_t i = 0; i < proposed.size(); ++i) {
            assert(proposed[i].first > 0 && proposed[i].range.first > 0 && proposed[i].range.last < values.size());
            proposed[i].proposals = {i};
            if (proposed[i].is_drift) {
                add_drift(proposed[i]);
            }
        }
        for (auto& cut : proposed) {
            // A detector cuts a ramp into steps. One that is more than a piece of it is a stay.
            if (!cut.is_drift && (cut.is_told || !is_in_drift(cut.first))) {
                edges_.push_back({std::move(cut)});
            }
        }
        add_stays();
        // A cut that goes widens its neighbours' levels, which may move them; but hardly for a third time.
        constexpr int most_rounds = 3;
        for (int round = 0; round < most_rounds; ++round) {
            join_close_edges();
            place_cuts();
            join_close_edges();
            if (!drop_unshown()) {
                break;
            }
        }
        split_at_landings();
        split_wandering();
    }

    [[nodiscard]] Partition result() const {
        Partition result;
        for (std::size_t i = 0; i <= edges_.size(); ++i) {
            result.levels.push_back(plateau(start_of(i), end_of(i)));
        }
        for (std::size_t i = 0; i < edges_.size(); ++i) {
            const Sides sides{result.levels[i], result.levels[i + 1]};
            if (edges_[i].is_change && support_for(edges_[i], sides) >= 1) {
                result.changes.push_back({as_shown(edges_[i], sides), i, i + 1, noise_of(sides)});
            }
        }
        for (const auto& drift : drifts_) {
            add_measured_drift(drift, result);
        }
        std::ranges::stable_sort(result.changes, {}, &Partition::Change::after);
        return result;
    }

private:
    /// Level `i` lies before edge `i`.
    [[nodiscard]] std::size_t start_of(std::size_t level) const { return level == 0 ? 0 : edges_[level - 1].first; }
    [[nodiscard]] std::size_t end_of(std::size_t level) const {
        return level == edges_.size() ? values_.size() : edges_[level].first;
    }

    [[nodiscard]] Plateau plateau(std::size_t first, std::size_t end) const {
        assert(first < end && end <= values_.size());
        const auto own = values_.subspan(first, end - first);
        return {first, end, median({own.begin(), own.end()})};
    }

    [[nodiscard]] double scatter_near(std::size_t place) const {
        const auto first = place - std::min(place, level_results);
        const auto end = std::min(values_.size(), place + level_results);
        std::vector<double> moves;
        for (auto i = first + 1; i < end; ++i) {
            if (i != place) {
                moves.push_back(values_[i] - values_[i - 1]);
            }
        }
        return std::max(resolution_.floor, mad(moves, 0) / std::numbers::sqrt2);
    }

    /// A dozen values a side, or for a faint change as many as make it plain that half of it is there, and that it
    /// matters.
    [[nodiscard]] Sides sides_of(std::size_t edge) const {
        constexpr double most = 8 * level_results;
        // More than for a plain move, since the values share the machine's wandering.
        constexpr double sure_errors = 5;
        const auto& cut = edges_[edge];
        const double size = std::max(std::abs(cut.expected), resolution_.least);
        const double margin = std::max(size - std::max(size / 2, resolution_.least), resolution_.least / 10);
        const double wanted = 2 * square(sure_errors * median_error * scatter_near(cut.first) / margin);
        const auto count = static_cast<std::size_t>(std::max(real(level_results), std::min(most, wanted)));
        return {plateau(std::max(start_of(edge), cut.first - std::min(cut.first, count)), cut.first),
                plateau(cut.first, std::min(end_of(edge + 1), cut.first + count))};
    }

    [[nodiscard]] double noise_of(const Sides& sides) const {
        constexpr std::size_t near = 2 * level_results;
        std::vector<double> residuals;
        for (auto i = sides.before.end - std::min(near, sides.before.size()); i < sides.before.end; ++i) {
            residuals.push_back(values_[i] - sides.before.value);
        }
        for (auto i = sides.after.first; i < std::min(sides.after.end, sides.after.first + near); ++i) {
            residuals.push_back(values_[i] - sides.after.value);
        }
        const double count = real(residuals.size());
        return count > 2 ? clipped_rms(residuals) * std::sqrt(count / (count - 2)) : 0;
    }

    [[nodiscard]] bool is_in_drift(std::size_t place) const {
        return std::ranges::any_of(drifts_, [&](const Cut& drift) { return is_within(place, drift.range); });
    }

    void add_drift(const Cut& drift) {
        drifts_.push_back(drift);
        const auto length = drift.range.last + 1 - drift.range.first;
        const auto stairs = (length + stair_results - 1) / stair_results;
        for (std::size_t stair = 0; stair <= stairs; ++stair) {
            const auto first = drift.range.first + stair * length / stairs;
            if (first >= least_level && first + least_level <= values_.size()) {
                edges_.push_back(stair_at(first));
            }
        }
    }

    void add_stays() {
        for (std::size_t first = 1; first < values_.size(); ++first) {
            const auto stay = stay_at(values_, first, resolution_);
            if (!stay || (!background_.measured.empty() && !stay_at(background_.measured, first, resolution_))) {
                continue;
            }
            edges_.push_back({{.first = first,
                               .range = {first, first},
                               .expected = stay->size,
                               .probability = stay->probability,
                               .is_stay = true}});
            if (const auto end = stay->end; end < values_.size()) {
                edges_.push_back(
                    {{.first = end, .range = {end, end}, .expected = -stay->size, .probability = stay->probability}});
            }
        }
    }

    /// Whether a value or two between two cuts are a level all the same: a count's on the way from one level to
    /// another, or one that people have heard of and that the second cut is no part of.
    [[nodiscard]] bool is_landing(const Edge& first, const Edge& second) const {
        if (first.first == second.first || !(resolution_.countable || first.is_told)) {
            return false;
        }
        const double into = values_[first.first] - values_[first.first - 1];
        const double onward = values_[second.first] - values_[second.first - 1];
        // A detector knows the noise of a few counts better than their differences do.
        if (resolution_.countable && !first.proposals.empty() && !second.proposals.empty() && first.expected != 0 &&
            second.expected != 0 && into / first.expected >= 0.5 && onward / second.expected >= 0.5) {
            return true;
        }
        const double least = std::max(resolution_.least, (plain_errors + 1) * scatter_near(first.first));
        if (std::abs(onward) < least) {
            return false;
        }
        if (first.is_told) {
            return into / first.expected >= 0.5 || std::abs(onward) > 2 * std::abs(first.expected);
        }
        return into * onward > 0 && std::abs(into) >= least;
    }

    [[nodiscard]] Edge joined(Edge first, Edge second) const {
        if (!first.is_change || !second.is_change) {
            return first.is_change || !second.is_change ? first : second;
        }
        const double net = plateau(second.first, std::min(values_.size(), second.first + least_level)).value -
                           plateau(first.first - std::min(first.first, least_level), first.first).value;
        const auto rank = [&](const Edge& edge) {
            const double jump = (values_[edge.first] - values_[edge.first - 1]) * net;
            return std::tuple(edge.expected * net > 0, edge.shared != 0, jump);
        };
        if (rank(second) > rank(first)) {
            std::swap(first, second);
        }
        if (first.expected * second.expected < 0 || (first.expected == 0 && second.expected * net < 0)) {
            // The two sides of a spike. What is left over must speak for itself.
            first.expected = first.first == second.first ? first.expected : 0;
            return first;
        }
        first.range = {std::min(first.range.first, second.range.first), std::max(first.range.last, second.range.last)};
        // It is enough that the values bear out one proposer.
        if (second.expected * net > 0 &&
            (first.expected == 0 ||
             (first.first == second.first && !second.is_stay && second.shared == 0 && !second.proposals.empty() &&
              std::abs(second.expected) < std::abs(first.expected)))) {
            first.expected = second.expected;
        }
        first.probability = std::max(first.probability, second.probability);
        first.is_told |= second.is_told;
        first.may_be_young |= second.may_be_young;
        first.is_stay |= second.is_stay;
        first.proposals.insert(first.proposals.end(), second.proposals.begin(), second.proposals.end());
        return first;
    }

    void join_close_edges() {
        std::ranges::stable_sort(edges_, {}, &Edge::first);
        std::vector<Edge> apart;
        for (auto& edge : edges_) {
            while (!apart.empty() && edge.first - apart.back().first < least_level &&
                   !(edge.is_change && apart.back().is_change && is_landing(apart.back(), edge))) {
                edge = joined(std::move(apart.back()), std::move(edge));
                apart.pop_back();
            }
            apart.push_back(std::move(edge));
        }
        edges_ = std::move(apart);
    }

    /// Moves a cut to its likeliest place, and fits its range. Costs are in nats.
    void place(std::size_t edge) {
        // About one value in 150 is a spike, so none can cost more than this.
        constexpr double spike_cost = 5;
        // Its proposer knew the machine's effect, and so has a say. A suite outvotes one value, but not two.
        constexpr double cost_in_range = 2;
        constexpr double cost_outside = 4;
        constexpr double cost_of_leaving_suite = 1.5 * spike_cost;
        // Code changes far more often than machines do, but one plain value says otherwise.
        constexpr double cost_within_commit = 0.9 * spike_cost;
        // A place that one plain value speaks against is ruled out.
        constexpr double doubt = 0.9 * spike_cost;

        auto& cut = edges_[edge];
        const auto sides = sides_of(edge);
        const double scatter = scatter_near(cut.first);
        // However quiet the series, a value within an eighth of the step from a level is at that level.
        const double noise = std::max(scatter, std::abs(sides.size()) / 8);
        // Student's t with five degrees. Of two levels that a value is far from, it still leans to the nearer.
        const auto cost_of = [&](double miss, double most) {
            const double cost = 3 * std::log1p(square(miss / noise) / 5);
            return std::min(cost, most + cost / 100);
        };
        // Where the series keeps visiting the other level, one more visit is far cheaper than a spike.
        const auto visit_cost = [&](const Plateau& side, double other) {
            const auto visits = std::ranges::count_if(values_.subspan(side.first, side.size()), [&](double value) {
                return std::abs(value - other) < std::abs(sides.size()) / 8;
            });
            return visits < std::ptrdiff_t{least_level} ? spike_cost
                                                        : std::log(real(side.size()) / static_cast<double>(visits));
        };
        const double most_before = visit_cost(sides.before, sides.after.value);
        const double most_after = visit_cost(sides.after, sides.before.value);
        const auto reach = std::min(cut.range.first, cut.first - std::min(cut.first, level_results));
        const auto low = std::max(start_of(edge) + 1, reach);
        const auto high = std::min(end_of(edge + 1) - 1, std::max(cut.range.last, cut.first + level_results));
        // A spike does not land on the old level of a step that is far beyond the noise, whatever the suite did.
        const bool is_shared = cut.shared * sides.size() > 0 &&
                               std::abs(sides.size()) < std::min(2 * std::abs(cut.shared), 2 * plain_errors * scatter);
        std::vector<double> misfits{0};
        for (auto i = low; i < high; ++i) {
            misfits.push_back(misfits.back() + cost_of(values_[i] - sides.before.value, most_before) -
                              cost_of(values_[i] - sides.after.value, most_after));
        }
        for (auto at = low; at <= high && !background_.is_repeat.empty(); ++at) {
            misfits[at - low] += background_.is_repeat[at] ? cost_within_commit : 0;
        }
        const auto cost_at = [&](std::size_t at) {
            if (at == cut.first) {
                return misfits[at - low];
            }
            if (is_shared) {
                return misfits[at - low] + cost_of_leaving_suite;
            }
            return misfits[at - low] + (is_within(at, cut.range) ? cost_in_range : cost_outside);
        };
        auto best = cut.first;
        for (auto at = low; at <= high; ++at) {
            if (cost_at(at) < cost_at(best)) {
                best = at;
            }
        }
        Stretch range{best, best};
        for (auto at = low; at <= high; ++at) {
            // Outside the proposed range, only a value that lies between the levels widens it.
            const bool is_beside = at + 1 == best || at == best + 1;
            const double share = (values_[std::min(at, best)] - sides.before.value) / sides.size();
            const double slack = std::max(1.0 / 3, plain_errors * scatter / std::abs(sides.size()));
            const bool is_halfway = is_beside && share > slack && share < 1 - slack;
            if (is_halfway || (is_within(at, cut.range) && misfits[at - low] < misfits[best - low] + doubt)) {
                range = {std::min(range.first, at), std::max(range.last, at)};
            }
        }
        cut.is_stay &= cut.first == best;
        cut.first = best;
        cut.range = range;
    }

    void place_cuts() {
        for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
            if (edges_[edge].is_change) {
                place(edge);
            }
        }
    }

    /// At either end of a series, a value or two may be a bad night as well as a level.
    [[nodiscard]] bool has_levels_on_both_sides(const Edge& cut, double size) const {
        if (cut.first < least_level) {
            // A level that the series soon visits again is only one of its modes.
            const auto later = values_.subspan(cut.first, std::min(level_results, values_.size() - cut.first));
            const bool is_far =
                size >= unmistakable_z * scatter_near(cut.first) &&
                std::ranges::none_of(later, [&](double value) { return std::abs(value - values_[0]) < size / 4; });
            // A bad night seldom doubles a timing, or comes twice in a row.
            if (size < std::numbers::ln2 && !(is_far && (resolution_.countable || cut.first > 1))) {
                return false;
            }
        }
        const auto later = values_.size() - cut.first;
        // A count has fewer bad nights than a timing, and a stay is plainer than a detector's proposal.
        return cut.may_be_young || later + (resolution_.countable ? 1 : 0) + (cut.is_stay ? 1 : 0) >= least_level;
    }

    /// At least 1 if the values show a change: it goes the expected way, matters, and is plain or near what was
    /// expected.
    [[nodiscard]] double support_for(const Edge& cut, const Sides& sides) const {
        // Of what was expected: somewhat over the half that a reader would ask for.
        constexpr double least_share = 0.6;
        const double size = std::abs(sides.size());
        if (size == 0 || sides.size() * cut.expected < 0 || (!cut.is_drift && !has_levels_on_both_sides(cut, size))) {
            return 0;
        }
        double needed = plain_errors * error_between(noise_of(sides), sides.before.size(), sides.after.size());
        if (cut.expected != 0) {
            needed = std::min(needed, least_share * std::abs(cut.expected));
        }
        return size / std::max(needed, resolution_.least);
    }

    /// Two cuts for one move each weaken the other, so of neighbours only the weaker goes at a time.
    bool drop_unshown() {
        bool has_dropped = false;
        while (true) {
            std::vector<double> supports(edges_.size(), 1);
            for (std::size_t i = 0; i < edges_.size(); ++i) {
                if (edges_[i].is_change) {
                    supports[i] = support_for(edges_[i], sides_of(i));
                }
            }
            const auto rank = [&](std::size_t i) {
                return std::tuple(supports[i] >= 1, edges_[i].is_told, supports[i], i);
            };
            std::vector<Edge> kept;
            for (std::size_t i = 0; i < edges_.size(); ++i) {
                const bool is_weakest =
                    (i == 0 || rank(i) < rank(i - 1)) && (i + 1 == edges_.size() || rank(i) < rank(i + 1));
                if (supports[i] >= 1 || !is_weakest) {
                    kept.push_back(edges_[i]);
                }
            }
            if (kept.size() == edges_.size()) {
                return has_dropped;
            }
            edges_ = std::move(kept);
            has_dropped = true;
        }
    }

    /// The furthest that the series has lately gone for a value or two, and come back.
    [[nodiscard]] double largest_jump_before(std::size_t place) const {
        constexpr std::size_t around = 2;
        double largest = 0;
        for (auto i = std::max(around, place - std::min(place, visit_memory)); i + around < place; ++i) {
            largest = std::max(largest, std::abs(values_[i] - plateau(i - around, i + around + 1).value));
        }
        return largest;
    }

    /// Whether a value lies plainly between the two levels, and between its two neighbours.
    [[nodiscard]] bool is_between(std::size_t place, const Cut& cut, const Sides& sides) const {
        if (place <= sides.before.first + 1 || place + 1 >= sides.after.end) {
            return false;
        }
        const double least = std::max({visible_size, resolution_.least, std::abs(sides.size()) / 8,
                                       (plain_errors + 1) * scatter_near(cut.first), largest_jump_before(place)});
        const double value = values_[place];
        const auto is_plain = [&](double move) { return move * std::copysign(1, sides.size()) >= least; };
        return is_plain(value - sides.before.value) && is_plain(value - values_[place - 1]) &&
               is_plain(sides.after.value - value) && is_plain(values_[place + 1] - value);
    }

    /// A value that lies plainly between two levels was measured between two changes, and each has only its own part.
    void split_at_landings() {
        std::vector<Edge> seconds;
        for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
            auto& cut = edges_[edge];
            const auto sides = sides_of(edge);
            const auto landing = is_between(cut.first, cut, sides) ? cut.first : cut.first - 1;
            if (!cut.is_change || !is_between(landing, cut, sides)) {
                continue;
            }
            auto second = cut;
            second.first = landing + 1;
            second.range = {second.first, second.first};
            second.expected = sides.after.value - values_[landing];
            seconds.push_back(std::move(second));
            cut.first = landing;
            cut.range = {landing, landing};
            cut.expected = values_[landing] - sides.before.value;
        }
        edges_.insert(edges_.end(), seconds.begin(), seconds.end());
        std::ranges::stable_sort(edges_, {}, &Edge::first);
    }

    /// Gives either end of a level a stair of its own if the level's median cannot stand for it.
    void split_wandering() {
        std::vector<Edge> stairs;
        for (std::size_t level = 0; level <= edges_.size(); ++level) {
            const auto first = start_of(level);
            const auto end = end_of(level);
            if (end - first < level_results) {
                continue;
            }
            const auto whole = plateau(first, end);
            const auto count = std::min(level_results, whole.size() / 3);
            for (const auto& part : {plateau(first, first + count), plateau(end - count, end)}) {
                const double miss = std::abs(part.value - whole.value);
                if (miss < resolution_.least || part.first == 0) {
                    continue;
                }
                const auto place = part.first == first ? part.end : part.first;
                const double noise = std::max(resolution_.floor, scatter_of(values_.subspan(first, whole.size())));
                if (miss > (plain_errors + 1) * median_error * noise / std::sqrt(real(count))) {
                    stairs.push_back(stair_at(place));
                }
            }
        }
        edges_.insert(edges_.end(), stairs.begin(), stairs.end());
        std::ranges::stable_sort(edges_, {}, &Edge::first);
    }

    /// A reader checks a large step by the few values around it. If they keep less than half of it, it came by degrees.
    [[nodiscard]] Cut as_shown(Cut cut, const Sides& sides) const {
        constexpr double large = 0.05;
        const auto shows = [&](std::size_t count) {
            const Sides near{plateau(cut.first - std::min(cut.first, count), cut.first),
                             plateau(cut.first, std::min(values_.size(), cut.first + count))};
            return near.size() / sides.size() >= 0.5;
        };
        if (std::abs(sides.size()) >= large && !shows(least_level) && !shows(stair_results)) {
            cut.is_drift = true;
            cut.range = {std::min(cut.range.first, cut.first - std::min(stair_results, sides.before.size() - 1)),
                         std::max(cut.range.last, std::min(cut.first + stair_results, sides.after.end) - 1)};
        }
        return cut;
    }

    /// A drift has only what no other change has, so where steps break it, it is its largest stretch between them.
    void add_measured_drift(Cut drift, Partition& result) const {
        const auto level_at = [&](std::size_t place) {
            return static_cast<std::size_t>(std::ranges::upper_bound(edges_, place, {}, &Edge::first) - edges_.begin());
        };
        const auto is_taken = [&](std::size_t edge) {
            return std::ranges::any_of(result.changes, [&](const Partition::Change& other) {
                return other.before <= edge && edge < other.after;
            });
        };
        const auto& levels = result.levels;
        const auto rise = [&](Stretch own) {
            return (levels[own.last].value - levels[own.first].value) * drift.expected;
        };
        const auto first = level_at(drift.range.first - 1);
        Stretch best{first, first};
        for (Stretch own = best; own.last <= level_at(drift.range.last + 1); ++own.last) {
            if (own.last > own.first && is_taken(own.last - 1)) {
                own.first = own.last;
            }
            const bool is_whole = own.last == level_at(drift.range.last + 1) || is_taken(own.last);
            if (is_whole && rise(own) > rise(best)) {
                best = own;
            }
        }
        const Sides sides{levels[best.first], levels[best.last]};
        if (support_for({drift}, sides) < 1) {
            return;
        }
        drift.range = {std::max(drift.range.first, sides.before.first + 1),
                       std::min(drift.range.last, sides.after.end - 1)};
        drift.first = std::clamp(drift.first, drift.range.first, drift.range.last);
        result.changes.push_back({std::move(drift), best.first, best.last, noise_of(sides)});
    }

    std::span<const double> values_;
    const Background& background_;
    Resolution resolution_;
    std::vector<Edge> edges_; ///< in order, once they have been joined
    std::vector<Cut> drifts_;
};

} // namespace

Partition partition(std::span<const double> values, std::vector<Cut> proposed, const Resolution& resolution,
                    const Background& background) {
    if (values.empty()) {
        return {};
    }
    return Partitioner(values, std::move(proposed), resolution, background).result();
}

double scatter_of(std::span<const double> values) {
    return clipped_rms(moves_in(values)) / std::numbers::sqrt2;
}

double calm_scatter_of(std::span<const double> values) {
    return mad(moves_in(values), 0) / std::numbers::sqrt2;
}

double error_between(double noise, std::size_t before, std::size_t after) {
    return median_error * noise * std::sqrt(1 / real(before) + 1 / real(after));
}

} // namespace regress::stats
