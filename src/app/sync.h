#pragma once

#include "config/settings.h"

/// `history push` and `pull`: a database and a git ref exchange the records that the other lacks.
namespace regress::app {

struct SyncRequest {
    std::string db;
    std::string repo = ".";
    std::string remote = "origin";
    std::string ref = "refs/regress/history";
    config::Settings settings;
};

struct Synced {
    std::size_t runs = 0;
    std::size_t others = 0; ///< signals, decisions and the like
};

/// Makes the database if there is none.
[[nodiscard]] Synced pull(const SyncRequest& request);

/// Pulls first, and again whenever another job's push comes between.
[[nodiscard]] Synced push(const SyncRequest& request);

} // namespace regress::app
