#pragma once

#include "model/key.h"
#include "support/error.h"
#include "support/limits.h"

#include <string_view>
#include <vector>

/// Refuses input past the limits before parsing it takes seconds and gigabytes.
namespace regress::ingest {

[[nodiscard]] Error too_deep();

/// Throws if `count` is past `limit`. `what` is a plural, such as "lines".
void require_at_most(std::size_t count, std::size_t limit, std::string_view what);

/// The number and the length of lines.
void check_lines(std::string_view text);

/// Nesting, the number of objects and the length of strings. The text need not be valid.
void check_json(std::string_view text);

/// While one exists, the series that its thread sees count toward the limit for one file.
class SeriesCount {
public:
    SeriesCount();
    ~SeriesCount();
    SeriesCount(const SeriesCount&) = delete;
    SeriesCount& operator=(const SeriesCount&) = delete;

    static void see(Key key);

private:
    std::vector<bool> seen_; ///< by serial
    std::size_t count_ = 0;
};

} // namespace regress::ingest
