#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace regress {

/// The program's exit codes.
enum class Exit { done = 0, gate_failed = 1, bad_input = 2, outside_failure = 3 };

/// A failure that is explained to the user: `what()` says where and what, `hint()` what to do next.
class Error : public std::runtime_error {
public:
    Error(Exit exit, const std::string& message, std::string hint)
        : std::runtime_error(message), exit_(exit), hint_(std::move(hint)) {}

    [[nodiscard]] Exit exit() const { return exit_; }
    [[nodiscard]] const std::string& hint() const { return hint_; }

    /// The same error, said of a place such as a file.
    [[nodiscard]] Error at(const std::string& place) const { return {exit_, place + ": " + what(), hint_}; }

private:
    Exit exit_;
    std::string hint_;
};

/// Wrong usage, or a file that does not say what it should.
[[nodiscard]] inline Error input_error(const std::string& message, std::string hint = {}) {
    return {Exit::bad_input, message, std::move(hint)};
}

/// A build, the disk or the network failed.
[[nodiscard]] inline Error outside_error(const std::string& message, std::string hint = {}) {
    return {Exit::outside_failure, message, std::move(hint)};
}

} // namespace regress
