#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace base {

// Throws when the user has pressed Ctrl-C. Set by InitModule in python.hh.
inline void (*interrupt_check)() = nullptr;

// Lets Ctrl-C through. Costs one clock reading, so call it every millisecond or so of serial work.
inline void PollInterrupt() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point next;
  if (!interrupt_check || Clock::now() < next) return;
  next = Clock::now() + std::chrono::milliseconds(200);
  interrupt_check();
}

// Calls work(item, worker) for each item below `count`; `worker` is below `threads`.
// Items are handed out in order, one at a time, so each should take between 10 µs and a second.
// Results must depend on the item alone, never on the worker, which only indexes scratch space.
// Of several exceptions, that of the lowest item is rethrown.
template <class Work>
void ParallelFor(size_t count, size_t threads, Work&& work) {
  std::atomic<size_t> next{0};
  std::mutex mutex;
  std::exception_ptr error;
  size_t failed_item = count;
  auto drain = [&](size_t worker) {
    for (size_t item; (item = next++) < count;) {
      try {
        if (worker == 0) PollInterrupt();
        work(item, worker);
      } catch (...) {
        next = count;
        std::lock_guard lock(mutex);
        if (item < failed_item) failed_item = item, error = std::current_exception();
      }
    }
  };
  std::vector<std::thread> helpers;
  for (size_t worker = 1; worker < std::min(threads, count); ++worker) {
    helpers.emplace_back(drain, worker);
  }
  drain(0);
  for (std::thread& helper : helpers) helper.join();
  if (error) std::rethrow_exception(error);
}

// Calls work(begin, end, worker) for consecutive ranges of `grain` items. The ranges do not depend
// on `threads`, so sums kept by range (begin / grain) and added in order repeat exactly.
template <class Work>
void ParallelRanges(size_t count, size_t grain, size_t threads, Work&& work) {
  ParallelFor((count + grain - 1) / grain, threads, [&](size_t range, size_t worker) {
    work(range * grain, std::min(count, (range + 1) * grain), worker);
  });
}

}  // namespace base
