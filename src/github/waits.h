#pragma once

#include "github/issues.h"

#include <array>

namespace regress::github {

/// The signals whose issues wait for their bisections. Only a history remembers them.
class Waits {
public:
    /// `ledger` may be null. An issue waits for `longest` seconds at most.
    Waits(Issues& issues, const Ledger* ledger, double longest) : issues_(issues), ledger_(ledger), longest_(longest) {}

    [[nodiscard]] bool are_possible() const { return longest_ > 0 && ledger_ != nullptr; }

    /// Keeps what the bisection's job needs to open the issue.
    void begin(const nlohmann::json& signal);
    void end(const std::string& id);

    /// What was kept of a signal. Null if it does not wait, or if people have since decided on it or linked an issue.
    [[nodiscard]] nlohmann::json signal_of(const std::string& id) const;
    [[nodiscard]] bool is_overdue(const nlohmann::json& kept) const;

    /// The result of a signal's bisection; null if none has ended.
    [[nodiscard]] nlohmann::json result_of(const std::string& id) const;

private:
    Issues& issues_;
    const Ledger* ledger_;
    double longest_;
};

/// Whether a result spares a signal its issue. A recipe need not install the packages that changed, so a bisection does
/// not clear those.
[[nodiscard]] bool is_cleared(const nlohmann::json& signal, const nlohmann::json& result);

/// An issue's title and text. A bisection's result, unless it is null, comes first and takes the place of any guess.
[[nodiscard]] std::array<std::string, 2> words_of(const nlohmann::json& signal, const nlohmann::json& result);

} // namespace regress::github
