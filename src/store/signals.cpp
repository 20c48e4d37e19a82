#include "store/signals.h"

#include "store/json.h"
#include "store/log.h"
#include "store/names.h"
#include "store/sql.h"

namespace regress::store {
namespace {

json json_of(const RunRef& run) {
    return {run.identity, run.time, run.added};
}

RunRef ref_from(const json& value) {
    return {value.at(0), value.at(1), value.at(2)};
}

/// JSON has no infinity, and writes null for it.
double figure_from(const json& value) {
    return optional_from<double>(value).value_or(0);
}

using StoredEpisode = BasicEpisode<RefIndex>;

RefIndex index_from(const json& value) {
    return RefIndex(value.get<std::uint32_t>());
}

json json_of(const Grounds& grounds) {
    return {grounds.results,
            grounds.results_back,
            grounds.visits,
            grounds.longest_visit,
            grounds.ends ? json{grounds.ends->before, grounds.ends->results} : json(),
            store::json_of(grounds.clock),
            grounds.follows_host,
            grounds.has_new_version,
            grounds.suite_size,
            grounds.is_pool};
}

Grounds grounds_from(const json& value) {
    const auto& ends = value.at(4);
    return {.results = value.at(0),
            .results_back = value.at(1),
            .visits = value.at(2),
            .longest_visit = value.at(3),
            .ends = ends.is_null() ? std::nullopt : std::optional(ShortLevel{figure_from(ends.at(0)), ends.at(1)}),
            .clock = optional_from<std::array<double, 2>>(value.at(5)),
            .follows_host = value.at(6),
            .has_new_version = value.at(7),
            .suite_size = value.at(8),
            .is_pool = value.at(9)};
}

/// A list and no object, since a signal may have a hundred thousand.
json json_of(const StoredEpisode& one) {
    const auto& move = one.move;
    return {store::json_of(one.key),
            one.kind,
            one.status,
            one.start_run.value(),
            one.onset_run.value(),
            one.end_run.value(),
            one.base_run.value(),
            one.back_run ? json(one.back_run->value()) : json(),
            move.before,
            move.after,
            store::json_of(move.change),
            store::json_of(move.interval),
            move.worse,
            store::json_of(one.now),
            one.noise,
            one.error,
            one.probability,
            one.is_slight,
            json_of(one.grounds)};
}

StoredEpisode episode_from(const json& value) {
    auto field = [&value, place = std::size_t{0}]() mutable -> const json& { return value.at(place++); };
    const auto interval_from = [](const json& ends) {
        return ends.is_null() || ends.at(0).is_null() || ends.at(1).is_null()
                   ? std::nullopt
                   : optional_from<std::array<double, 2>>(ends);
    };
    StoredEpisode one{key_from(field()), enum_from(field(), Kind::unstable)};
    one.status = enum_from(field(), Status::skipped);
    for (auto* run : {&one.start_run, &one.onset_run, &one.end_run, &one.base_run}) {
        *run = index_from(field());
    }
    if (const auto& back = field(); !back.is_null()) {
        one.back_run = index_from(back);
    }
    one.move = {figure_from(field()), figure_from(field()), optional_from<double>(field()), interval_from(field()),
                field()};
    one.now = optional_from<double>(field());
    for (auto* figure : {&one.noise, &one.error, &one.probability}) {
        *figure = figure_from(field());
    }
    one.is_slight = field();
    if (value.back().is_array()) {
        one.grounds = grounds_from(field());
    }
    return one;
}

json json_of(const BasicEvent<RefIndex>& event) {
    return {event.stage, event.run.value(), store::json_of(event.time), event.commit};
}

template <typename Item>
json list_of(const std::vector<Item>& items) {
    auto list = json::array();
    for (const auto& item : items) {
        list.push_back(json_of(item));
    }
    return list;
}

void read_body(StoredSignal& stored, const json& body, Names& names) {
    auto& signal = stored.signal;
    signal.kind = enum_from(body.at("kind"), Kind::unstable);
    signal.recorded_cause = enum_from(body.at("cause"), Cause::unknown);
    signal.suite_wide = body.at("suite_wide");
    signal.is_due = body.at("due");
    signal.start_run = index_from(body.at("start_run"));
    signal.onset_run = index_from(body.at("onset_run"));
    signal.end_run = index_from(body.at("end_run"));
    signal.seen_run = index_from(body.at("seen_run"));
    signal.start = run_from(body.at("start"));
    signal.end = run_from(body.at("end"));
    body.at("former_ids").get_to(signal.former_ids);
    const auto known = body.at("renames").get<Names::Renames>();
    stored.has_undone_names = !std::ranges::includes(names.renames(), known);
    const auto rename = names.renamer(known);
    for (const auto& value : body.at("episodes")) {
        auto& episode = signal.episodes.emplace_back(episode_from(value));
        episode.key = rename ? rename(episode.key) : episode.key;
    }
    for (const auto& event : body.at("events")) {
        signal.events.push_back({enum_from(event.at(0), Stage::recovered), index_from(event.at(1)), RunNumber::none,
                                 optional_from<double>(event.at(2)), event.at(3)});
    }
    if (signal.events.empty() || signal.episodes.empty()) {
        throw damaged_record();
    }
    signal.certain = signal.stage() >= Stage::confirmed;
    std::ranges::transform(body.at("runs").get<std::vector<json>>(), std::back_inserter(stored.runs), ref_from);
    body.at("neighbours").get_to(stored.neighbours);
    stored.created = body.at("created");
}

/// A retried night must not outweigh what another clone has found since.
void append_if_new(Database& database, Record record) {
    if (record_of(database, record.kind, record.subject).value_or(Record{}).body != record.body) {
        append(database, std::move(record));
    }
}

bool is_confirmed(Database& database, const std::string& id) {
    return integer(database, "SELECT count(*) FROM records WHERE kind = ? AND substr(subject, -length(?2)) = ?2",
                   kind::signal, subject_of("", id)) > 0;
}

} // namespace

double time_of(const StoredRun& run) {
    return run.info.time.value_or(static_cast<double>(run.added) / 1e6);
}

RunRef ref_to(const StoredRun& run) {
    return {run.info.identity, time_of(run), run.added};
}

std::vector<StoredSignal> signals(Database& database, Standing standing) {
    std::vector<StoredSignal> all;
    auto records = records_of(database, standing == Standing::judged ? kind::signal : kind::decided_signal);
    if (standing == Standing::judged) {
        std::ranges::move(records_of(database, kind::suspicion), std::back_inserter(records));
    }
    for (const auto& record : records) {
        auto [branch, id] = parts_of(record.subject);
        auto& stored = all.emplace_back(
            StoredSignal{.signal = {.id = std::move(id)}, .branch = std::move(branch), .stamp = record.stamp});
        if (!record.body.empty()) {
            read_body(stored, json::parse(record.body), database.names());
        }
    }
    std::ranges::sort(all, {},
                      [](const StoredSignal& one) { return std::tie(one.created, one.signal.id, one.branch); });
    return all;
}

void save_signal(Database& database, const StoredSignal& stored, Standing standing, Stamp stamp) {
    const auto& signal = stored.signal;
    const auto* judged = signal.was_confirmed() ? kind::signal : kind::suspicion;
    append_if_new(database,
                  {standing == Standing::judged ? judged : kind::decided_signal, subject_of(stored.branch, signal.id),
                   dump({{"kind", signal.kind},
                         {"cause", signal.recorded_cause},
                         {"suite_wide", signal.suite_wide},
                         {"due", signal.is_due},
                         {"start_run", signal.start_run.value()},
                         {"onset_run", signal.onset_run.value()},
                         {"end_run", signal.end_run.value()},
                         {"seen_run", signal.seen_run.value()},
                         {"start", store::json_of(signal.start)},
                         {"end", store::json_of(signal.end)},
                         {"former_ids", signal.former_ids},
                         {"renames", database.names().renames()},
                         {"episodes", list_of(signal.episodes)},
                         {"events", list_of(signal.events)},
                         {"runs", list_of(stored.runs)},
                         {"neighbours", stored.neighbours},
                         {"created", stored.created}}),
                   stamp});
}

void drop_suspicion(Database& database, const std::string& id, const std::string& branch) {
    append(database, {kind::suspicion, subject_of(branch, id)});
}

void merge_signal(Database& database, const BasicSignal<RefIndex>& former, const std::string& id) {
    append(database, {kind::merge, former.id, dump({{"into", id}, {"confirmed", former.was_confirmed()}})});
}

Labels merged_ids(Database& database) {
    Labels ends;
    const auto end_of = [&](const std::string& id) { return ends.contains(id) ? ends.at(id) : id; };
    for (const auto& record : records_of(database, kind::merge)) {
        const auto body = json::parse(record.body);
        if (!body.at("confirmed").get<bool>() && is_confirmed(database, record.subject)) {
            continue;
        }
        // Two clones may each have merged into the other's id; the first to do so holds.
        const auto former = end_of(record.subject);
        if (const auto id = end_of(body.at("into")); id != former) {
            for (auto& entry : ends) {
                entry.second = entry.second == former ? id : entry.second;
            }
            ends[former] = id;
        }
    }
    return ends;
}

std::vector<std::string> ids_merged_into(Database& database, const std::string& id) {
    std::vector<std::string> ids;
    for (const auto& [former, end] : merged_ids(database)) {
        if (end == id) {
            ids.push_back(former);
        }
    }
    return ids;
}

std::string fingerprint_of(Key key, bool is_worse, Kind kind) {
    constexpr std::size_t hex_digits = 10; // ample among the series of one fleet
    return digest_of(dump({identity(*key), is_worse, kind})).substr(0, hex_digits);
}

void announce(Database& database, const Announcement& announcement, Stamp stamp) {
    append(database, {kind::announcement, subject_of(announcement.run.identity, announcement.signal),
                      dump({{"branch", announcement.branch},
                            {"run", json_of(announcement.run)},
                            {"time", store::json_of(announcement.time)},
                            {"commit", announcement.commit},
                            {"start", json_of(announcement.start)},
                            {"end", json_of(announcement.end)},
                            {"episodes", announcement.episodes}}),
                      stamp});
}

std::vector<Announcement> announcements(Database& database) {
    std::vector<Announcement> all;
    for (const auto& record : records_of(database, kind::announcement)) {
        const auto body = json::parse(record.body);
        all.push_back({parts_of(record.subject)[1], body.at("branch"), ref_from(body.at("run")),
                       optional_from<double>(body.at("time")), body.at("commit"), ref_from(body.at("start")),
                       ref_from(body.at("end")), body.at("episodes")});
    }
    return all;
}

void save_progress(Database& database, const std::string& branch, const std::string& scope, const Progress& progress,
                   Stamp stamp) {
    append_if_new(database,
                  {kind::progress, subject_of(branch, scope),
                   dump({{"method", progress.method}, {"heard", progress.heard}, {"newest", json_of(progress.newest)}}),
                   stamp});
}

std::map<std::string, Progress> progress(Database& database, const std::string& branch) {
    std::map<std::string, Progress> all;
    for (const auto& record : records_of(database, kind::progress, branch)) {
        const auto body = json::parse(record.body);
        all[parts_of(record.subject)[1]] = {body.at("method"), body.at("heard"), ref_from(body.at("newest"))};
    }
    return all;
}

} // namespace regress::store
