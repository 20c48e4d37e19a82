#pragma once

#include "analysis/nightly/judging.h"
#include "model/view.h"

namespace regress::analysis {

/// Whether a list also has the signals that recovered long ago.
enum class Reach { news, all };

/// Which run is being judged, and what people have said.
struct Occasion {
    RunIndex tonight;               ///< the run that the command is about
    RunIndex newest;                ///< the last run that has been applied; later than `tonight` if that came late
    std::vector<std::string> muted; ///< patterns of benchmarks that raise no signal
    Shard shard;
    Reach reach = Reach::news;
};

/// Tells the confirmed signals that are news.
void tell(std::vector<Signal>& signals, const Occasion& occasion, const signals::Context& context,
          const config::Settings& settings);

[[nodiscard]] std::vector<SignalView> list(std::span<const Signal> signals, const Occasion& occasion,
                                           const signals::Context& context, const config::Settings& settings);

/// The ids of those that were told and then withdrawn, for as long as a recovery is listed.
[[nodiscard]] std::vector<std::string> lately_withdrawn(std::span<const Signal> signals, const Occasion& occasion);

/// Gives the open signals what documents show beside their figures: the latest results, and the other machines'.
void add_surroundings(Listing& listing, const Evidence& evidence);

/// Judges a history run by run, as if `nightly` had been called on each, and lists the signals after the last.
/// `each`, if given, sees the list after every run.
using RunObserver = std::function<void(RunIndex run, std::vector<SignalView>)>;
[[nodiscard]] Listing judge(const History& history, const config::Settings& settings, const RunObserver& each = {},
                            Reach reach = Reach::news);

} // namespace regress::analysis
