#include "runner/executor.h"

#include <future>
#include <mutex>

namespace regress::runner {
namespace {

class LocalExecutor : public Executor {
public:
    void execute(std::span<const Task> tasks, Overlap overlap, const Report& report) override {
        std::mutex reporting;
        const auto work = [&](std::size_t task) {
            for (auto step = tasks[task].done; step < tasks[task].steps.size(); ++step) {
                const auto finished = run_process(tasks[task].steps[step]);
                const std::scoped_lock lock(reporting);
                report(task, step, finished);
            }
        };
        const auto policy =
            overlap == Overlap::allowed && tasks.size() > 1 ? std::launch::async : std::launch::deferred;
        std::vector<std::future<void>> pending;
        for (std::size_t task = 0; task < tasks.size(); ++task) {
            pending.push_back(std::async(policy, work, task));
        }
        for (auto& one : pending) {
            one.get();
        }
    }
};

} // namespace

std::unique_ptr<Executor> local_executor() {
    return std::make_unique<LocalExecutor>();
}

} // namespace regress::runner
