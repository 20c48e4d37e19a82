#include "store/old_formats/rows.h"

#include "model/runs.h"
#include "store/decisions.h"
#include "store/log.h"

#include <cmath>
#include <cstring>

namespace regress::store {
namespace {

// For what the old formats did not date.
constexpr Stamp long_ago = 1;

/// Each is a u32 series; f64 before, after, change, the interval's ends, noise and error, with NaN for none; a u8
/// status; and u8 flags, of which 1 is for worse. Having no `now`, they are measured again from the runs.
std::vector<BasicEpisode<RefIndex>> episodes_in(std::string_view bytes,
                                                const std::function<Key(std::uint32_t)>& key_of) {
    std::vector<BasicEpisode<RefIndex>> episodes;
    std::uint32_t series = 0;
    std::array<double, 7> figures{};
    constexpr std::size_t size = sizeof series + sizeof figures + 2;
    for (; bytes.size() >= size; bytes.remove_prefix(size)) {
        std::memcpy(&series, bytes.data(), sizeof series);
        std::memcpy(figures.data(), bytes.data() + sizeof series, sizeof figures);
        const auto [before, after, change, low, high, noise, error] = figures;
        episodes.push_back({.key = key_of(series),
                            .move = {before, after, std::isnan(change) ? std::nullopt : std::optional(change),
                                     std::isnan(low) ? std::nullopt : std::optional(std::array{low, high}),
                                     (bytes[size - 1] & 1) != 0},
                            .noise = noise,
                            .error = error,
                            .status = enum_from(bytes[size - 2], Status::skipped)});
    }
    return episodes.empty() || !bytes.empty() ? throw damaged_record() : episodes;
}

json parsed(const json& text) {
    return json::parse(text.get<std::string>());
}

} // namespace

Stamp OldRows::stamp_of(const json& seconds) {
    return std::max(long_ago, static_cast<Stamp>(std::clamp(seconds.get<double>(), 0.0, 1e11) * 1e6));
}

std::string OldRows::identity_of(const json& run) {
    return identity_on(run.at("identity"), branch_or_none(run.at("branch")));
}

RunInfo OldRows::take_run(const json& row) {
    const RunInfo info{row.at("source"),
                       row.at("format"),
                       row.at("id"),
                       row.at("commit_id"),
                       branch_or_none(row.at("branch")),
                       row.at("version"),
                       optional_from<double>(row.at("time")),
                       sources_from(row.at("repositories").get<std::string>()),
                       labels_from(row.at("environment").get<std::string>()),
                       identity_of(row)};
    return (runs_[row.at("identity")] = {.info = info, .added = stamp_of(row.at("added"))}).info;
}

RunRef OldRows::run_named(const json& identity) const {
    const auto found = identity.is_null() ? runs_.end() : runs_.find(identity);
    return found == runs_.end() ? RunRef{.time = std::numeric_limits<double>::lowest()} : ref_to(found->second);
}

void OldRows::take_signal(const json& row, std::string_view members, const std::function<Key(std::uint32_t)>& key_of) {
    StoredSignal stored{.signal = {.kind = enum_from(row.at("kind"), Kind::budget),
                                   .suite_wide = row.at("suite_wide") != 0,
                                   .episodes = episodes_in(members, key_of),
                                   .id = row.at("id"),
                                   .former_ids = parsed(row.at("former_ids")),
                                   .recorded_cause = enum_from(row.at("cause"), Cause::unknown),
                                   .start = run_from(parsed(row.at("start_info"))),
                                   .end = run_from(parsed(row.at("end_info")))},
                        .branch = row.at("branch"),
                        .created = row.at("rowid")};
    std::ranges::for_each(stored.signal.episodes, [&](auto& episode) { episode.kind = stored.signal.kind; });
    // Of two clones' copies of a signal, the one that has seen the later run counts.
    Stamp stamp = long_ago;
    const auto place_of = [&](const json& identity) {
        stamp = std::max(stamp, stored.runs.emplace_back(run_named(identity)).added);
        return RefIndex(stored.runs.size()) - 1;
    };
    auto& signal = stored.signal;
    signal.start_run = place_of(row.at("start_run"));
    signal.onset_run = place_of(row.at("onset_run"));
    signal.end_run = place_of(row.at("end_run"));
    signal.seen_run = place_of(row.at("seen_run"));
    for (const auto& old : row.at("events")) {
        const BasicEvent<RefIndex> event{enum_from(old.at("stage"), Stage::recovered), place_of(old.at("run")),
                                         RunNumber::none, optional_from<double>(old.at("time")), old.at("commit_id")};
        if (event.stage == Stage::told) {
            const auto run = old.at("run").is_null() ? runs_.end() : runs_.find(old.at("run"));
            announce(database_,
                     {signal.id, run == runs_.end() ? "" : run->second.info.branch, stored.runs.back(), event.time,
                      event.commit, stored.runs[signal.start_run], stored.runs[signal.end_run],
                      fingerprints_of(signal)},
                     long_ago);
        } else {
            signal.events.push_back(event);
        }
    }
    if (signal.events.empty()) {
        throw damaged_record();
    }
    for (auto& episode : signal.episodes) {
        episode.start_run = episode.base_run = signal.start_run;
        episode.onset_run = signal.onset_run;
        episode.end_run = signal.end_run;
        episode.back_run = signal.stage() == Stage::recovered ? std::optional(signal.events.back().run) : std::nullopt;
        episode.is_slight = row.at("gradual") != 0;
        episode.probability = row.at("probability");
    }
    save_signal(database_, stored, Standing::judged, stamp + static_cast<Stamp>(signal.events.size()));
}

void OldRows::take_decision(const json& row, Stamp deleted) {
    const std::string signal = row.at("signal");
    const bool is_link = row.at("verdict") == "linked";
    const std::string reason = row.at("reason");
    for (const Fact& fact : {Fact{signal, Topic::verdict, is_link ? "" : row.at("verdict").get<std::string>(), reason},
                             Fact{signal, Topic::issue, row.at("issue"), is_link ? reason : ""},
                             Fact{signal, Topic::culprit, row.at("culprit"), is_link ? reason : ""}}) {
        if (!fact.value.empty()) {
            const auto stamp = stamp_of(row.at("time"));
            deleted == 0 ? state_fact(database_, fact, stamp) : state_fact(database_, {signal, fact.topic}, stamp + 1);
        }
    }
    if (deleted == 0 && !row.at("kind").get<std::string>().empty()) {
        first_release_.traces.push_back({signal, row.at("kind"), row.at("onset"), row.at("benchmark")});
    }
}

void OldRows::take_fact(const json& row) {
    constexpr std::string_view judged = "judged ";
    const std::string name = row.at("name");
    const auto run = run_named(row.at("value"));
    if (name == "last_unstored") {
        first_release_.last_run = run.added;
    } else if (name.starts_with(judged) && run.added != 0) {
        save_progress(database_, name.substr(judged.size()), "", {.newest = run}, run.added);
    }
}

void OldRows::take(std::string_view table, const json& row, Stamp deleted) {
    if (table == "marks" && runs_.contains(row.at("run"))) {
        mark_run(database_, run_named(row.at("run")).identity,
                 deleted == 0 ? optional_from<std::string>(row.at("bad")) : std::nullopt, std::max(long_ago, deleted));
    } else if (table == "decisions") {
        take_decision(row, deleted);
    } else if (deleted != 0) {
        return;
    } else if (table == "renames") {
        rename_benchmark(database_, row.at("old"), row.at("new"), stamp_of(row.at("time")));
    } else if (table == "notes") {
        note(database_, row.at("signal"), row.at("name"), row.at("value"), stamp_of(row.at("time")));
    } else if (table == "mutes") {
        // The later date used to win.
        mute(database_, {row.at("pattern"), row.at("until"), row.at("reason")},
             long_ago + stamp_of(row.at("until")) / 1'000'000);
    } else if (table == "facts") {
        take_fact(row);
    }
}

} // namespace regress::store
