#pragma once

#include "bisect/range.h"

namespace regress::bisect {

/// Says what is being measured and how much is left, in one line. For a terminal it starts with a bar of the belief.
class ProgressLine {
public:
    [[nodiscard]] std::string after(const Progress& progress, const Records& records, const SearchOptions& options);

private:
    /// One odd run can make the outlook many times longer, and the next undo that; so the time left follows it slowly.
    double seconds_left(double outlook, double spent);

    double left_ = 0;
    double spent_ = 0;
};

} // namespace regress::bisect
