#include "agent/watch.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <condition_variable>

#include "util/clock.h"
#include "util/files.h"

namespace fraglab {

using nlohmann::json;

namespace {

constexpr Seconds kWatchInterval(0.2);

double Monotonic() {
  return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void UntilCancelled(const Job& job, const std::function<void()>& step) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  while (!job.stop.stop_requested()) {
    step();
    std::condition_variable_any().wait_for(lock, job.stop, kWatchInterval, [] { return false; });
  }
}

}  // namespace

json ReadClock(const Job& /*job*/) {
  return {{"time", Monotonic()}};
}

json SampleFiles(const Job& job) {
  const auto take = [&] {
    json sample = {{"time", Monotonic()}, {"texts", json::array()}};
    for (const json& path : job["paths"]) {
      sample["texts"].push_back(ReadFile(path.get<std::string>()));
    }
    job.emit(sample);
  };
  UntilCancelled(job, take);
  take();
  return {};
}

json FollowFile(const Job& job) {
  const Fd file = Open(job["path"].get<std::string>(), O_RDONLY | O_NONBLOCK);
  // Naming a trace's stack frames is slow, and must not hold up what is traced.
  ::setpriority(PRIO_PROCESS, ::gettid(), 19);
  UntilCancelled(job, [&] { StreamAvailable(file.get(), job); });
  ::setpriority(PRIO_PROCESS, ::gettid(), 0);
  StreamAvailable(file.get(), job);
  return {};
}

void StreamAvailable(int fd, const Job& job) {
  std::array<char, 4096> buffer;
  for (ssize_t n = 0; (n = ::read(fd, buffer.data(), buffer.size())) > 0;) {
    job.stream({buffer.data(), static_cast<size_t>(n)});
  }
}

}  // namespace fraglab
