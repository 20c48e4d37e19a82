#pragma once

#include "model/run.h"

#include <algorithm>
#include <span>

namespace regress::ingest {

/// How often some measurements have each series. It takes no search, since every run of a large table asks.
class SeriesTally {
public:
    void add(std::span<const Measurement> measurements) {
        for (const auto& one : measurements) {
            if (one.key->serial >= counts_.size()) {
                counts_.resize(2 * one.key->serial + 1);
            }
            has_repeats_ |= counts_[one.key->serial]++ > 0;
        }
    }

    /// Forgets all, if these are all that were added.
    void clear(std::span<const Measurement> measurements) {
        std::ranges::for_each(measurements, [&](const Measurement& one) { counts_[one.key->serial] = 0; });
        has_repeats_ = false;
    }

    [[nodiscard]] bool has_repeats() const { return has_repeats_; }
    [[nodiscard]] bool repeats(Key key) const { return counts_[key->serial] > 1; }

private:
    std::vector<std::uint32_t> counts_;
    bool has_repeats_ = false;
};

} // namespace regress::ingest
