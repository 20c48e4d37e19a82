#pragma once

namespace regress {

/// Thrown where long work notices Ctrl-C or a termination signal, so that it can clean up on the way out.
struct Interrupted {};

/// Makes SIGINT, SIGTERM and SIGHUP respect `InterruptGuard`, and turns a closed pipe or a file-size limit into
/// an ordinary write error.
void install_signal_handlers();

/// While one exists, a signal is only noted. When the last one goes, a noted signal ends the process.
class InterruptGuard {
public:
    InterruptGuard();
    ~InterruptGuard();
    InterruptGuard(const InterruptGuard&) = delete;
    InterruptGuard& operator=(const InterruptGuard&) = delete;
};

[[nodiscard]] bool interrupt_noted();

/// Throws `Interrupted` if a signal has been noted.
void check_interrupt();

} // namespace regress
