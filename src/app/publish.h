#pragma once

#include "github/publish.h"

namespace regress::app {

/// What is empty here comes from the settings, and then from GitHub Actions' environment.
struct PublishRequest {
    std::vector<std::string> files;
    github::ClientOptions client;
    github::PublishOptions publish;
    std::string db; ///< the history, which remembers issues and takes decisions; by default the one that a file names
    std::string workflow, ref;
    bool send_config = false;
};

void publish(PublishRequest request, const config::Settings& settings);

} // namespace regress::app
