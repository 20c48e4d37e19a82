#pragma once

#include "model/key.h"
#include "support/files.h"

#include <sys/types.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

/// Asks `nvidia-smi` about this machine's cards while a run goes on, since a card that is asked afterwards is idle. It
/// only reads, and sets no clock.
///
/// The questions go through one shell that is older than any run. So no `nvidia-smi` is this program's child, to be
/// taken for a run's daemon, or to be waited for when a broken driver makes it hang.
namespace regress::runner {

/// What `nvidia-smi` said of one card at one moment.
struct CardSample {
    std::string name;
    std::string driver;
    Labels conditions; ///< the card's UUID is the host
    bool is_busy = false;
};

class GpuWatcher {
public:
    /// Does nothing at all unless `nvidia-smi` is on the `PATH`, and answers.
    GpuWatcher();
    ~GpuWatcher();
    GpuWatcher(const GpuWatcher&) = delete;
    GpuWatcher& operator=(const GpuWatcher&) = delete;

    /// A run starts.
    void begin();

    /// It has ended. Gives `gpu`, `driver` and the conditions of the cards that were busy, of those that
    /// `CUDA_VISIBLE_DEVICES` leaves. If none was seen busy, there is no clock, temperature or throttling.
    [[nodiscard]] Labels end();

private:
    void watch();

    FileDescriptor shell_socket_;
    pid_t shell_ = 0;
    std::thread thread_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<CardSample> cards_;   ///< the first answer
    std::vector<CardSample> samples_; ///< of the run that goes on
    std::size_t run_ = 0;             ///< counts beginnings and ends, so it is odd during a run
    bool awaits_cards_ = false;
    bool is_closing_ = false;
};

} // namespace regress::runner
