#pragma once

#include "common.h"
#include "model/gate.h"

namespace regress::cli {

/// What `compare`, `ab` and `validate` do with their findings.
struct Verdicts {
    std::vector<std::string> fail_on;
    std::string html;
    std::string save;
    bool all = false;
    bool accept = false;

    void add_to(const Command& command);
    [[nodiscard]] Gate gate() const;
    [[nodiscard]] Exit deliver(const ComparisonReport& findings, const Gate& gate, const Common& common) const;
};

} // namespace regress::cli
