#pragma once

#include "model/explanation.h"

/// Two sides' profiles, stack by stack, with what is needed to tell a difference from noise.
///
/// The ranks of one job share its luck, so they are averaged into one repeat. A difference is real if Student's test on
/// the repeats says so. The 5% chance of a false claim is shared among the functions by their cost (weighted
/// Bonferroni), so that it holds for the whole table, and the many small ones take little from the few that matter.
/// Slices of one trace's steps, and the counting error of samples, understate the noise: they can only refute.
namespace regress::analysis {

/// A cost on one side.
struct Figures {
    double amount = 0;
    double calls = 0;
    std::vector<double> observations; ///< the amount in each repeat; without repeats, in each slice
    std::map<std::size_t, double> by_rank;
};

struct Row {
    Figures base;
    Figures next;
    Activity activity = Activity::computing;

    Row& operator+=(const Row& other);
    [[nodiscard]] double difference() const { return next.amount - base.amount; }
    [[nodiscard]] double size() const { return next.amount + base.amount; }
};
using Rows = std::map<Stack, Row>;

[[nodiscard]] Row sum_of(const Rows& rows);

/// Whether two profiles can be compared.
[[nodiscard]] bool are_alike(const Profile& one, const Profile& other);

class ProfilePair : public Tables<Rows> {
public:
    /// Throws unless all are of one profiler. Names that differ only in a serial number become one.
    ProfilePair(const Profiles& base, const Profiles& next);

    /// `whole` is what the row is a part of.
    [[nodiscard]] Costing judge(const Row& row, const Row& whole) const;

    /// The rank that has most of a row's difference, if any does.
    [[nodiscard]] std::optional<std::size_t> leading_rank(const Row& row) const;

    std::array<Coverage, 2> coverage;

private:
    [[nodiscard]] bool has_repeats() const { return coverage[0].repeats + coverage[1].repeats > 2; }

    std::array<std::size_t, 2> observations_{};
    double sample_ = 0;
    bool is_exact_ = false;
};

} // namespace regress::analysis
