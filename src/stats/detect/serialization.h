#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

/// Lets cereal save the detector's state, as this build lays it out.
namespace cereal {

/// Such a type is copied as it lies in memory. cereal's own wrappers have no default value.
template <typename Value>
concept PlainData =
    std::is_class_v<Value> && std::is_trivially_copyable_v<Value> && std::is_default_constructible_v<Value>;

template <typename Archive, PlainData Value>
void serialize(Archive& archive, Value& value) {
    archive(binary_data(&value, sizeof value));
}

/// A list of them is copied at once, as cereal copies one of numbers.
template <PlainData Value>
void save(BinaryOutputArchive& archive, const std::vector<Value>& values) {
    archive(make_size_tag(static_cast<size_type>(values.size())),
            binary_data(values.data(), values.size() * sizeof(Value)));
}

template <PlainData Value>
void load(BinaryInputArchive& archive, std::vector<Value>& values) {
    size_type size = 0;
    archive(make_size_tag(size));
    values.resize(size);
    archive(binary_data(values.data(), values.size() * sizeof(Value)));
}

} // namespace cereal
