#include "store/names.h"

#include "store/json.h"
#include "store/log.h"
#include "store/sql.h"
#include "support/text.h"

namespace regress::store {

void Names::read(Database& database) {
    // Ids count up from 1, and no row is ever changed.
    for (auto rows = query(database,
                           "SELECT benchmark, metric, dimensions, unit, higher_is_better, better_guessed, meaning "
                           "FROM series WHERE id >= ? ORDER BY id",
                           static_cast<SeriesId>(keys_.size()));
         rows.executeStep();) {
        keys_.push_back(intern({rows.getColumn(0).getString(), rows.getColumn(1).getString(),
                                labels_from(bytes_of(rows.getColumn(2))), rows.getColumn(3).getString(),
                                rows.getColumn(4).getInt() == 0 ? Better::lower : Better::higher,
                                rows.getColumn(5).getInt() != 0, meaning_from(bytes_of(rows.getColumn(6)))}));
        ids_.emplace(keys_.back(), static_cast<SeriesId>(keys_.size() - 1));
    }
    renames_.clear();
    pending_.clear();
    renamed_.clear();
    for (const auto& record : records_of(database, kind::rename)) {
        if (record.body.empty()) {
            continue;
        }
        const auto body = json::parse(record.body);
        auto& rename = renames_.emplace_back(
            Rename{text::digest(record.subject), record.stamp, body.value("from", ""), body.value("to", "")});
        for (const auto& pair : body.value("series", json::array())) {
            rename.series[key_from(pair.at(0))] = key_from(pair.at(1));
        }
    }
}

SeriesId Names::id_of(Database& database, Key key) {
    const auto [place, is_new] = ids_.try_emplace(key, static_cast<SeriesId>(keys_.size()));
    if (is_new) {
        query(database, "INSERT INTO series VALUES (?, ?, ?, ?, ?, ?, ?, ?)", place->second, key->benchmark,
              key->metric, dump(key->dimensions), key->unit, key->better == Better::higher ? 1 : 0,
              key->better_guessed ? 1 : 0, declared_meaning(*key))
            .exec();
        keys_.push_back(key);
    }
    return place->second;
}

Key Names::key_of(SeriesId id) const {
    return id > 0 && id < keys_.size() ? keys_[id] : throw damaged_run();
}

Key Names::Rename::apply(Key key) const {
    if (key->benchmark == from) {
        auto renamed = *key;
        renamed.benchmark = to;
        return intern(std::move(renamed));
    }
    const auto found = series.find(key);
    return found == series.end() ? key : found->second;
}

Names::Renames Names::renames() const {
    Renames all;
    for (const auto& rename : renames_) {
        all[rename.name] = rename.stamp;
    }
    return all;
}

std::function<Key(Key)> Names::renamer(const Renames& known) {
    std::vector<std::size_t> pending;
    for (std::size_t i = 0; i < renames_.size(); ++i) {
        if (!known.contains(renames_[i].name)) {
            pending.push_back(i);
        }
    }
    if (pending.empty()) {
        return {};
    }
    if (pending != pending_) {
        pending_ = std::move(pending);
        renamed_.clear();
    }
    return [this](Key key) {
        const auto [place, is_new] = renamed_.try_emplace(key, key);
        for (const auto i : is_new ? std::span(pending_) : std::span<std::size_t>()) {
            place->second = renames_[i].apply(place->second);
        }
        return place->second;
    };
}

std::vector<Key> Names::all_names(Key key) const {
    std::vector<Key> names{key};
    for (const auto& rename : renames_) {
        for (auto i = names.size(); i-- > 0;) {
            if (const auto* next = rename.apply(names[i]); std::ranges::find(names, next) == names.end()) {
                names.push_back(next);
            }
        }
    }
    return names;
}

} // namespace regress::store
