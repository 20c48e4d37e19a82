#pragma once

#include "github/issues.h"

/// A slowdown that was accepted on a pull request gets no issue after the merge. The gate's comment notes what was
/// accepted, in a marker, and the label says that it still is.
namespace regress::github {

/// For the list `accepted` of a comparison's JSON; empty if that is.
[[nodiscard]] std::string acceptance_marker(const nlohmann::json& accepted);

class Acceptances {
public:
    Acceptances(Client& client, Issues& issues) : client_(client), issues_(issues) {}

    /// The pull requests among a signal's commits that between them accepted all that it shows; none if they did not.
    [[nodiscard]] std::vector<std::string> of(const nlohmann::json& signal);

private:
    [[nodiscard]] const std::vector<Item>& merged();

    Client& client_;
    Issues& issues_;
    std::optional<std::vector<Item>> merged_;
};

} // namespace regress::github
