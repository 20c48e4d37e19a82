#pragma once

#include "config/settings.h"
#include "github/client.h"
#include "github/ledger.h"

namespace regress::github {

struct PublishOptions {
    config::GitHub settings;
    std::string webhook;
    std::string pull_request;
    std::string followed_head; ///< as `Event` has it
    std::string comment_key;   ///< tells apart the comments of several jobs on one pull request
    std::string issue;         ///< for a bisection that names no signal
    fs::path bisection_root;   ///< where `bisection-gh<ID>/config.yaml` is put
    std::string run_id;
};

/// The ledger of the history that a file names, if there is one to write to.
using LedgerFor = std::function<std::optional<Ledger>(const std::string& db)>;

/// Brings GitHub up to date with a file that `nightly`, `compare`, `ab` or `validate` saved, or with a bisection's
/// `result.json`. Issues and comments are found again by a marker at their start, so doing it twice adds nothing.
void publish(Client& client, const fs::path& file, const PublishOptions& options, const LedgerFor& ledger_for);

} // namespace regress::github
