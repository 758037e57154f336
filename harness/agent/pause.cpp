#include "agent/pause.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include <atomic>
#include <semaphore>
#include <thread>

#include "util/clock.h"

namespace fraglab {
namespace {

std::counting_semaphore<> paused(0);
std::counting_semaphore<> resumed(0);
std::atomic<Stopwatch> since_resume;

}  // namespace

void Pause() {
  paused.release();
  resumed.acquire();
}

void PauseAtGate(const fs::path& gate) {
  if (::mkfifo(gate.c_str(), 0600) != 0) {
    throw SystemError("cannot make " + gate.string());
  }
  std::thread([gate] {
    const Fd open_end(::open(gate.c_str(), O_WRONLY | O_CLOEXEC));
    Pause();
  }).detach();
}

double SinceResume() {
  return since_resume.load().Elapsed().count();
}

nlohmann::json AwaitPause(const Job& /*job*/) {
  paused.acquire();
  return {};
}

nlohmann::json Resume(const Job& /*job*/) {
  since_resume = Stopwatch();
  resumed.release();
  return {};
}

}  // namespace fraglab
