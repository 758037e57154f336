#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <thread>

#include "doctor/mirror.h"
#include "doctor/wait.h"
#include "hosttools/commands.h"
#include "intake/bundle.h"
#include "intake/hosts.h"
#include "report/diagnosis.h"
#include "util/interrupt.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

using doctor::Diagnosis;
using doctor::Host;
using doctor::Input;
using doctor::Snapshot;

const std::string kForThisHost = "to examine this host, redirect standard input from /dev/null";

// `dmesg | fraglab doctor`, however long dmesg takes. An empty file with no name is what some
// programs give a child for no input.
bool StdinIsInput() {
  struct stat status = {};
  return ::fstat(STDIN_FILENO, &status) == 0 &&
         (S_ISFIFO(status.st_mode) ||
          (S_ISREG(status.st_mode) && (status.st_size > 0 || status.st_nlink > 0)));
}

Input ReadStdin() {
  if (pollfd input = {.fd = STDIN_FILENO, .events = POLLIN}; ::poll(&input, 1, 2000) == 0) {
    Say("waiting for standard input; " + kForThisHost);
  }
  Input input = doctor::ReadInput("-");
  Require(!input.host.known.empty(),
          fmt::format("{}; {}", fmt::join(input.host.unread, "; "), kForThisHost));
  return input;
}

Input ReadRoot(const DoctorOptions& options) {
  const std::string name = options.root.empty() ? "this host" : options.root.string();
  Say("examining " + name);
  Host host = HostOf(doctor::LoadRoot(options.root));
  if (options.interval) {
    const Seconds interval = ParseDuration(*options.interval);
    for (const Stopwatch waited; waited.Elapsed() < interval;
         std::this_thread::sleep_for(Seconds(0.02))) {
      ThrowIfInterrupted();
    }
    const Host earlier = std::exchange(host, HostOf(doctor::LoadRoot(options.root)));
    host.Since(earlier, interval.count());
  }
  return {name, true, std::move(host)};
}

std::vector<Host> Examine(const DoctorOptions& options) {
  Require(!options.interval ||
              (options.root.empty() ? options.files.empty() : fs::is_directory(options.root)),
          "--interval needs the live host, or a --root directory that changes");
  std::vector<Input> inputs;
  if (options.files.empty() && options.root.empty() && !options.interval && StdinIsInput()) {
    inputs.push_back(ReadStdin());
  } else if (options.files.empty() || !options.root.empty()) {
    inputs.push_back(ReadRoot(options));
  }
  for (const std::string& name : std::set(options.files.begin(), options.files.end())) {
    inputs.push_back(doctor::ReadInput(name));
  }
  for (Input& input : inputs) {
    if (input.host.known.empty() && input.host.unread.empty()) {
      input.host.unread = {input.path.string() + " has nothing that is checked"};
    }
  }
  std::vector<Host> hosts = HostsOf(std::move(inputs));
  Require(std::ranges::any_of(hosts, [](const Host& host) { return !host.known.empty(); }),
          fmt::format("{}", fmt::join(hosts.front().unread, "; ")));
  return hosts;
}

ExitCode Wait(const DoctorOptions& options) {
  const fs::path root = options.root.empty() ? "/" : options.root;
  const Stopwatch waited;
  const bool ready = doctor::WaitForLink(root, options.wait, ParseDuration(options.timeout));
  const std::string trouble = ready ? "" : LinkTrouble(HostOf(doctor::LoadRoot(options.root)));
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
    Snapshot snapshot = doctor::LoadRoot(options.root);
    const size_t files = WriteBundle(snapshot, options.collect);
    std::ranges::for_each(snapshot.unread, Say);
    Say(
        fmt::format("wrote {}. It has the host's addresses, NFS mounts and lines of its logs: read "
                    "it before you send it",
                    options.collect.string()));
    Print(options.json ? nlohmann::json{{"files", files}}.dump(2) + "\n" : "");
    return snapshot.unread.empty() ? ExitCode::kOk : ExitCode::kInconclusive;
  }
  const std::vector<Host> hosts = Examine(options);
  if (!options.scenario.empty()) {
    Require(hosts.size() == 1, "--scenario mirrors one host, and the input is of several");
    const std::string text = MirrorScenario(hosts.front());
    WriteAll(Open(options.scenario, O_WRONLY | O_CREAT | O_EXCL, ExitCode::kBadInput).get(), text,
             options.scenario);
    Say(fmt::format("wrote {}, for `fraglab run`", options.scenario.string()));
  }
  ExitCode worst = ExitCode::kOk;
  for (const Host& host : hosts) {
    const Diagnosis diagnosis = Diagnose(host);
    if (const ExitCode code = ExitCodeOf(host, diagnosis);
        code != ExitCode::kOk && worst != ExitCode::kFinding) {
      worst = code;
    }
    if (!options.json) {
      Print(hosts.size() == 1 ? DiagnosisText(host, diagnosis)
                              : fmt::format("== {}\n{}\n", PrintableMessage(host.origin),
                                            DiagnosisText(host, diagnosis)));
    }
  }
  Print(options.json ? ToJson(hosts) : "");
  return worst;
}

}  // namespace fraglab
