#include "analysis/profiles/profile_pair.h"

#include "analysis/profiles/frame_names.h"
#include "stats/distributions.h"
#include "stats/robust.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace regress::analysis {
namespace {

using stats::real;

constexpr double false_claim_rate = 0.05;

std::string kind_of(const Profile& profile) {
    const std::string steps = profile.steps > 0 ? " with steps" : " that marks no steps";
    switch (profile.recording) {
    case Recording::host_trace:
        return "is a trace of the CPU alone" + steps;
    case Recording::device_trace:
        return "is a trace of a device" + steps;
    case Recording::kernel_summary:
        return "is a summary of kernels";
    default:
        return "counts " + profile.unit;
    }
}

void require_alike(const Profile& one, const Profile& other) {
    if (are_alike(one, other)) {
        return;
    }
    const bool lacks_device = one.recording != other.recording && !one.parts.empty() && !other.parts.empty();
    throw input_error(
        "one profile " + kind_of(one) + ", and another " + kind_of(other),
        lacks_device
            ? "Either the whole model ran on the CPU there, or the profiler was not asked for the device's activity."
            : "Make all with the same profiler, set up in the same way.");
}

using Renames = std::map<std::string, std::string>;

/// Where the profiles have the same members of a family, their numbers can be trusted to mean the same.
Renames renames_for(const Profiles& base, const Profiles& next) {
    using Families = std::map<std::string, std::set<std::string>>;
    std::vector<Families> each;
    for (const auto* side : {&base, &next}) {
        for (const auto& profile : *side) {
            std::set<std::string_view> names;
            for (const auto* table : profile.tables()) {
                std::ranges::for_each(*table,
                                      [&](const auto& entry) { names.insert(entry.first.begin(), entry.first.end()); });
            }
            auto& families = each.emplace_back();
            for (const std::string_view name : names) {
                if (auto family = family_of(std::string(name)); family.ends_with('*')) {
                    families[family].emplace(name);
                }
            }
        }
    }
    std::map<std::string, std::vector<const std::set<std::string>*>> members;
    for (const auto& families : each) {
        std::ranges::for_each(families, [&](const auto& entry) { members[entry.first].push_back(&entry.second); });
    }
    Renames renames;
    for (const auto& [family, sets] : members) {
        const auto& newest = *sets.back();
        if (std::ranges::all_of(sets, [&](const auto* names) { return *names == newest; })) {
            continue;
        }
        const bool is_lone = std::ranges::all_of(sets, [](const auto* names) { return names->size() == 1; });
        for (const auto* names : sets) {
            for (const auto& name : *names) {
                renames[name] = is_lone ? *newest.begin() : family;
            }
        }
    }
    return renames;
}

bool has_python(const Profile& trace) {
    return std::ranges::any_of(trace.tables(), [](const Costs* table) {
        return std::ranges::any_of(*table, [](const auto& entry) {
            return std::ranges::any_of(entry.first, [](const std::string& name) {
                return name.starts_with(module_prefix) || text::contains(name, ".py:");
            });
        });
    });
}

/// Counted calls that one side always has, and the other never, cost something however much their time varies.
bool is_only_on_one_side(const Row& row, std::array<std::size_t, 2> observations) {
    // What comes and goes by chance splits three and three in this way at most 3% of the time.
    constexpr std::size_t fewest = 3;
    const bool is_new = row.base.calls == 0 && row.base.amount == 0;
    const auto& present = is_new ? row.next : row.base;
    const auto& absent = is_new ? row.base : row.next;
    const auto seen = std::ranges::count_if(present.observations, [](double amount) { return amount > 0; });
    return absent.amount == 0 && absent.calls == 0 && present.calls > 0 && std::ranges::min(observations) >= fewest &&
           std::cmp_equal(seen, observations.at(is_new ? 1 : 0));
}

/// A profile's part in its side.
struct Portion {
    std::size_t repeat = 0;
    double weight = 0; ///< within that repeat
};

/// The first file of each rank is the first repeat, and so on. Where some ranks have more files, those go round again.
std::vector<Portion> portions_of(const Profiles& side, Coverage& coverage) {
    std::map<std::size_t, std::size_t> files;
    std::ranges::for_each(side, [&](const Profile& profile) { ++files[profile.rank]; });
    coverage = {std::ranges::min_element(files, {}, [](const auto& entry) { return entry.second; })->second,
                files.size()};
    std::map<std::size_t, std::size_t> seen;
    std::vector<Portion> portions;
    for (const auto& profile : side) {
        const auto repeat = seen[profile.rank]++ % coverage.repeats;
        const auto sharing = (files[profile.rank] - repeat + coverage.repeats - 1) / coverage.repeats;
        portions.push_back({repeat, 1 / real(coverage.ranks * sharing)});
        coverage.steps += profile.rank == side[0].rank ? profile.steps : 0;
        coverage.warmup += profile.rank == side[0].rank ? profile.warmup : 0;
        coverage.has_python |= profile.recording != Recording::stacks && has_python(profile);
        if (!profile.device.empty()) {
            coverage.devices.insert(profile.device);
        }
    }
    return portions;
}

std::size_t slices_of(const Profiles& side) {
    const auto count = [](const Profile& profile) {
        return profile.work.empty() ? 0 : profile.work.begin()->second.slices.size();
    };
    return std::ranges::all_of(side, [&](const Profile& profile) { return count(profile) == count(side[0]); })
               ? count(side[0])
               : 0;
}

void add_to(std::vector<double>& sums, std::span<const double> values, double weight) {
    sums.resize(std::max(sums.size(), values.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
        sums[i] += weight * values[i];
    }
}

double squares_about_mean(std::vector<double> values, std::size_t count) {
    values.resize(count);
    return stats::variance(values) * real(count - 1);
}

double two_sided(double difference, double variance, std::optional<double> degrees) {
    const double distance = std::abs(difference) / std::sqrt(variance);
    if (!std::isfinite(distance)) {
        return difference == 0 ? 1 : 0;
    }
    return degrees ? stats::student_two_sided(distance, *degrees) : 2 * stats::normal_cdf(-distance);
}

} // namespace

bool are_alike(const Profile& one, const Profile& other) {
    return kind_of(one) == kind_of(other);
}

Row& Row::operator+=(const Row& other) {
    for (const auto side : {&Row::base, &Row::next}) {
        auto& own = this->*side;
        const auto& more = other.*side;
        own.amount += more.amount;
        own.calls += more.calls;
        add_to(own.observations, more.observations, 1);
        std::ranges::for_each(more.by_rank, [&](const auto& entry) { own.by_rank[entry.first] += entry.second; });
    }
    activity = other.activity;
    return *this;
}

Row sum_of(const Rows& rows) {
    Row sum;
    std::ranges::for_each(rows, [&](const auto& entry) { sum += entry.second; });
    return sum;
}

ProfilePair::ProfilePair(const Profiles& base, const Profiles& next) : is_exact_(base[0].is_exact()) {
    const auto renames = base[0].recording == Recording::stacks ? Renames{} : renames_for(base, next);
    const std::array sides{&base, &next};
    const std::array portions{portions_of(base, coverage[0]), portions_of(next, coverage[1])};
    for (std::size_t side = 0; side < 2; ++side) {
        const double repeats = real(coverage.at(side).repeats);
        observations_.at(side) = has_repeats() ? coverage.at(side).repeats : slices_of(*sides.at(side));
        for (std::size_t i = 0; i < sides.at(side)->size(); ++i) {
            const auto& profile = (*sides.at(side))[i];
            const auto portion = portions.at(side)[i];
            require_alike(base[0], profile);
            sample_ = std::max(sample_, profile.sample / real(coverage.at(side).ranks));
            const auto add = [&](Row& row, const Cost& cost) {
                auto& figures = side == 0 ? row.base : row.next;
                row.activity = cost.activity;
                figures.amount += portion.weight * cost.amount / repeats;
                figures.calls += portion.weight * cost.calls / repeats;
                if (has_repeats()) {
                    figures.observations.resize(observations_.at(side));
                    figures.observations[portion.repeat] += portion.weight * cost.amount;
                } else {
                    add_to(figures.observations, cost.slices, portion.weight);
                }
                if (coverage.at(side).ranks > 1) {
                    figures.by_rank[profile.rank] += portion.weight * cost.amount / repeats;
                }
            };
            for (std::size_t table = 0; table < tables().size(); ++table) {
                for (const auto& [stack, cost] : *profile.tables().at(table)) {
                    auto renamed = stack;
                    for (auto& name : renamed) {
                        name = renames.contains(name) ? renames.at(name) : name;
                    }
                    add((*tables().at(table))[std::move(renamed)], cost);
                }
            }
        }
    }
}

Costing ProfilePair::judge(const Row& row, const Row& whole) const {
    Costing costing{row.base.amount, row.next.amount, row.base.calls, row.next.calls};
    const double level = false_claim_rate * (row.size() < whole.size() ? row.size() / whole.size() : 1);
    const auto [before, after] = observations_;
    double chance = 0;
    if (before > 0 && after > 0 && before + after > 2 && !is_only_on_one_side(row, observations_)) {
        const double degrees = real(before + after - 2);
        const double pooled =
            (squares_about_mean(row.base.observations, before) + squares_about_mean(row.next.observations, after)) /
            degrees;
        // Slices only refute, so their doubt about their own spread must not count against a change.
        chance = two_sided(row.difference(), pooled * (1 / real(before) + 1 / real(after)),
                           has_repeats() ? std::optional(degrees) : std::nullopt);
    }
    if (sample_ > 0) {
        const double counting =
            sample_ * row.size() / 2 * (1 / real(coverage[0].repeats) + 1 / real(coverage[1].repeats));
        chance = std::max(chance, two_sided(row.difference(), counting, std::nullopt));
    }
    if (chance > level || std::min(coverage[0].repeats, coverage[1].repeats) > 1 || is_exact_) {
        costing.is_real = chance <= level && row.difference() != 0;
    }
    return costing;
}

std::optional<std::size_t> ProfilePair::leading_rank(const Row& row) const {
    constexpr double most = 0.75; // of the difference: with two ranks, three times the other's
    if (coverage[0].ranks != coverage[1].ranks || row.difference() == 0) {
        return std::nullopt;
    }
    auto differences = row.next.by_rank;
    std::ranges::for_each(row.base.by_rank, [&](const auto& entry) { differences[entry.first] -= entry.second; });
    double movement = 0;
    std::ranges::for_each(differences, [&](const auto& entry) { movement += std::abs(entry.second); });
    const auto leader =
        std::ranges::find_if(differences, [&](const auto& entry) { return std::abs(entry.second) > most * movement; });
    return leader == differences.end() ? std::nullopt : std::optional(leader->first);
}

} // namespace regress::analysis
