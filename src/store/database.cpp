#include "store/database.h"

#include "model/condense.h"
#include "model/runs.h"
#include "store/json_columns.h"
#include "support/text.h"
#include "support/time.h"

#include <fmt/core.h>

namespace regress::store {
namespace {

std::string identity_of(const Run& run) {
    const auto& info = run.info;
    if (!info.id.empty()) {
        return info.id + "/" + info.commit;
    }
    if (info.time) {
        return fmt::format("{}@{}", info.commit, *info.time);
    }
    std::string content;
    for (const auto& measurement : run.measurements) {
        content += fmt::format("{}={};", identity(without_scope(*measurement.key)), measurement.value);
    }
    return info.commit + "#" + text::digest(content);
}

/// Removes from `fresh` what `known` has already.
void drop_known(Run& fresh, const std::vector<Measurement>& known) {
    std::unordered_map<Key, const Measurement*> by_key;
    for (const auto& measurement : known) {
        by_key[measurement.key] = &measurement;
    }
    for (auto& measurement : fresh.measurements) {
        const auto* old = by_key[measurement.key];
        if (old == nullptr || (old->status != Status::ok && measurement.status == Status::ok)) {
            continue;
        }
        const auto centres = trial_centres(*old);
        const auto is_known = [&](double centre) { return std::ranges::find(centres, centre) != centres.end(); };
        const bool bare = measurement.trials.empty();
        std::erase_if(measurement.trials, [&](const Trial& trial) { return is_known(trial.centre); });
        if (measurement.status != Status::ok || (bare ? is_known(measurement.value) : measurement.trials.empty())) {
            measurement.key = nullptr;
        }
    }
    std::erase_if(fresh.measurements, [](const Measurement& measurement) { return measurement.key == nullptr; });
}

} // namespace

void Database::read_series() {
    // Ids count up from 1, and no row is ever deleted.
    keys_.resize(std::max<std::size_t>(1, keys_.size()));
    auto rows = db_.query("SELECT benchmark, metric, dimensions, unit, higher_is_better, better_guessed FROM series "
                          "WHERE id >= ? ORDER BY id",
                          {static_cast<std::int64_t>(keys_.size())});
    while (rows.next()) {
        keys_.push_back(intern({rows.text(0), rows.text(1), parse<Labels>(rows.bytes(2)), rows.text(3),
                                rows.integer(4) == 0 ? Better::lower : Better::higher, rows.integer(5) != 0}));
        ids_.emplace(keys_.back(), static_cast<SeriesId>(keys_.size() - 1));
    }
}

SeriesId Database::id_of(Key key) {
    const auto [place, fresh] = ids_.try_emplace(key, static_cast<SeriesId>(keys_.size()));
    if (fresh) {
        db_.execute("INSERT INTO series VALUES (?, ?, ?, ?, ?, ?, ?)",
                    {std::int64_t{place->second}, key->benchmark, key->metric, dump(key->dimensions), key->unit,
                     static_cast<std::int64_t>(key->better == Better::higher),
                     static_cast<std::int64_t>(key->better_guessed)});
        keys_.push_back(key);
    }
    return place->second;
}

Key Database::key_of(SeriesId id) const {
    return id > 0 && id < keys_.size()
               ? keys_[id]
               : throw input_error(db_.file().string() + ": is damaged: a run names a series that is not there");
}

std::vector<Measurement> Database::measurements_of(std::int64_t number) const {
    auto rows = db_.query("SELECT details FROM results WHERE run = ?", {number});
    return decode_details(rows.next() ? rows.bytes(0) : "", [&](SeriesId id) { return key_of(id); });
}

Database::Added Database::add_as(const std::string& identity, Run run) {
    auto number = db_.integer("SELECT number FROM runs WHERE identity = ?", {identity});
    continue_series(run, number);
    if (number == 0) {
        const auto& info = run.info;
        // `added` rises from run to run, and puts the runs of several databases in one order.
        db_.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0, 0, "
                    "max(?, ifnull((SELECT added + 1e-5 FROM runs ORDER BY number DESC LIMIT 1), 0)))",
                    {identity, info.id, info.commit, info.branch, info.version, info.time ? Value(*info.time) : nullptr,
                     info.source, info.format, dump(stored_sources(info)), dump(info.environment), now()});
        number = db_.integer("SELECT last_insert_rowid()");
    } else {
        Run known{{}, measurements_of(number)};
        drop_known(run, known.measurements);
        if (run.measurements.empty()) {
            return {number, false};
        }
        run = merge({std::move(known), std::move(run)});
    }
    const auto ids = [&](Key key) { return id_of(key); };
    db_.execute("REPLACE INTO results VALUES (?, ?, ?)",
                {number, Blob{encode_points(run.measurements, ids)}, Blob{encode_details(run.measurements, ids)}});
    db_.execute("UPDATE runs SET revision = revision + 1, measurements = ? WHERE number = ?",
                {static_cast<std::int64_t>(run.measurements.size()), number});
    return {number, true};
}

std::vector<Database::Added> Database::add(std::vector<Run> runs) {
    std::vector<Added> added;
    write([&] {
        read_series();
        for (auto& run : runs) {
            // A folder's own name, such as `results`, may be the same every night; a run number or `--run` is not.
            const auto folder = (fs::current_path() / run.info.source / "").lexically_normal().parent_path();
            if (!run_number(run.info.id) && run.info.id == folder.filename()) {
                run.info.id.clear();
            }
            const auto identity = identity_of(run);
            added.push_back(add_as(identity, std::move(run)));
        }
    });
    return added;
}

std::vector<StoredRun> Database::runs() const {
    std::vector<StoredRun> runs;
    const auto query =
        fmt::format("SELECT number, source, format, id, commit_id, branch, version, time, repositories, environment, "
                    "bad IS NOT NULL, bad, {} ORDER BY number",
                    has_signals() ? "measurements, revision FROM runs"
                                  : "length(points) / 23, 0 FROM runs JOIN results ON run = number");
    auto rows = db_.query(query.c_str());
    while (rows.next()) {
        runs.push_back({rows.integer(0),
                        {rows.text(1), rows.text(2), rows.text(3), rows.text(4), rows.text(5), rows.text(6),
                         rows.real(7), sources_from(parse<StoredSources>(rows.bytes(8))), parse<Labels>(rows.bytes(9))},
                        static_cast<std::size_t>(rows.integer(12)),
                        rows.integer(10) != 0 ? std::optional(rows.text(11)) : std::nullopt,
                        rows.integer(13)});
        runs.back().info.branch = branch_or_none(runs.back().info.branch);
    }
    put_in_order(runs);
    return runs;
}

Run Database::load(const StoredRun& run) {
    Run whole{run.info};
    read([&] {
        read_series();
        whole.measurements = measurements_of(run.number);
    });
    // A rename may have joined two series that this run both has.
    return merge({std::move(whole), {}});
}

History Database::history(std::span<const StoredRun> runs, const Shard& shard) {
    History history;
    read([&] {
        read_series();
        std::vector<Series> all(keys_.size());
        std::vector<SeriesId> places(keys_.size()); // 0 for a series of another shard
        for (std::size_t id = 1; id < keys_.size(); ++id) {
            places[id] = shard.holds(*keys_[id]) ? ids_.at(keys_[id]) : 0;
        }
        for (const auto& run : runs) {
            auto rows = db_.query("SELECT points FROM results WHERE run = ?", {run.number});
            for (auto point : decode_points(rows.next() ? rows.bytes(0) : "")) {
                const auto* key = key_of(point.run);
                const auto place = places[std::exchange(point.run, static_cast<std::uint32_t>(history.runs.size()))];
                auto& series = all[place];
                if (place == 0 || (!series.points.empty() && series.points.back().run == point.run)) {
                    continue;
                }
                if (std::exchange(series.key, key) == nullptr) {
                    series.points.reserve(std::min<std::size_t>(runs.size() - point.run, 512));
                }
                series.points.push_back(point);
            }
            history.runs.push_back(run.info);
        }
        std::erase_if(all, [](const Series& series) { return series.key == nullptr; });
        history.series = std::move(all);
    });
    std::ranges::sort(history.series, key_less, &Series::key);
    return history;
}

std::vector<Result> Database::results(RunNumber number) {
    read_series();
    auto rows = db_.query("SELECT points FROM results WHERE run = ?", {number});
    const auto points = decode_points(rows.next() ? rows.bytes(0) : "");
    std::vector<Result> results(points.size());
    std::ranges::transform(points, results.begin(), [&](const Point& point) {
        return Result{key_of(point.run), point};
    });
    return results;
}

std::span<const Key> Database::keys() {
    read_series();
    return std::span(keys_).subspan(1);
}

void Database::remove(std::span<const StoredRun> runs) {
    write([&] {
        for (const auto& run : runs) {
            db_.execute("DELETE FROM runs WHERE number = ?", {run.number});
        }
    });
}

void Database::mark(const StoredRun& run, const std::optional<std::string>& bad) {
    db_.execute("UPDATE runs SET bad = ? WHERE number = ?", {bad ? Value(*bad) : nullptr, run.number});
}

std::size_t Database::rename(const std::string& from, const std::string& to) {
    return rename_at(now(), from, to);
}

std::size_t Database::rename_at(double time, const std::string& from, const std::string& to) {
    keys_.clear();
    ids_.clear();
    std::int64_t renamed = 0;
    write([&] {
        db_.execute("UPDATE decisions SET benchmark = ? WHERE benchmark = ?", {to, from});
        db_.execute("DELETE FROM checkpoints");
        renamed = db_.execute("UPDATE series SET benchmark = ? WHERE benchmark = ?", {to, from});
        if (renamed > 0) {
            db_.execute("REPLACE INTO renames VALUES (?, ?, ?)", {time, from, to});
        }
    });
    return static_cast<std::size_t>(renamed);
}

} // namespace regress::store
