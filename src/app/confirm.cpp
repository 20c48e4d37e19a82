#include "app/confirm.h"

#include "app/ab.h"
#include "app/stored_signals.h"
#include "bisect/fix.h"
#include "report/figures.h"
#include "store/decisions.h"
#include "support/console.h"
#include "workspace/ownership.h"
#include "workspace/resolving.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

// A nightly job has many chances a year to be fooled, so each test is held to one in a hundred.
constexpr double alpha = 0.01;

/// The rows for the signal's own series, or the one that says that both ends build the same artifacts.
std::vector<Comparison> test_ends(const SignalView& signal, const config::Settings& settings) {
    const auto config = workspace::resolved(config::bisection_for(signal, settings.recipe), 1);
    const auto folder = workspace::home_in({}) / fmt::format("confirm-{}-{}-{}", signal.id, config.end.substr(0, 8),
                                                             text::digest(text::join(config.tests, " ")).substr(0, 4));
    const AbRequest request{
        config,
        {.folder = folder, .reading = {.mappings = settings.mappings}},
        {.alpha = alpha, .is_wanted = [&](Key key) { return bisect::episode_for(signal, key) != nullptr; }},
        settings};
    check(request);
    return ab(request).rows;
}

} // namespace

bool confirm_suspicions(const Listing& listing, store::Database& database, const HistorySource& source,
                        const config::Settings& settings) {
    bool any = false;
    for (const auto& signal : listing.signals) {
        if (signal.state != SignalState::suspected || signal.kind != Kind::step || !signal.can_be_bisected()) {
            continue;
        }
        std::vector<Comparison> rows;
        try {
            rows = test_ends(signal, settings);
        } catch (const Error& error) {
            console::warn(fmt::format("signal {} stays suspected: {}", signal.id, error.what()));
            continue;
        }
        const auto confirms = [&](const Comparison& row) {
            return signal.episodes[0].move.worse
                       ? row.verdict() == Verdict::regressed
                       : row.verdict() == Verdict::improved ||
                             (row.shown == Shown::better && row.ruling.cause == Concern::guessed_direction);
        };
        if (const auto proof = std::ranges::find_if(rows, confirms); proof != rows.end()) {
            // The test's p-value is the reciprocal of a Bayes factor, which was the best of this many.
            const double bayes = 1 / std::max(1e-6, proof->p_value.value_or(alpha)) / static_cast<double>(rows.size());
            const double odds = signal.probability() / (1 - signal.probability()) * bayes;
            database.write([&] { confirm_stored(database, source, signal.id, odds / (1 + odds)); });
            console::note(fmt::format("An A/B test confirms signal {}: {} {}.", signal.id,
                                      text::printable(label(*proof->key)),
                                      report::change_span(proof->move, proof->key->unit).text));
            any = true;
        } else if (!signal.packages.empty()) {
            console::note(fmt::format(
                "Signal {} stays suspected: the recipe may not install the packages that changed.", signal.id));
        } else if (std::ranges::any_of(rows,
                                       [&](const Comparison& row) {
                                           return row.basis == Basis::exact ||
                                                  bisect::episode_for(signal, row.key) == signal.episodes.data();
                                       }) &&
                   std::ranges::count(rows, Verdict::unchanged, &Comparison::verdict) == std::ssize(rows)) {
            database.write([&] {
                store::state_fact(database, {signal.id, Topic::verdict, "false-alarm",
                                             "an A/B test of its two ends found no change"});
            });
            console::note(
                fmt::format("An A/B test finds no change, so signal {} is recorded as a false alarm.", signal.id));
            any = true;
        }
    }
    return any;
}

} // namespace regress::app
