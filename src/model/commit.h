#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace regress {

struct Commit {
    std::string id;
    std::string author;
    std::string subject;
    double time = 0;
    std::optional<std::uint64_t> pull_request;
};

} // namespace regress
