#include "runner/process.h"

#include "runner/daemons.h"
#include "runner/log.h"
#include "support/interrupt.h"
#include "support/text.h"
#include "support/time.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>

namespace regress::runner {
namespace {

// Standard input is a pipe that only this program holds open. When it closes, for whatever reason, a watcher in
// the group kills the group.
constexpr const char* watched = R"(exec 3<&0 </dev/null; ( (read -r _ <&3; kill -KILL 0) & ); exec sh -c "$1" 3<&-)";

std::vector<std::string> environment_for(const Command& command) {
    std::vector<std::string> entries;
    for (char** entry = ::environ; *entry != nullptr; ++entry) {
        const std::string name(text::split(*entry, '=').front());
        const bool secret =
            text::is_one_of(name, {"GITHUB_TOKEN", "GH_TOKEN", "REGRESS_GITHUB_TOKEN", "REGRESS_WEBHOOK_URL"});
        if (!secret && !command.environment.contains(name)) {
            entries.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : command.environment) {
        entries.push_back(fmt::format("{}={}", name, value));
    }
    return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i) {
        pointers[i] = strings[i].data();
    }
    return pointers;
}

pid_t spawn(const Command& command, int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t every;
    sigfillset(&every);
    posix_spawnattr_setsigdefault(&attributes, &every);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    std::vector<std::string> arguments{"sh", "-c", watched, "sh", command.script};
    auto environment = environment_for(command);
    pid_t child = 0;
    const int failure = ::posix_spawn(&child, "/bin/sh", &actions, &attributes, pointers_to(arguments).data(),
                                      pointers_to(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        throw outside_error(fmt::format("cannot start a shell in {}: {}", command.folder.string(),
                                        std::generic_category().message(failure)));
    }
    return child;
}

} // namespace

std::string without_secrets(std::string log) {
    // A shorter value is a switch or a number, and would mask much else.
    constexpr std::size_t shortest = 6;
    for (char** entry = ::environ; *entry != nullptr; ++entry) {
        const std::string_view whole = *entry;
        const auto name = text::lower(whole.substr(0, whole.find('=')));
        const auto is_named = [&](std::string_view word) { return text::contains(name, word); };
        if (!std::ranges::any_of(std::array{"token", "secret", "key", "pass", "credential", "auth", "webhook"},
                                 is_named)) {
            continue;
        }
        for (const auto line : text::split(whole.substr(std::min(whole.size(), name.size() + 1)), '\n')) {
            log = line.size() >= shortest ? text::replace_all(log, line, "***") : log;
        }
    }
    return log;
}

Finished run_process(const Command& command) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw outside_error("cannot make a pipe: " + std::generic_category().message(errno));
    }
    const FileDescriptor watcher_end(ends[0]);
    const FileDescriptor lifeline(ends[1]);
    CappedLog log(command.log);
    std::optional<DaemonKeeper> keeper;
    if (command.daemons == Daemons::end) {
        keeper.emplace();
    }
    const auto started = std::chrono::steady_clock::now();
    const pid_t child = spawn(command, watcher_end.get(), log.descriptor());
    const FileDescriptor exit_notice(static_cast<int>(::syscall(SYS_pidfd_open, child, 0)));

    Finished finished;
    siginfo_t state{};
    bool late = false;
    // The child is left unreaped, so that its group's number cannot be reused before the group is killed.
    while (state.si_pid == 0 && !late && (command.stop == Stop::never || !interrupt_noted())) {
        pollfd wait{exit_notice.get(), POLLIN, 0};
        ::poll(&wait, 1, exit_notice.get() < 0 ? 1 : 50);
        finished.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
        ::waitid(P_PID, static_cast<id_t>(child), &state, WEXITED | WNOHANG | WNOWAIT);
        late = state.si_pid == 0 && command.timeout > 0 && finished.seconds > command.timeout;
        if (state.si_pid == 0) {
            log.trim();
            if (keeper) {
                keeper->reap_all_but(child);
            }
        }
    }
    ::kill(-child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    finished.daemons = keeper ? keeper->end_all(child) : std::vector<std::string>{};
    log.finish();
    if (command.stop == Stop::on_interrupt) {
        check_interrupt();
    }
    if (late) {
        finished.ending = Ending::timeout;
        finished.cause = "timed out after " + format_duration(command.timeout);
    } else if (state.si_code == CLD_EXITED && state.si_status == 0) {
        finished.ending = Ending::ok;
    } else {
        finished.cause =
            fmt::format("{} {}", state.si_code == CLD_EXITED ? "exited with" : "was killed by signal", state.si_status);
    }
    return finished;
}

} // namespace regress::runner
