#include "store/blobs.h"
#include "store/names.h"
#include "store/old_formats/migrate.h"
#include "store/sql.h"

#include <bit>

namespace regress::store {
namespace {

std::string with_unknown_skews(std::string_view old_points) {
    constexpr auto skew = std::bit_cast<std::array<char, 2>>(Point::unknown_skew);
    constexpr std::size_t old_point_bytes = point_bytes - skew.size();
    std::string points;
    for (std::size_t at = 0; at < old_points.size(); at += old_point_bytes) {
        points.append(old_points.substr(at, old_point_bytes)).append(skew.data(), skew.size());
    }
    return points;
}

std::string points_of_part(Database& database, std::int64_t part) {
    auto& names = database.names();
    auto row = query(database, "SELECT points, details FROM parts WHERE rowid = ?", part);
    row.executeStep();
    try {
        return encode_points(decode_details(bytes_of(row.getColumn(1)), [&](SeriesId id) { return names.key_of(id); }),
                             [&](Key key) { return names.id_of(database, key); });
    } catch (const Error&) {
        // One damaged run must not lock the history, or it could never be removed.
        return with_unknown_skews(bytes_of(row.getColumn(0)));
    }
}

} // namespace

void migrate_points(Database& database) {
    std::vector<std::int64_t> parts;
    for (auto rows = query(database, "SELECT rowid FROM parts"); rows.executeStep();) {
        parts.push_back(rows.getColumn(0).getInt64());
    }
    for (const auto part : parts) {
        const auto points = points_of_part(database, part);
        auto update = query(database, "UPDATE parts SET points = ?2 WHERE rowid = ?1", part);
        bind_bytes(update, 2, points);
        update.exec();
    }
}

} // namespace regress::store
