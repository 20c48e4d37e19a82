#pragma once

#include "model/run.h"

#include <nlohmann/json.hpp>

/// For this folder's own use: the nouns as they stand in records.
namespace regress::store {

using nlohmann::json;

[[nodiscard]] std::string dump(const json& value);

[[nodiscard]] json json_of(Key key);
[[nodiscard]] Key key_from(const json& value);

/// Without the identity, which is a record's subject.
[[nodiscard]] json json_of(const RunInfo& run);
[[nodiscard]] RunInfo run_from(const json& value);
[[nodiscard]] std::map<std::string, Source> sources_from(std::string_view text);
[[nodiscard]] Labels labels_from(std::string_view text);

template <typename Value>
[[nodiscard]] json json_of(const std::optional<Value>& value) {
    return value ? json(*value) : json();
}

template <typename Value>
[[nodiscard]] std::optional<Value> optional_from(const json& value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<Value>());
}

} // namespace regress::store
