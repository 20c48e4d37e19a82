#pragma once

#include "model/key.h"
#include "support/files.h"

#include <vector>

namespace regress::runner {

/// Cleaning up after Ctrl-C must itself run to its end.
enum class Stop { on_interrupt, never };

/// What becomes of processes that leave the command's group, as `setsid` makes them. `end` is for a command that
/// overlaps no other.
enum class Daemons { leave, end };

/// A shell command, and where its output goes.
struct Command {
    std::string script;
    fs::path folder;
    Labels environment; ///< added to the program's own
    fs::path log;
    double timeout = 0; ///< seconds; 0 for none
    Stop stop = Stop::on_interrupt;
    Daemons daemons = Daemons::leave;
};

enum class Ending { ok, failed, timeout };

struct Finished {
    Ending ending = Ending::failed;
    double seconds = 0;
    std::string node;                 ///< empty on this machine
    std::string cause;                ///< such as "exited with 2"
    std::vector<std::string> daemons; ///< the names of those that were ended
};

/// Runs a command in a process group of its own, without this program's tokens. The whole group ends with the
/// command, on a timeout, on Ctrl-C, and even when this program is killed. The log is capped.
[[nodiscard]] Finished run_process(const Command& command);

/// A log for people who cannot read the job's own, where GitHub masks its secrets. The values of the variables that are
/// named like secrets are masked.
[[nodiscard]] std::string without_secrets(std::string log);

} // namespace regress::runner
