#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace regress {
namespace {

std::atomic<std::size_t> chosen_threads{0};
thread_local bool inside_loop = false;

} // namespace

void set_thread_count(std::size_t threads) {
    chosen_threads = threads;
}

std::size_t thread_count() {
    static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
    return chosen_threads == 0 ? cores : chosen_threads.load();
}

void parallel_for(std::size_t count, std::size_t grain, const std::function<void(std::size_t)>& work) {
    const auto threads = inside_loop ? 1 : std::min(thread_count(), count / grain);
    if (threads <= 1) {
        for (std::size_t i = 0; i < count; ++i) {
            work(i);
        }
        return;
    }
    std::atomic<std::size_t> next{0};
    std::atomic<std::size_t> failed_at{count};
    std::mutex failure_mutex;
    std::exception_ptr failure;
    const auto worker = [&] {
        inside_loop = true;
        for (auto first = next.fetch_add(grain); first < failed_at; first = next.fetch_add(grain)) {
            auto i = first;
            try {
                for (; i < std::min(count, first + grain); ++i) {
                    work(i);
                }
            } catch (...) {
                const std::scoped_lock lock(failure_mutex);
                if (i < failed_at) {
                    failed_at = i;
                    failure = std::current_exception();
                }
            }
        }
        inside_loop = false;
    };
    {
        std::vector<std::jthread> helpers(threads - 1);
        for (auto& helper : helpers) {
            helper = std::jthread(worker);
        }
        worker();
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace regress
