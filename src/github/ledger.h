#pragma once

#include "model/decision.h"

#include <functional>

namespace regress::github {

/// What publishing reads from a history and adds to it. Each call stands by itself, so a failure loses nothing earlier.
struct Ledger {
    std::function<std::string(const std::string& signal, const std::string& name)> recall;
    std::function<void(const std::string& signal, const std::string& name, const std::string& value)> remember;
    std::function<void(const std::string& signal, const std::string& url)> remember_issue;
    std::function<void(const std::string& signal, const std::string& result)> remember_bisection;
    std::function<std::string(const std::string& signal)> recall_bisection;
    std::function<std::optional<Decision>(const std::string& signal)> decision_on;
    std::function<void(const Fact&)> state;
};

} // namespace regress::github
