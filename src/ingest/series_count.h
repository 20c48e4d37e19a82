#pragma once

#include "model/key.h"

namespace regress::ingest {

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
