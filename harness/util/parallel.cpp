#include "util/parallel.h"

#include <atomic>
#include <future>
#include <vector>

namespace fraglab {

void RunParallel(size_t count, const std::function<void(size_t)>& task, unsigned jobs) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) {
        task(index);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> workers(jobs);
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, work);
  }
  for (auto& worker : workers) {
    worker.get();
  }
}

}  // namespace fraglab
