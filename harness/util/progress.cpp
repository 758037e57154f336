#include "util/progress.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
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

std::string Outlook(double done, Seconds elapsed) {
  if (!(done >= 0.01)) {
    return "";
  }
  // Totals are estimates too, and far past one nothing is known.
  if (done >= 0.99) {
    return done < 1.2 ? "nearly done" : "";
  }
  const double left = elapsed.count() * (1 - done) / done;
  return fmt::format("{:.0f}%, about {} left", 100 * done,
                     left < 90 ? fmt::format("{:.0f} s", 5 * std::ceil(left / 5))
                               : fmt::format("{:.0f} min", left / 60));
}

Step::Step(const std::string& title, const Meter& meter) {
  Say(title);
  ticker_ = std::jthread([title, meter](const std::stop_token& stop) {
    const Stopwatch running;
    double done = 0;
    Seconds preparing(0);  // until the meter began to move
    std::mutex mutex;
    std::condition_variable_any wake;
    std::unique_lock lock(mutex);
    // Less often as it goes on, for the log of a whole night.
    while (!wake.wait_for(lock, stop, std::max(Seconds(20), running.Elapsed() / 8),
                          [&] { return stop.stop_requested(); })) {
      std::string outlook;
      try {
        done = std::max(done, meter ? meter() : 0);
        preparing = done > 0 ? preparing : running.Elapsed();
        outlook = Outlook(done, running.Elapsed() - preparing);
      } catch (const std::exception& error) {
        SayVerbose(error.what());
      }
      Say(fmt::format("  {} so far{}{}: {}", Minutes(running.Elapsed()),
                      outlook.empty() ? "" : ", ", outlook, title));
    }
  });
}

}  // namespace fraglab
