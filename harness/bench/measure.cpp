#include "bench/measure.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "guest/machines.h"
#include "util/regex.h"

namespace fraglab {
namespace {

// rusage would count QEMU too. 0 once the process has ended. `verify` and `scan` work in a fork.
uint64_t PeakMemory(pid_t pid) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/status", pid)), status, '\0');
  uint64_t kilobytes = 0;
  PartialMatch(status, R"(VmHWM:\s+(\d+))", &kilobytes);
  uint64_t peak = kilobytes << 10;
  std::error_code gone;
  const auto program = [&](pid_t of) {
    return fs::read_symlink(fmt::format("/proc/{}/exe", of), gone);
  };
  if (pid_t child = 0; std::ifstream(fmt::format("/proc/{0}/task/{0}/children", pid)) >> child &&
                       program(child) == program(pid)) {
    peak = std::max(peak, PeakMemory(child));
  }
  return peak;
}

}  // namespace

Cost CostOf(const Command& command) {
  const Stopwatch clock;
  Process process(command);
  Cost cost;
  std::optional<int> status;
  while (!(status = process.WaitFor(Seconds(0.005)))) {
    cost.memory = std::max(cost.memory, PeakMemory(process.pid()));
  }
  cost.status = *status;
  cost.seconds = clock.Elapsed().count();
  return cost;
}

Cost CostOf(Command command, int status) {
  const TempDir dir;
  const Fd log = Open(dir.path() / "log", O_WRONLY | O_CREAT);
  command.stderr_fd = log.get();
  const Cost cost = CostOf(command);
  if (cost.status != status) {
    throw HarnessError(fmt::format("`{}` exited with {}, not {}:\n{}", ShellWords(command.argv),
                                   cost.status, status, ReadFile(dir.path() / "log")));
  }
  return cost;
}

Command Fraglab(const fs::path& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), FRAGLAB);
  return {.argv = arguments, .cwd = folder};
}

double SecondsOf(const std::function<void()>& work) {
  const Stopwatch clock;
  work();
  return clock.Elapsed().count();
}

double SecondsOfDd(const std::string& file, bool direct) {
  return CostOf({{"dd", "if=" + file, "of=/dev/null", "bs=1M",
                  direct ? "iflag=direct" : "iflag=fullblock"}},
                0)
      .seconds;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

std::string MedianAndRange(const std::vector<double>& values) {
  return fmt::format("{:.2f} ({:.2f} to {:.2f})", Median(values), std::ranges::min(values),
                     std::ranges::max(values));
}

Machine MachineOf(const std::string& variant) {
  return PrepareVariants({.kernels = {.variants = {variant}}}).at(0).machine;
}

}  // namespace fraglab
