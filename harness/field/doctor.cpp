#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <thread>

#include "doctor/inputs.h"
#include "doctor/mirror.h"
#include "doctor/wait.h"
#include "field/commands.h"
#include "report/diagnosis.h"
#include "util/interrupt.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

using namespace doctor;

constexpr int kStdinMilliseconds = 2000;

Snapshot Look(const DoctorOptions& options) {
  return options.root.empty() ? TakeLiveSnapshot() : LoadRoot(options.root);
}

Host HostOf(const Snapshot& files) {
  Host host;
  ReadSnapshot(files, host);
  return host;
}

// `dmesg | fraglab doctor`. Under cron or ssh, stdin is an empty file or pipe.
bool StdinHasData() {
  struct stat status = {};
  pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  int waiting = 0;
  return ::fstat(STDIN_FILENO, &status) == 0 &&
         (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)) &&
         ::poll(&input, 1, kStdinMilliseconds) > 0 &&
         ::ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting != 0;
}

Host Examine(DoctorOptions options) {
  if (options.files.empty() && options.root.empty() && !options.interval && StdinHasData()) {
    options.files = {"-"};
  }
  Host host;
  if (options.files.empty() || !options.root.empty()) {
    Say("examining " + (options.root.empty() ? "this host" : options.root.string()));
    host = HostOf(Look(options));
  }
  if (options.interval) {
    Require(options.root.empty() ? options.files.empty() : fs::is_directory(options.root),
            "--interval needs the live host, or a --root folder that changes");
    const Seconds interval = ParseDuration(*options.interval);
    for (const Stopwatch waited; waited.Elapsed() < interval;
         std::this_thread::sleep_for(Seconds(0.02))) {
      ThrowIfInterrupted();
    }
    const Host earlier = std::exchange(host, HostOf(Look(options)));
    host.Since(earlier, interval.count());
  }
  bool any = options.files.empty() || !options.root.empty();
  for (const std::string& name : options.files) {
    any = ReadInput(name, host) || any;
  }
  Require(any, fmt::format("{}", fmt::join(host.unread, "; ")));
  return host;
}

ExitCode Wait(const DoctorOptions& options) {
  const fs::path root = options.root.empty() ? "/" : options.root;
  const Stopwatch waited;
  const bool ready = WaitForLink(root, options.wait, ParseDuration(options.timeout));
  const std::string trouble =
      ready ? ""
            : LinkTrouble(HostOf(options.root.empty() ? TakeLiveSnapshot() : TakeSnapshot(root)));
  if (options.json) {
    const nlohmann::json answer = {{"link", options.wait},
                                   {"ready", ready},
                                   {"seconds", waited.Elapsed().count()},
                                   {"trouble", trouble}};
    Print(answer.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  } else {
    // In the words that kernels once used, so that a later look at the log finds them.
    Print(Printable(fmt::format("{}: link {} after {:.1f} s{}{}\n", options.wait,
                                ready ? "becomes ready" : "is not ready", waited.Elapsed().count(),
                                trouble.empty() ? "" : ": ", trouble)));
  }
  return ready ? ExitCode::kOk : ExitCode::kFinding;
}

}  // namespace

ExitCode DoctorCommand(const DoctorOptions& options) {
  if (!options.wait.empty()) {
    return Wait(options);
  }
  if (!options.collect.empty()) {
    const Snapshot files = Look(options);
    WriteBundle(files, options.collect);
    Say(fmt::format(
        "wrote {}. It has this host's addresses, mounts and log: read it before you send it",
        options.collect.string()));
    Print(options.json ? nlohmann::json{{"files", files.size()}}.dump(2) + "\n" : "");
    return ExitCode::kOk;
  }
  const Host host = Examine(options);
  if (!options.scenario.empty()) {
    const std::string text = MirrorScenario(host);
    WriteAll(Open(options.scenario, O_WRONLY | O_CREAT | O_EXCL, ExitCode::kBadInput).get(), text,
             options.scenario);
    Say(fmt::format("wrote {}, for `fraglab run`", options.scenario.string()));
  }
  const Diagnosis diagnosis = Diagnose(host);
  Print(options.json ? ToJson(host, diagnosis) : DiagnosisText(host, diagnosis));
  return ExitCodeOf(host, diagnosis);
}

}  // namespace fraglab
