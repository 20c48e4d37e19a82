#include "app/run_profiles.h"

#include "analysis/profiles/profile_summary.h"
#include "analysis/profiles/signal_profiles.h"
#include "app/explain.h"
#include "ingest/folders.h"
#include "ingest/profile_files.h"
#include "support/console.h"

#include <set>

namespace regress::app {
namespace {

/// Text that is equal for the metrics of one benchmark on one machine.
std::string metric_group_of(const SeriesKey& key) {
    return identity({.benchmark = key.benchmark, .dimensions = key.dimensions});
}

using Files = std::vector<fs::path>;

void warn_of_profile(const std::string& message) {
    console::warn(text::printable(message + "; going on without that profile"));
}

/// Finds the profiles of one run.
class ProfileFinder {
public:
    /// A run that is one file has no folder of its own, so only the newest can have profiles: those beside it.
    ProfileFinder(const RunInfo& run, std::span<const ProfilePlace> places, bool is_newest) : places_(places) {
        const bool has_folder = ingest::is_folder(run.source);
        folder_ = fs::absolute(has_folder ? fs::path(run.source) : fs::path(run.source) / "..").lexically_normal();
        for (const auto& place : places) {
            const auto fixed = fs::path(place.pattern.substr(0, place.pattern.find_first_of("*?{"))).parent_path();
            const bool is_named = is_newest && !place.file.empty();
            const auto path = is_named ? place.file : folder_ / fixed;
            const bool can_have = is_named || (!place.pattern.empty() && (has_folder || is_newest));
            std::error_code absent;
            candidates_.push_back(
                {can_have && fs::exists(path, absent) ? ingest::profile_files(path) : Files{}, is_named});
        }
    }

    /// The last place that has any holds.
    [[nodiscard]] Files files_of(Key key) const {
        Files found;
        for (auto i = places_.size(); found.empty() && i-- > 0;) {
            if (config::fits(places_[i].benchmark, *key)) {
                std::ranges::copy_if(candidates_[i].files, std::back_inserter(found), [&](const fs::path& file) {
                    return candidates_[i].are_named ||
                           ingest::is_profile_of(places_[i].pattern, key->benchmark, file.lexically_relative(folder_));
                });
            }
        }
        return found;
    }

private:
    struct Candidates {
        Files files;
        bool are_named = false;
    };
    std::span<const ProfilePlace> places_;
    fs::path folder_;
    std::vector<Candidates> candidates_;
};

std::optional<Profile> summary_of(const Files& files) {
    try {
        return files.empty() ? std::nullopt
                             : std::optional(analysis::summary_of(load_profiles(files, files[0].string())));
    } catch (const Error& error) {
        warn_of_profile(error.what());
        return std::nullopt;
    }
}

std::vector<store::RunProfile> summaries_of(const Run& run, std::span<const ProfilePlace> places, bool is_newest) {
    const ProfileFinder finder(run.info, places, is_newest);
    std::map<Files, std::vector<Key>> series;
    std::set<std::string> groups;
    for (const auto& measurement : run.measurements) {
        if (auto files = finder.files_of(measurement.key);
            !files.empty() && groups.insert(metric_group_of(*measurement.key)).second) {
            series[std::move(files)].push_back(measurement.key);
        }
    }
    std::vector<store::RunProfile> profiles;
    for (auto& [files, keys] : series) {
        if (auto summary = summary_of(files)) {
            profiles.push_back({std::move(keys), std::move(*summary)});
        }
    }
    return profiles;
}

void explain_each(Listing& listing, const analysis::ProfileSource& source, Explained which) {
    for (auto& signal : listing.signals) {
        if (signal.certain && (signal.is_open || which == Explained::all)) {
            signal.profile = analysis::explain_signal(signal, listing, source);
        }
    }
}

} // namespace

ProfilePlace profile_place(const std::string& flag, const fs::path& tonight) {
    // Both a benchmark's name and a path may have the sign.
    auto sign = flag.find('=');
    for (std::error_code absent; sign != flag.rfind('=') && !fs::exists(flag.substr(sign + 1), absent);) {
        sign = flag.find('=', sign + 1);
    }
    if (sign == std::string::npos || sign == 0 || sign + 1 == flag.size()) {
        throw input_error("--profile cannot be '" + flag + "'",
                          "Write BENCHMARK=FILE, with a folder in place of the file if you have several.");
    }
    const auto file = fs::weakly_canonical(fs::absolute(flag.substr(sign + 1)));
    const auto inside = ingest::is_folder(tonight) ? file.lexically_relative(fs::canonical(tonight)) : fs::path();
    return {flag.substr(0, sign), inside.empty() || *inside.begin() == ".." || inside == "." ? "" : inside.string(),
            file};
}

std::vector<std::vector<store::RunProfile>> summarise_profiles(std::span<const Run> runs,
                                                               std::span<const ProfilePlace> places) {
    std::vector<std::vector<store::RunProfile>> all(runs.size());
    for (std::size_t i = 0; i < runs.size() && !places.empty(); ++i) {
        all[i] = summaries_of(runs[i], places, i + 1 == runs.size());
    }
    return all;
}

void warn_of_missing_profiles(const Run& tonight, std::span<const ProfilePlace> places) {
    for (const auto& place : places) {
        const ProfileFinder finder(tonight.info, {&place, 1}, true);
        const auto& results = tonight.measurements;
        if (std::ranges::none_of(results,
                                 [&](const Measurement& one) { return config::fits(place.benchmark, *one.key); })) {
            warn_of_profile("no benchmark fits '" + place.benchmark + "'");
        } else if (std::ranges::all_of(results,
                                       [&](const Measurement& one) { return finder.files_of(one.key).empty(); })) {
            warn_of_profile(place.file.empty() ? tonight.info.source + ": has no file that fits '" + place.pattern + "'"
                                               : place.file.string() + ": is not there, or is empty");
        }
    }
}

void explain_signals(Listing& listing, std::span<const ProfilePlace> places, Explained which) {
    std::map<std::size_t, ProfileFinder> finders;
    std::map<Files, std::optional<Profile>> summaries;
    const auto source = [&](std::size_t run, Key key) {
        const auto files = finders.try_emplace(run, listing.runs[run], places, run + 1 == listing.runs.size())
                               .first->second.files_of(key);
        return summaries.contains(files) ? summaries.at(files) : summaries[files] = summary_of(files);
    };
    if (!places.empty()) {
        explain_each(listing, source, which);
    }
}

void explain_signals(Listing& listing, store::Database& database, Explained which) {
    struct Stored {
        std::vector<store::RunProfile> profiles;
        std::map<std::string, std::size_t> by_group;
    };
    // A signal needs a few neighbouring runs many times, and a long history would not fit.
    constexpr std::size_t most_held = 128;
    std::map<std::size_t, Stored> runs;
    const auto source = [&](std::size_t run, Key key) -> std::optional<Profile> {
        if (!runs.contains(run)) {
            if (runs.size() >= most_held) {
                runs.clear();
            }
            auto& stored = runs[run] = {store::profiles(database, listing.runs[run].identity)};
            for (std::size_t i = 0; i < stored.profiles.size(); ++i) {
                std::ranges::for_each(stored.profiles[i].series, [&](Key own) {
                    stored.by_group.try_emplace(metric_group_of(*listing.successions.newest(own)), i);
                });
            }
        }
        const auto& stored = runs.at(run);
        const auto found =
            stored.profiles.empty() ? stored.by_group.end() : stored.by_group.find(metric_group_of(*key));
        return found == stored.by_group.end() ? std::nullopt : std::optional(stored.profiles[found->second].summary);
    };
    explain_each(listing, source, which);
}

} // namespace regress::app
