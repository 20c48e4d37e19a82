#include "stats/levels/offsets.h"

#include "stats/robust.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>

namespace regress::stats {
namespace {

/// The offsets of groups of results, of one series.
class OffsetFitter {
public:
    OffsetFitter(std::span<const double> values, std::span<const Host> hosts, std::uint32_t Host::*label, double floor)
        : values_(values), group_of_(values.size(), no_group), are_named_(label == &Host::name) {
        std::map<std::uint32_t, std::vector<std::size_t>> by_label;
        for (std::size_t i = 0; i < hosts.size(); ++i) {
            by_label[hosts[i].*label].push_back(i);
        }
        std::vector<double> moves;
        for (auto& entry : by_label) {
            auto& own = entry.second;
            for (std::size_t i = 1; i < own.size(); ++i) {
                moves.push_back(values[own[i]] - values[own[i - 1]]);
            }
            // One result's offset could not be told from its noise.
            if (own.size() > 1) {
                groups_.push_back({std::move(own)});
            }
        }
        noise_ = std::max(floor, mad(moves, 0));
        std::ranges::stable_sort(groups_, std::greater{}, [](const Group& group) { return group.results.size(); });
        for (std::size_t group = 0; group < groups_.size(); ++group) {
            for (const auto i : groups_[group].results) {
                group_of_[i] = group;
            }
        }
    }

    void add_to(std::span<double> offsets) {
        // A fleet may have been replaced, so that the newer hosts never ran beside the commonest; but not often.
        constexpr int most_fleets = 8;
        constexpr int sweeps = 3;
        for (int fleet = 0; fleet < most_fleets; ++fleet) {
            const auto anchor = std::ranges::find(groups_, false, &Group::is_known);
            if (anchor == groups_.end()) {
                break;
            }
            anchor->is_known = anchor->is_anchor = true;
            for (int sweep = 0; sweep < sweeps; ++sweep) {
                std::ranges::for_each(groups_, [&](Group& group) { settle(group); });
            }
        }
        for (const auto& group : groups_) {
            if (!group.is_anchor) {
                add_group(group, offsets);
            }
        }
    }

private:
    static constexpr std::size_t no_group = SIZE_MAX;

    struct Group {
        std::vector<std::size_t> results;
        double offset = 0;
        bool is_known = false;
        bool is_anchor = false;
    };
    /// From a neighbouring result of another, known group to one of this group.
    struct Switches {
        std::vector<std::size_t> results;
        std::vector<double> differences;
    };

    [[nodiscard]] Switches switches_of(const Group& group) const {
        Switches switches;
        for (const auto i : group.results) {
            for (const auto neighbour : {i - 1, i + 1}) {
                if (neighbour >= values_.size() || group_of_[neighbour] == no_group ||
                    group_of_[neighbour] == group_of_[i]) {
                    continue;
                }
                if (const auto& other = groups_[group_of_[neighbour]]; other.is_known) {
                    switches.results.push_back(i);
                    switches.differences.push_back(values_[i] - values_[neighbour] + other.offset);
                }
            }
        }
        return switches;
    }

    /// Their median, if it is plainly not `usual`. The margin is a t test's, and so wider for few.
    [[nodiscard]] double median_unless(double usual, std::span<const double> differences, double least_z) const {
        const double middle = median({differences.begin(), differences.end()});
        const double count = real(differences.size());
        const double error = median_error * std::max(noise_, mad(differences, middle)) / std::sqrt(count);
        return std::abs(middle - usual) > (least_z + 3 / count) * error ? middle : usual;
    }

    void settle(Group& group) const {
        // An offset that is needlessly taken is small, and does little harm.
        constexpr double least_z = 1.5;
        constexpr double plain_z = 5;
        if (group.is_anchor) {
            return;
        }
        if (const auto differences = switches_of(group).differences; differences.size() >= 2) {
            group.offset = median_unless(0, differences, least_z);
            // If the way to a named host and the way back disagree, one of them holds a change, which must not be lost.
            if (are_named_ && differences.size() == 2 && std::abs(differences[0] - differences[1]) > plain_z * noise_) {
                group.offset = std::abs(differences[0]) > plain_z * noise_ ? differences[0] : 0;
            }
            group.is_known = true;
        }
    }

    void add_group(const Group& group, std::span<double> offsets) const {
        // Two visits outvote the rest.
        constexpr std::size_t near = 5;
        // This is tried at every result.
        constexpr double least_z = 4;
        const auto [results, differences] = switches_of(group);
        std::size_t next = 0;
        for (const auto i : group.results) {
            while (next < results.size() && results[next] < i) {
                ++next;
            }
            if (differences.size() <= near) {
                offsets[i] += group.offset;
                continue;
            }
            const auto first = std::min(next - std::min(next, near / 2), differences.size() - near);
            offsets[i] += median_unless(group.offset, std::span(differences).subspan(first, near), least_z);
        }
    }

    std::span<const double> values_;
    std::vector<Group> groups_; ///< commonest first
    std::vector<std::size_t> group_of_;
    bool are_named_ = false;
    double noise_ = 0; ///< of a difference between two results
};

} // namespace

std::vector<double> host_offsets(std::span<const double> values, std::span<const Host> hosts, double floor) {
    assert(hosts.empty() || hosts.size() == values.size());
    std::vector<double> offsets;
    for (const auto label : {&Host::kind, &Host::name}) {
        if (std::ranges::adjacent_find(hosts, std::not_equal_to{}, label) == hosts.end()) {
            continue;
        }
        offsets.resize(values.size());
        std::vector<double> left(values.size());
        std::ranges::transform(values, offsets, left.begin(), std::minus{});
        OffsetFitter(left, hosts, label, floor).add_to(offsets);
    }
    if (std::ranges::all_of(offsets, [](double offset) { return offset == 0; })) {
        offsets.clear();
    }
    return offsets;
}

} // namespace regress::stats
