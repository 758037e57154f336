#include "util/progress.h"

#include <fmt/format.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "util/files.h"
#include "util/text.h"

namespace fraglab {
namespace {

const Stopwatch since_start;
std::atomic<bool> verbose_on = false;

std::string Minutes(Seconds time) {
  const auto seconds = static_cast<long>(time.count());
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

// A full or closed stderr must not end a run.
void Tell(const std::string& line) {
  std::fputs((PrintableMessage(line) + "\n").c_str(), stderr);
}

}  // namespace

void Print(std::string_view text) {
  WriteAll(STDOUT_FILENO, text, "standard output");
}

void SetVerbose(bool verbose) {
  verbose_on = verbose;
}

void Say(std::string_view message) {
  Tell(fmt::format("[{:>5}] {}", Minutes(since_start.Elapsed()), message));
}

void SayVerbose(std::string_view message) {
  if (verbose_on) {
    Tell(std::string(message));
  }
}

Step::Step(const std::string& title) {
  Say(title);
  ticker_ = std::jthread([title](const std::stop_token& stop) {
    const Stopwatch running;
    std::mutex mutex;
    std::condition_variable_any wake;
    std::unique_lock lock(mutex);
    while (!wake.wait_for(lock, stop, std::chrono::seconds(30),
                          [&] { return stop.stop_requested(); })) {
      Say(fmt::format("  {} so far: {}", Minutes(running.Elapsed()), title));
    }
  });
}

}  // namespace fraglab
