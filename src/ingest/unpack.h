#pragma once

#include <map>
#include <optional>
#include <string>

/// Archives are unpacked in memory only, so no entry can write anywhere.
namespace regress::ingest {

[[nodiscard]] bool is_gzip(std::string_view bytes);
[[nodiscard]] bool is_archive(std::string_view bytes);

/// Both take what they unpack out of `budget`, and refuse to go past it.
[[nodiscard]] std::string gunzip(std::string_view bytes, std::size_t& budget);

/// The regular files of a zip or tar archive, by path.
[[nodiscard]] std::map<std::string, std::string> unpack(std::string_view bytes, std::size_t& budget);

} // namespace regress::ingest
