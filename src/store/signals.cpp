#include "store/database.h"

#include "store/json_columns.h"

#include <fmt/core.h>

namespace regress::store {
namespace {

using nlohmann::json;

/// What a signal keeps of the runs at its ends, which may be pruned before it is.
std::string dump_run(const RunInfo& run) {
    return dump({{"id", run.id},
                 {"commit", run.commit},
                 {"version", run.version},
                 {"source", run.source},
                 {"time", run.time ? json(*run.time) : json()},
                 {"repositories", stored_sources(run)},
                 {"environment", run.environment}});
}

RunInfo parse_run(std::string_view text) {
    try {
        const auto value = json::parse(text);
        return {.source = value.at("source"),
                .id = value.at("id"),
                .commit = value.at("commit"),
                .version = value.at("version"),
                .time = value.at("time").is_null() ? std::nullopt : std::optional(value.at("time").get<double>()),
                .sources = sources_from(value.at("repositories").get<StoredSources>()),
                .environment = value.at("environment").get<Labels>()};
    } catch (const json::exception&) {
        throw damaged_row();
    }
}

template <typename Enum>
Enum enum_from(std::int64_t number, Enum last) {
    return number >= 0 && number <= static_cast<std::int64_t>(last) ? static_cast<Enum>(number) : throw damaged_row();
}

template <typename Small>
Value small(Small value) {
    return static_cast<std::int64_t>(value);
}

} // namespace

std::vector<Signal> Database::signals(const std::string& branch, const Timeline& timeline) {
    std::vector<Signal> all;
    if (!has_signals()) {
        return all;
    }
    read_series();
    const auto query =
        fmt::format("SELECT id, kind, cause, gradual, suite_wide, start_run, onset_run, end_run, seen_run, "
                    "probability, start_info, "
                    "end_info, former_ids, members, {} FROM signals WHERE branch IN (?, '') ORDER BY rowid",
                    is_current() ? "due, courses" : "0, x''");
    auto rows = db_.query(query.c_str(), {branch});
    while (rows.next()) {
        Signal signal{.kind = enum_from(rows.integer(1), Kind::budget),
                      .suite_wide = rows.integer(4) != 0,
                      .start_run = timeline.at_or_before(rows.integer(5)),
                      .onset_run = timeline.at_or_after(rows.integer(6)),
                      .end_run = timeline.at_or_after(rows.integer(7)),
                      .episodes = decode_members(rows.bytes(13), [&](SeriesId id) { return key_of(id); }),
                      .id = rows.text(0),
                      .former_ids = parse<std::vector<std::string>>(rows.bytes(12)),
                      .cause = enum_from(rows.integer(2), Cause::unknown),
                      .seen_run = timeline.at_or_after(rows.integer(8)),
                      .start = parse_run(rows.bytes(10)),
                      .end = parse_run(rows.bytes(11)),
                      .is_due = rows.integer(14) != 0};
        // Runs may have changed their order, as when a repository is first given.
        signal.end_run = std::max(signal.start_run, signal.end_run);
        signal.onset_run = std::clamp(signal.onset_run, signal.start_run, signal.end_run);
        auto events =
            db_.query("SELECT stage, run, time, commit_id FROM events WHERE signal = ? ORDER BY place", {signal.id});
        while (events.next()) {
            signal.events.push_back({enum_from(events.integer(0), Stage::recovered),
                                     timeline.at_or_after(events.integer(1)), events.integer(1), events.real(2),
                                     events.text(3)});
        }
        if (signal.events.empty() || signal.episodes.empty()) {
            throw damaged_row();
        }
        signal.certain = signal.stage() >= Stage::confirmed;
        for (auto& episode : signal.episodes) {
            episode.is_slight = rows.integer(3) != 0;
            episode.probability = rows.real(9).value_or(0);
        }
        decode_courses(rows.bytes(15), signal, timeline.runs().size());
        all.push_back(std::move(signal));
    }
    return all;
}

std::set<std::string> Database::other_signal_ids(const std::string& branch) const {
    std::set<std::string> ids;
    if (has_signals()) {
        for (auto rows = db_.query("SELECT id FROM signals WHERE branch NOT IN (?, '')", {branch}); rows.next();) {
            ids.insert(rows.text(0));
        }
    }
    return ids;
}

void Database::save_signals(const std::string& branch, std::span<const Signal> signals, const Timeline& timeline) {
    write([&] {
        read_series();
        // What was seen before any run named its branch is the past of the first branch to follow.
        db_.execute("UPDATE signals SET branch = ?1 WHERE branch = '' AND ?1 != ''", {branch});
        std::set<std::string> gone;
        for (auto rows = db_.query("SELECT id FROM signals WHERE branch = ?", {branch}); rows.next();) {
            gone.insert(rows.text(0));
        }
        for (const auto& signal : signals) {
            if (gone.erase(signal.id) > 0 && !signal.is_changed) {
                continue;
            }
            db_.execute(
                "REPLACE INTO signals (rowid, id, branch, kind, cause, gradual, suite_wide, start_run, onset_run, "
                "end_run, seen_run, probability, start_info, end_info, former_ids, members, due, courses) "
                "VALUES ((SELECT rowid FROM signals WHERE id = ?1), ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                "?)",
                {signal.id, branch, small(signal.kind), small(signal.cause), small(signal.episodes[0].is_slight),
                 small(signal.suite_wide), timeline.number(signal.start_run), timeline.number(signal.onset_run),
                 timeline.number(signal.end_run), timeline.number(signal.seen_run), signal.probability(),
                 dump_run(signal.start), dump_run(signal.end), dump(signal.former_ids),
                 Blob{encode_members(signal.episodes, [&](Key key) { return id_of(key); })}, small(signal.is_due),
                 Blob{encode_courses(signal)}});
            for (const auto& event : signal.events) {
                db_.execute("REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?)",
                            {signal.id, small(&event - signal.events.data()), small(event.stage), event.number,
                             event.time ? Value(*event.time) : nullptr, event.commit});
            }
        }
        for (const auto& id : gone) {
            db_.execute("DELETE FROM signals WHERE id = ?", {id});
        }
    });
}

RunNumber Database::last_unstored() const {
    return db_.integer(has_signals() ? "SELECT value FROM facts WHERE name = 'last_unstored'"
                                     : "SELECT max(number) FROM runs");
}

RunNumber Database::newest_judged(const std::string& branch) const {
    return has_signals() ? db_.integer("SELECT value FROM facts WHERE name = 'judged ' || ?", {branch}) : 0;
}

void Database::set_newest_judged(const std::string& branch, RunNumber number) {
    write([&] { db_.execute("REPLACE INTO facts VALUES ('judged ' || ?, ?)", {branch, number}); });
}

} // namespace regress::store
