#include "store/items.h"

#include "store/json_columns.h"
#include "store/portable.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::store {

struct Items::Table {
    std::string name;
    std::vector<std::string> columns; ///< the first `keys` of them tell the rows apart
    std::size_t keys = 1;
    std::string rank;           ///< of two rows that contest a key, the one in which this is higher wins
    std::set<std::string> runs; ///< the columns that hold a run's number, which travels as its identity
};

namespace {

using nlohmann::json;
using Table = Items::Table;

constexpr const char* head_file = "item.json";

// Items are taken in this order, since later kinds refer to earlier ones.
constexpr std::array<std::string_view, 9> kinds{"renames", "runs",  "marks", "signals", "decisions",
                                                "notes",   "mutes", "facts", "progress"};

const Table& table_of(std::string_view name) {
    static const std::array<Table, 8> tables{{
        {"renames", {"time", "old", "new"}, 1, "time"},
        {"runs",
         {"identity", "id", "commit_id", "branch", "version", "time", "source", "format", "repositories", "environment",
          "revision", "added"}},
        {"signals",
         {"id", "rowid", "branch", "kind", "cause", "gradual", "suite_wide", "start_run", "onset_run", "end_run",
          "seen_run", "probability", "start_info", "end_info", "former_ids", "due"},
         1,
         "",
         {"start_run", "onset_run", "end_run", "seen_run"}},
        {"events", {"signal", "place", "stage", "run", "time", "commit_id"}, 2, "", {"run"}},
        {"decisions",
         {"signal", "verdict", "reason", "issue", "culprit", "time", "kind", "onset", "benchmark"},
         1,
         "time"},
        {"notes", {"signal", "name", "value", "time"}, 2, "time"},
        {"mutes", {"pattern", "until", "reason"}, 1, "until"},
        {"facts", {"name", "value"}, 1, "value", {"value"}},
    }};
    return *std::ranges::find(tables, name, &Table::name);
}

std::string_view kind_of(std::string_view path) {
    return path.substr(0, path.find('/'));
}

/// The middle folder keeps git's trees small.
std::string path_of(std::string_view kind, const json& key) {
    const auto digest = text::digest(text::digest(dump(key)));
    return fmt::format("{}/{}/{}", kind, digest.substr(14), digest);
}

std::string path_of(const Table& table, const json& row) {
    auto key = json::array();
    for (const auto& column : std::span(table.columns).first(table.keys)) {
        key.push_back(row.at(column));
    }
    return path_of(table.name, key);
}

Value value_of(const json& cell) {
    if (cell.is_number()) {
        return cell.is_number_float() ? Value(cell.get<double>()) : Value(cell.get<std::int64_t>());
    }
    return cell.is_null() ? Value(nullptr) : Value(std::string_view(cell.get_ref<const std::string&>()));
}

std::int64_t furthest_stage(const std::vector<json>& events) {
    std::int64_t stage = -1;
    for (const auto& event : events) {
        stage = std::max(stage, event.at("stage").get<std::int64_t>());
    }
    return stage;
}

} // namespace

Items::Items(Database& database) : database_(database), db_(database.db_) {}

void Items::read_runs() {
    identities_.clear();
    runs_.clear();
    database_.read_series();
    for (auto rows = db_.query("SELECT number, identity, revision FROM runs"); rows.next();) {
        runs_[identities_[rows.integer(0)] = rows.text(1)] = {rows.integer(0), rows.integer(2)};
    }
}

/// As `Timeline` does, it takes a neighbour for a run that is gone. Null stands for one before all that are left.
json Items::identity_near(RunNumber number, bool before) const {
    const auto next = identities_.upper_bound(number);
    if (next == identities_.begin()) {
        return nullptr;
    }
    return (before || next == identities_.end() || identities_.contains(number) ? std::prev(next) : next)->second;
}

RunNumber Items::number_of(const json& identity) const {
    const auto found = identity.is_null() ? runs_.end() : runs_.find(identity);
    return found == runs_.end() ? 0 : found->second.number;
}

std::vector<json> Items::rows_of(const Table& table, const std::string& column, const Value& value) const {
    const auto query = fmt::format("SELECT {} FROM {} WHERE {} IS ?", fmt::join(table.columns, ", "), table.name,
                                   column.empty() ? "NULL" : column);
    std::vector<json> all;
    for (auto rows = db_.query(query.c_str(), {value}); rows.next();) {
        auto& row = all.emplace_back();
        for (int place = 0; const auto& name : table.columns) {
            const auto cell = rows.value(place);
            if (table.runs.contains(name)) {
                row[name] = identity_near(rows.integer(place), name == "start_run" || name == "value");
            } else if (std::holds_alternative<std::int64_t>(cell)) {
                row[name] = rows.integer(place);
            } else if (std::holds_alternative<double>(cell)) {
                row[name] = std::get<double>(cell);
            } else {
                row[name] = std::holds_alternative<std::nullptr_t>(cell) ? json() : json(rows.text(place));
            }
            ++place;
        }
    }
    return all;
}

void Items::put_row(const Table& table, const json& row) {
    std::vector<Value> values;
    for (const auto& name : table.columns) {
        values.push_back(table.runs.contains(name) ? Value(number_of(row.at(name))) : value_of(row.at(name)));
    }
    const bool has_members = table.name == "signals";
    db_.execute(fmt::format("REPLACE INTO {} ({}{}) VALUES ({}{})", table.name, fmt::join(table.columns, ", "),
                            has_members ? ", members" : "", fmt::join(std::vector(values.size(), '?'), ", "),
                            has_members ? ", x''" : "")
                    .c_str(),
                values);
}

Labels Items::versions() {
    read_runs();
    small_.clear();
    Labels versions;
    for (const auto& [identity, run] : runs_) {
        const auto path = path_of("runs", json::array({identity}));
        run_paths_[path] = identity;
        versions[path] = fmt::format("{} {}", run.number, run.revision);
    }
    for (const auto* name : {"renames", "signals", "decisions", "notes", "mutes", "facts"}) {
        const auto& table = table_of(name);
        for (const auto& row : rows_of(table)) {
            // A fact about no run says nothing, and every new database has one.
            if (table.name != "facts" || !row.at("value").is_null()) {
                small_[path_of(table, row)] =
                    table.name == "signals" ? signal_files(row) : git::Files{{head_file, dump(row)}};
            }
        }
    }
    for (auto rows = db_.query("SELECT identity, bad FROM runs WHERE bad IS NOT NULL"); rows.next();) {
        small_[path_of("marks", rows.text(0))] = {{head_file, dump({{"run", rows.text(0)}, {"bad", rows.text(1)}})}};
    }
    for (auto rows = db_.query("SELECT scope FROM checkpoints"); rows.next();) {
        small_[path_of("progress", rows.text(0))] = {{head_file, dump(progress_of(rows.text(0)))}};
    }
    for (const auto& [path, files] : small_) {
        for (const auto& file : files) {
            versions[path] = text::digest(versions[path] + file.second);
        }
    }
    return versions;
}

git::Files Items::files_of(const std::string& path, std::size_t most_iterations) {
    return kind_of(path) == "runs" ? run_files(run_paths_.at(path), most_iterations) : small_.at(path);
}

git::Files Items::run_files(const std::string& identity, std::size_t most_iterations) {
    auto head = rows_of(table_of("runs"), "identity", identity).at(0);
    auto latest = db_.query("SELECT ifnull(max(time), 0) FROM renames");
    head["renamed"] = latest.next() ? latest.real(0).value_or(0) : 0;
    git::Files files{{head_file, dump(head)}};
    add_results(files, database_.measurements_of(runs_.at(identity).number), most_iterations);
    return files;
}

void Items::take_run(const Arrival& arrival, const json& head) {
    // A run is not written again for a rename, so it has the names of its own day.
    std::vector<std::array<std::string, 2>> renames;
    for (auto rows =
             db_.query("SELECT old, new FROM renames WHERE time > ? ORDER BY time", {head.at("renamed").get<double>()});
         rows.next();) {
        renames.push_back({rows.text(0), rows.text(1)});
    }
    const auto rename = [&](std::string name) {
        for (const auto& [from, to] : renames) {
            name = name == from ? to : name;
        }
        return name;
    };
    const auto text = [&](const char* column) { return head.at(column).get<std::string>(); };
    const auto added = database_.add_as(
        text("identity"),
        {{text("source"), text("format"), text("id"), text("commit_id"), text("branch"), text("version"),
          head.at("time").is_null() ? std::nullopt : std::optional(head.at("time").get<double>()),
          sources_from(parse<StoredSources>(text("repositories"))), parse<Labels>(text("environment"))},
         read_results(arrival.file, rename)});
    db_.execute("UPDATE runs SET added = ?, revision = max(revision, ?) WHERE number = ?",
                {head.at("added").get<double>(), head.at("revision").get<std::int64_t>(), added.number});
}

git::Files Items::signal_files(json row) {
    const auto id = row.at("id").get<std::string>();
    row["events"] = rows_of(table_of("events"), "signal", id);
    git::Files files{{head_file, dump(row)}};
    auto members = db_.query("SELECT members, courses FROM signals WHERE id = ?", {id});
    add_members(files, decode_members(members.next() ? members.bytes(0) : "",
                                      [&](SeriesId series) { return database_.key_of(series); }));
    add_courses(files, members.bytes(1));
    return files;
}

void Items::take_signal(const Arrival& arrival, const json& row) {
    const auto id = row.at("id").get<std::string>();
    const auto events = row.at("events").get<std::vector<json>>();
    if (arrival.is_contested && furthest_stage(events) <= furthest_stage(rows_of(table_of("events"), "signal", id))) {
        return;
    }
    auto own = row;
    const auto place = db_.integer("SELECT rowid FROM signals WHERE id = ?", {id});
    own.emplace("due", 0); // an older release wrote none
    own["rowid"] = place == 0 ? json() : json(place);
    db_.execute("DELETE FROM signals WHERE id = ?", {id});
    put_row(table_of("signals"), own);
    db_.execute("UPDATE signals SET members = ?, courses = ? WHERE id = ?",
                {Blob{encode_members(read_members(arrival.file), [&](Key key) { return database_.id_of(key); })},
                 Blob{read_courses(arrival.file)}, id});
    for (const auto& event : events) {
        put_row(table_of("events"), event);
    }
}

/// Which runs the signals have heard of. The detector's state does not travel, as it is quicker to work out again.
json Items::progress_of(const std::string& scope) const {
    const auto checkpoint = database_.checkpoint(scope).value_or(Checkpoint{});
    auto applied = json::array();
    for (const auto& run : checkpoint.applied) {
        if (identities_.contains(run.number)) {
            applied.push_back({identities_.at(run.number), run.revision});
        } else if (!applied.empty()) {
            break;
        }
    }
    return {{"scope", scope}, {"method", checkpoint.method}, {"applied", applied}};
}

void Items::take_progress(const json& progress) {
    const auto scope = progress.at("scope").get<std::string>();
    Checkpoint next{progress.at("method")};
    for (const auto& run : progress.at("applied")) {
        next.applied.push_back({number_of(run.at(0)), run.at(1)});
    }
    const auto last = database_.checkpoint(scope);
    if (last && last->method == next.method && last->saved <= std::min(last->applied.size(), next.applied.size()) &&
        std::ranges::equal(std::span(last->applied).first(last->saved), std::span(next.applied).first(last->saved))) {
        next.saved = last->saved;
    } else {
        db_.execute("DELETE FROM states WHERE scope = ?", {scope});
    }
    database_.save_checkpoint(scope, next);
}

void Items::take_row(const Table& table, const Arrival& arrival, const json& row) {
    const auto own = arrival.is_contested && small_.contains(arrival.path)
                         ? json::parse(small_.at(arrival.path).at(head_file))
                         : json();
    const auto rank = [&](const json& one) {
        return table.runs.contains(table.rank) ? json(number_of(one.at(table.rank))) : one.at(table.rank);
    };
    const bool wins = own.is_null() || rank(row) > rank(own);
    if (table.name == "decisions" && !own.is_null()) {
        // One job links the culprit while another records what people said, so the later adds to the earlier.
        const auto& later = wins ? row : own;
        put_row(table, wins ? own : row);
        database_.decide({later.at("signal"), later.at("verdict"), later.at("reason"), later.at("issue"),
                          later.at("culprit"), later.at("time")});
    } else if (wins) {
        if (table.name == "renames" && !small_.contains(arrival.path)) {
            database_.rename_at(row.at("time"), row.at("old"), row.at("new"));
            database_.read_series();
        }
        put_row(table, row);
    }
}

void Items::take(std::span<const Arrival> arrivals) {
    for (const auto kind : kinds) {
        // They are taken in the order in which they were first stored.
        std::multimap<double, std::pair<const Arrival*, json>> heads;
        const Arrival* current = nullptr;
        try {
            for (const auto& arrival : arrivals) {
                current = &arrival;
                if (kind_of(arrival.path) == kind) {
                    auto head = json::parse(arrival.file(head_file));
                    const double order =
                        head.value(kind == "runs" ? "added" : (kind == "signals" ? "rowid" : "time"), 0.0);
                    heads.emplace(order, std::pair(&arrival, std::move(head)));
                }
            }
            for (const auto& entry : heads) {
                const auto& [arrival, head] = entry.second;
                current = arrival;
                if (kind == "runs") {
                    take_run(*arrival, head);
                } else if (kind == "signals") {
                    take_signal(*arrival, head);
                } else if (kind == "marks") {
                    db_.execute("UPDATE runs SET bad = ? WHERE number = ?",
                                {value_of(head.at("bad")), number_of(head.at("run"))});
                } else if (kind != "progress") {
                    take_row(table_of(kind), *arrival, head);
                } else if (!arrival->is_contested) {
                    take_progress(head);
                }
            }
        } catch (const json::exception&) {
            throw input_error(fmt::format("its item {} is damaged", current->path), "Nothing was changed.");
        }
        if (kind == "runs") {
            read_runs();
        }
    }
}

void Items::drop(const std::string& path) {
    const auto kind = kind_of(path);
    if (kind == "runs") {
        db_.execute("DELETE FROM runs WHERE identity = ?", {run_paths_.at(path)});
        return;
    }
    const auto head = json::parse(small_.at(path).at(head_file));
    if (kind == "marks") {
        db_.execute("UPDATE runs SET bad = NULL WHERE identity = ?", {value_of(head.at("run"))});
    } else if (kind != "progress") {
        const auto& table = table_of(kind);
        const auto keys = std::span(table.columns).first(table.keys);
        std::vector<Value> values;
        std::ranges::transform(keys, std::back_inserter(values),
                               [&](const std::string& column) { return value_of(head.at(column)); });
        db_.execute(fmt::format("DELETE FROM {} WHERE {} = ?", table.name, fmt::join(keys, " = ? AND ")).c_str(),
                    values);
    }
}

Items::Agreements Items::agreements() const {
    Agreements all;
    for (auto rows = db_.query("SELECT item, version, object FROM synced"); rows.next();) {
        all[rows.text(0)] = {rows.text(1), rows.text(2)};
    }
    return all;
}

void Items::set_agreements(const Agreements& agreements) {
    db_.execute("DELETE FROM synced");
    for (const auto& [path, agreement] : agreements) {
        db_.execute("INSERT INTO synced VALUES (?, ?, ?)", {path, agreement.version, agreement.object});
    }
}

} // namespace regress::store
