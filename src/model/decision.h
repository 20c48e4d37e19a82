#pragma once

#include <optional>
#include <string>

namespace regress {

enum class Topic { verdict, issue, culprit };

/// One thing that people said of a signal. Each topic is set and undone by itself.
struct Fact {
    std::string signal;
    Topic topic = Topic::verdict;
    std::string value; ///< empty where it was undone
    std::string reason;
};

/// The facts that hold of a signal.
struct Decision {
    std::string verdict; ///< `accepted`, `false-alarm` or `fixed`; `linked` if there is only an issue or a culprit
    std::string reason;
    std::string issue;
    std::string culprit;
    bool operator==(const Decision&) const = default;
};

struct Mute {
    std::string pattern;
    double until = 0;
    std::string reason;
};

} // namespace regress
