#include "runner/gpu.h"

#include "model/conditions.h"
#include "runner/meter.h"
#include "support/csv.h"
#include "support/text.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <csignal>

namespace regress::runner {
namespace {

// Answers each line with a row for each card, and then `end`. Newer drivers say "event" where older ones say
// "throttle". `cat` sees this program's end even while `nvidia-smi` hangs, and then the whole group is killed.
constexpr const char* gpu_query_loop = R"({ cat; kill -KILL 0; } | while read -r _; do
  for word in $known event throttle; do
    if nvidia-smi --format=csv,noheader,nounits </dev/null \
      --query-gpu=index,uuid,driver_version,clocks.sm,temperature.gpu,utilization.gpu,clocks_${word}_reasons.active,name
    then known=$word; break; fi
  done
  printf '\nend\n'
done)";

namespace gpu_column {
// The name comes last, as it may hold commas.
enum : std::size_t { index, uuid, driver, clock, temperature, utilisation, reasons, name };
} // namespace gpu_column

// NVML's bits for why a clock is below its highest. The others stand for a clock that someone has chosen.
constexpr std::uint64_t gpu_idle_bit = 0x1;
constexpr std::array<std::pair<std::uint64_t, const char*>, 5> gpu_throttle_bits{{{0x4, "sw_power_cap"},
                                                                                  {0x8, "hw_slowdown"},
                                                                                  {0x20, "sw_thermal_slowdown"},
                                                                                  {0x40, "hw_thermal_slowdown"},
                                                                                  {0x80, "hw_power_brake_slowdown"}}};

/// Nothing for `[N/A]` and the like.
std::optional<std::uint64_t> reasons_mask(std::string_view cell) {
    std::uint64_t mask = 0;
    if (!cell.starts_with("0x") ||
        std::from_chars(cell.data() + 2, cell.data() + cell.size(), mask, 16).ec != std::errc()) {
        return std::nullopt;
    }
    return mask;
}

std::string reasons_named(std::uint64_t mask) {
    std::vector<std::string> reasons;
    for (const auto& [bit, reason] : gpu_throttle_bits) {
        if ((mask & bit) != 0) {
            reasons.emplace_back(reason);
        }
    }
    return reasons.empty() ? "no" : text::join(reasons, ", ");
}

/// The list has indexes, or the starts of UUIDs. A MIG instance's UUID does not say which card it is on.
bool is_card_visible(std::string_view index, std::string_view uuid, const std::optional<std::string>& list) {
    if (!list) {
        return true;
    }
    for (const auto item : text::split(*list, ',')) {
        const auto entry = text::trim(item);
        if (entry == index || entry.starts_with("MIG-") || (entry.starts_with("GPU-") && uuid.starts_with(entry))) {
            return true;
        }
        // CUDA reads no further than an entry such as `-1`.
        if (!text::whole_number(entry) && !entry.starts_with("GPU-")) {
            break;
        }
    }
    return false;
}

/// An empty list hides every card, and so differs from none.
std::optional<std::string> visible_cards_list() {
    constexpr std::string_view start = "CUDA_VISIBLE_DEVICES=";
    for (char** entry = ::environ; *entry != nullptr; ++entry) {
        if (const std::string_view variable = *entry; variable.starts_with(start)) {
            return std::string(variable.substr(start.size()));
        }
    }
    return std::nullopt;
}

std::vector<CardSample> parse_cards(std::string_view answer) {
    const auto list = visible_cards_list();
    std::vector<CardSample> cards;
    for (const auto line : text::split(answer, '\n')) {
        std::vector<std::string_view> raw_cells;
        split_cells(line, ',', raw_cells);
        std::vector<std::string> cells;
        std::ranges::transform(raw_cells, std::back_inserter(cells), text::printable);
        if (cells.size() <= gpu_column::name || !text::whole_number(cells[gpu_column::index]) ||
            !is_card_visible(cells[gpu_column::index], cells[gpu_column::uuid], list)) {
            continue;
        }
        const auto mask = reasons_mask(cells[gpu_column::reasons]);
        const bool has_uuid = !cells[gpu_column::uuid].starts_with('[');
        cards.push_back({.name = text::join({cells.begin() + gpu_column::name, cells.end()}, ", "),
                         .driver = cells[gpu_column::driver],
                         .conditions = {{host_fact, has_uuid ? cells[gpu_column::uuid] : ""},
                                        {clock_fact, cells[gpu_column::clock]},
                                        {temperature_fact, cells[gpu_column::temperature]},
                                        {throttle_fact, mask ? reasons_named(*mask) : ""}},
                         .is_busy = (mask.value_or(0) & gpu_idle_bit) == 0 && cells[gpu_column::utilisation] != "0"});
    }
    return cards;
}

/// Returns when the shell has answered, or the socket is shut down.
std::vector<CardSample> ask_for_cards(int socket) {
    // Some hundred bytes for each card.
    constexpr std::size_t longest_answer = 1U << 20U;
    if (::send(socket, "\n", 1, MSG_NOSIGNAL) != 1) {
        return {};
    }
    std::string answer;
    std::array<char, 4096> buffer{};
    while (!answer.ends_with("\nend\n")) {
        const auto size = ::read(socket, buffer.data(), buffer.size());
        if (size > 0 && answer.size() < longest_answer) {
            answer.append(buffer.data(), static_cast<std::size_t>(size));
        } else if (size >= 0 || errno != EINTR) {
            return {};
        }
    }
    return parse_cards(answer);
}

/// In a process group of its own. Gives 0 if it cannot start.
pid_t spawn_gpu_shell(int socket) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::array<std::string, 3> words{"sh", "-c", gpu_query_loop};
    const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    pid_t shell = 0;
    const int failure = ::posix_spawn(&shell, "/bin/sh", &actions, &attributes, arguments.data(), ::environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure == 0 ? shell : 0;
}

/// Each question takes some of a core, so they thin out as a run goes on.
std::chrono::steady_clock::duration pause_between_samples(std::chrono::steady_clock::duration elapsed) {
    using namespace std::chrono_literals;
    return std::clamp<std::chrono::steady_clock::duration>(elapsed / 2, 100ms, 5s);
}

} // namespace

GpuWatcher::GpuWatcher() {
    std::array<int, 2> ends{};
    if (!is_installed("nvidia-smi") || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        return;
    }
    shell_socket_ = FileDescriptor(ends[0]);
    const FileDescriptor shells_end(ends[1]);
    shell_ = spawn_gpu_shell(shells_end.get());
    if (shell_ != 0) {
        awaits_cards_ = true;
        thread_ = std::thread([this] { watch(); });
    }
}

GpuWatcher::~GpuWatcher() {
    if (shell_ == 0) {
        return;
    }
    {
        const std::scoped_lock lock(mutex_);
        is_closing_ = true;
    }
    changed_.notify_all();
    ::shutdown(shell_socket_.get(), SHUT_RDWR);
    thread_.join();
    // If it ended early, a run's `DaemonKeeper` may have reaped it, and its number may be another's by now.
    if (::waitpid(shell_, nullptr, WNOHANG) == 0) {
        ::kill(-shell_, SIGKILL);
        ::waitpid(shell_, nullptr, 0);
    }
}

void GpuWatcher::watch() {
    auto first = ask_for_cards(shell_socket_.get());
    std::unique_lock lock(mutex_);
    cards_ = std::move(first);
    awaits_cards_ = false;
    changed_.notify_all();
    while (!cards_.empty() && !is_closing_) {
        changed_.wait(lock, [&] { return is_closing_ || run_ % 2 == 1; });
        const auto run = run_;
        const auto is_over = [&] { return is_closing_ || run_ != run; };
        const auto started = std::chrono::steady_clock::now();
        while (!changed_.wait_for(lock, pause_between_samples(std::chrono::steady_clock::now() - started), is_over)) {
            lock.unlock();
            const auto cards = ask_for_cards(shell_socket_.get());
            lock.lock();
            if (!is_over()) {
                std::ranges::copy_if(cards, std::back_inserter(samples_), &CardSample::is_busy);
            }
        }
    }
}

void GpuWatcher::begin() {
    const std::scoped_lock lock(mutex_);
    run_ += run_ % 2 == 0 ? 1U : 2U;
    samples_.clear();
    changed_.notify_all();
}

Labels GpuWatcher::end() {
    // The first run may be over before the first answer. This is waited for once, and outside any run's time.
    constexpr std::chrono::milliseconds patience{500};
    std::unique_lock lock(mutex_);
    run_ += run_ % 2;
    changed_.notify_all();
    const auto busy = std::exchange(samples_, {});
    changed_.wait_for(lock, patience, [&] { return !awaits_cards_; });
    awaits_cards_ = false;
    const auto& cards = busy.empty() ? cards_ : busy;
    if (cards.empty()) {
        return {};
    }
    std::vector<Labels> parts;
    for (const auto& card : cards) {
        parts.push_back(busy.empty() ? Labels{{host_fact, card.conditions.at(host_fact)}} : card.conditions);
    }
    Labels facts{{"driver", cards[0].driver}};
    if (std::ranges::all_of(cards, [&](const CardSample& card) { return card.name == cards[0].name; })) {
        facts["gpu"] = cards[0].name;
    }
    pool_conditions(facts, parts);
    return facts;
}

} // namespace regress::runner
