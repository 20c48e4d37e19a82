#pragma once

#include <cstddef>
#include <functional>

namespace regress {

/// Sets how many threads `parallel_for` uses; 0 means one for each core.
void set_thread_count(std::size_t threads);
[[nodiscard]] std::size_t thread_count();

/// Calls `work(i)` for every i below `count`, handing out `grain` indexes at a time. Each call must write only
/// to its own slot. If calls throw, the lowest index's exception is rethrown, so that the outcome does not depend
/// on the number of threads. A nested call runs on its caller's thread.
void parallel_for(std::size_t count, std::size_t grain, const std::function<void(std::size_t)>& work);

} // namespace regress
