#pragma once

#include "model/indexes.h"
#include "store/database.h"

#include <SQLiteCpp/Column.h>
#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/VariadicBind.h>

/// For this folder's own use.
namespace regress::store {

template <typename Value>
[[nodiscard]] const Value& bindable(const Value& value) {
    return value; // NOLINT(bugprone-return-const-ref-from-parameter): `query` binds it at once, and a copy may be large
}
[[nodiscard]] inline std::int64_t bindable(RunNumber number) {
    return static_cast<std::int64_t>(number);
}

/// Values are always bound, never spliced into SQL.
template <typename... Values>
[[nodiscard]] SQLite::Statement query(Database& database, const char* sql, const Values&... values) {
    SQLite::Statement statement(database.sql(), sql);
    if constexpr (sizeof...(values) > 0) {
        SQLite::bind(statement, bindable(values)...);
    }
    return statement;
}

/// The first value that a query gives; 0 for none.
template <typename... Values>
[[nodiscard]] std::int64_t integer(Database& database, const char* sql, const Values&... values) {
    auto rows = query(database, sql, values...);
    return rows.executeStep() ? rows.getColumn(0).getInt64() : 0;
}

inline void bind_bytes(SQLite::Statement& statement, int place, std::string_view bytes) {
    statement.bindNoCopy(place, bytes.data(), static_cast<int>(bytes.size()));
}

/// Valid until the next row.
[[nodiscard]] inline std::string_view bytes_of(const SQLite::Column& column) {
    const auto* data = static_cast<const char*>(column.getBlob());
    return {data, static_cast<std::size_t>(column.getBytes())};
}

} // namespace regress::store
