#pragma once

#include "model/record.h"
#include "store/blobs.h"
#include "store/database.h"

#include <unordered_map>

namespace regress::store {

/// For this folder's own use: the numbers by which blobs name series, and the renames that apply on reading.
class Names {
public:
    /// Catches up with the file.
    void read(Database& database);

    /// Both are of the names as they were recorded.
    [[nodiscard]] SeriesId id_of(Database& database, Key key);
    [[nodiscard]] Key key_of(SeriesId id) const;
    [[nodiscard]] std::span<const Key> recorded_keys() const { return std::span(keys_).subspan(1); }

    /// A record lists the renames so far, since only the others apply to it: a name that was given up may be used
    /// again. Each is a digest of its subject, with its stamp.
    using Renames = std::map<std::string, Stamp>;
    [[nodiscard]] Renames renames() const;
    [[nodiscard]] bool has_renames() const { return !renames_.empty(); }

    /// Gives today's key for one of a record that knew of these renames. It is empty if there are no others, and valid
    /// until this is called again.
    [[nodiscard]] std::function<Key(Key)> renamer(const Renames& known);

    /// Every key that the renames could make of this one, and itself.
    [[nodiscard]] std::vector<Key> all_names(Key key) const;

private:
    struct Rename {
        std::string name;
        Stamp stamp = 0;
        std::string from; ///< a benchmark, in all its series
        std::string to;
        std::unordered_map<Key, Key> series; ///< as earlier releases recorded a benchmark that moved

        [[nodiscard]] Key apply(Key key) const;
    };

    std::vector<Key> keys_{nullptr}; ///< by id
    std::unordered_map<Key, SeriesId> ids_;
    std::vector<Rename> renames_;
    std::vector<std::size_t> pending_; ///< the renames that `renamed_` has applied
    std::unordered_map<Key, Key> renamed_;
};

} // namespace regress::store
