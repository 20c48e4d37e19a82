#include "stats/watch/pooling.h"

#include "support/parallel.h"

#include <utility>

namespace regress::stats {
namespace {

// About the Bayes factor of a benchmark that looks ordinary: a small step is not ruled out.
constexpr double ordinary_bayes = 0.1;

/// The expected number of benchmarks that a cause moves, and its prior weight.
struct Breadth {
    double benchmarks;
    double weight;
};
constexpr std::array<Breadth, 5> breadths{{{0.3, 0.5}, {3, 0.25}, {10, 0.15}, {40, 0.07}, {200, 0.03}}};

// A cause that moves more than this share is left to the suite-wide series.
constexpr double widest_share = 0.4;

double directed(const Notable& one, std::size_t age, double direction) {
    const double factor = one.factors[age];
    return factor == 0 ? ordinary_bayes : std::max(0.0, 2 * direction * factor);
}

struct Pooled {
    double log_bayes = -std::numeric_limits<double>::infinity();
    double share = 0; ///< of the likeliest breadth
};

Pooled pool(std::span<const Notable> notable, std::size_t suite_size, std::size_t age, double direction) {
    const double size = real(suite_size);
    std::array<double, breadths.size()> shares{};
    std::array<double, breadths.size()> odds{};
    std::array<double, breadths.size()> products{};
    std::array<double, breadths.size()> logs{};
    for (std::size_t i = 0; i < breadths.size(); ++i) {
        shares[i] = std::min(widest_share, breadths[i].benchmarks / size);
        odds[i] = shares[i] / (1 - shares[i]);
        products[i] = 1;
        logs[i] = (size - real(notable.size())) * std::log1p(odds[i] * ordinary_bayes);
    }
    for (const auto& one : notable) {
        const double bayes = directed(one, age, direction);
        for (std::size_t i = 0; i < breadths.size(); ++i) {
            products[i] *= 1 + odds[i] * bayes;
        }
        // The widest breadth has the largest product.
        for (std::size_t i = 0; products.back() > 1e100; ++i) {
            logs[i] += std::log(std::exchange(products[i], 1));
        }
    }
    Pooled pooled;
    double best = pooled.log_bayes;
    for (std::size_t i = 0; i < breadths.size(); ++i) {
        // A cause moves at least one benchmark, so the term in which none moves is taken out.
        const double all = logs[i] + std::log(products[i]);
        const double none = size * std::log1p(-shares[i]);
        logs[i] = std::log(breadths[i].weight) + all + std::log(-std::expm1(-all)) + none - std::log(-std::expm1(none));
        if (logs[i] > best) {
            best = logs[i];
            pooled.share = shares[i];
        }
    }
    pooled.log_bayes = log_sum_exp(logs);
    return pooled;
}

void set_onset(Cause& cause, const std::array<double, onset_window>& logs) {
    const double total = log_sum_exp(logs);
    std::ranges::transform(logs, cause.onset.begin(), [&](double value) { return std::exp(value - total); });
    cause.age = static_cast<std::size_t>(std::ranges::max_element(logs) - logs.begin());
}

} // namespace

Notable make_notable(std::size_t benchmark, const Onsets& onsets) {
    Notable notable{benchmark, &onsets};
    for (std::size_t age = 0; age < onset_window; ++age) {
        const double bayes = onsets[age].nights == 0 ? 0 : std::clamp(onsets[age].bayes, 1e-30, 1e35);
        notable.factors[age] = static_cast<float>(std::copysign(bayes, onsets[age].size));
        notable.total += bayes;
    }
    return notable;
}

std::optional<Cause> likeliest_cause(std::span<const Notable> notable, std::size_t suite_size) {
    std::array<Pooled, 2 * onset_window> all;
    const auto sign_of = [](std::size_t i) { return i < onset_window ? 1.0 : -1.0; };
    constexpr std::size_t worth_a_thread = 2'000;
    parallel_for(all.size(), 1 + worth_a_thread / (notable.size() + 1),
                 [&](std::size_t i) { all[i] = pool(notable, suite_size, i % onset_window, sign_of(i)); });
    const auto top = static_cast<std::size_t>(std::ranges::max_element(all, {}, &Pooled::log_bayes) - all.begin());
    const Pooled best = all[top];
    const double direction = sign_of(top);
    Cause cause{.age = top % onset_window};
    const auto strength = [&](const Notable& one) { return directed(one, cause.age, direction); };
    const auto lead = std::ranges::max_element(notable, {}, strength);
    if (lead == notable.end() || strength(*lead) <= 1) {
        return std::nullopt;
    }
    constexpr double member_odds = 10;
    // A bystander misleads the search for the cause, and a true member can still join later. So membership takes
    // odds of ten to one, and more than a step of the benchmark's own at another time.
    for (const auto& one : notable) {
        const double alone = one.total * cause_hazard / real(suite_size);
        if (&one == &*lead ||
            strength(one) * std::max(best.share, 1 / real(suite_size + 8)) > member_odds * (1 + alone)) {
            cause.members.push_back(one);
        }
    }
    std::ranges::stable_sort(cause.members, std::greater{}, strength);

    // The onset is judged by the members alone, so that another cause in the window does not blur it.
    std::array<double, onset_window> logs{};
    for (std::size_t age = 0; age < onset_window; ++age) {
        bool seen = false;
        for (const auto& member : cause.members) {
            seen |= member.factors[age] != 0;
            // The lead has moved for certain; each other member may yet be a bystander.
            const double bystander = &member == cause.members.data() ? ordinary_bayes : 1 / best.share;
            logs[age] += std::log(bystander + directed(member, age, direction));
        }
        logs[age] = seen ? logs[age] : -std::numeric_limits<double>::infinity();
    }
    const auto age = cause.age;
    set_onset(cause, logs);
    cause.log_odds = std::log(cause_hazard / 2) + best.log_bayes - std::log(std::max(0.2, cause.onset[age]));
    cause.age = age;
    return cause;
}

Cause lone_cause(const Notable& series, double hazard) {
    std::array<double, onset_window> logs{};
    std::ranges::transform(*series.onsets, logs.begin(),
                           [](const Onset& onset) { return std::log(onset.nights == 0 ? 0 : onset.bayes); });
    Cause cause{.log_odds = std::log(hazard) + log_sum_exp(logs), .members = {series}};
    set_onset(cause, logs);
    return cause;
}

} // namespace regress::stats
