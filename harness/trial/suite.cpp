#include "trial/suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "evidence/console.h"
#include "evidence/ktap.h"
#include "guest/snapshot.h"
#include "kernel/decode.h"
#include "scenario/debug.h"
#include "util/interrupt.h"

namespace fraglab {
namespace {

std::string RunTarget(Guest& guest, const SuiteSpec& spec, Seconds limit) {
  if (spec.kind == SuiteKind::kKunit) {
    guest.Run({"modprobe", spec.target}, limit);
    std::string results = guest.Run({"sh", "-c", "cat /sys/kernel/debug/kunit/*/results"});
    // What a loaded module can still reach is no leak.
    guest.Run({"rmmod", spec.target});
    return results;
  }
  const std::string test = (spec.from_kernel ? "net:" : "net/memfrag:") + spec.target;
  // The runner reopens /dev/stdout, which keeps its lines in order only on a pipe. Its exit
  // status just repeats what the KTAP says.
  return guest.Run({"sh", "-c", R"(/selftests/run_kselftest.sh -t "$0" | cat)", test}, limit);
}

std::string RunInGuest(const SuiteSpec& spec, const Machine& usual, const fs::path& log,
                       bool snapshot) {
  const Machine machine = spec.icount ? usual.Counting() : usual;
  const TempDir sockets;
  Snapshot booted = snapshot && Snapshot::Suits(machine) ? Snapshot(machine, "suite") : Snapshot();
  QemuGuest guest(booted.Restored({.name = "suite",
                                   .machine = machine,
                                   .sockets = sockets.path(),
                                   .console_log = fs::absolute(log)}));
  booted.Save({&guest});
  std::string ktap =
      RunTarget(guest, spec, Seconds(spec.timeout * (machine.debug ? kDebugSlowdown : 1)));
  guest.ScanForLeaks();
  return ktap;
}

}  // namespace

CaseStatus StatusOf(const KtapCase& test) {
  if (test.status == KtapCase::Status::kSkip) {
    return CaseStatus::kSkip;
  }
  return test.status == KtapCase::Status::kPass ? CaseStatus::kPass : CaseStatus::kFail;
}

Suite RunSuite(Suite suite, const SuiteSpec& spec, const VariantResult& variant,
               const Machine& machine, const fs::path& run_dir, bool snapshot) {
  const Stopwatch clock;
  const fs::path log = run_dir / suite.console;
  fs::create_directories(log.parent_path());
  std::string printed;
  try {
    printed = RunInGuest(spec, machine, log, snapshot);
    const Ktap ktap = ParseKtap(printed);
    for (const KtapCase& test : ktap.cases) {
      const bool shows_fix = variant.may_be_fixed && StatusOf(test) == CaseStatus::kPass;
      const bool lacks_fix =
          variant.role != VariantRole::kCandidate && NeedsFix(spec, test.name) && !shows_fix;
      suite.cases.push_back({test.name, StatusOf(test), lacks_fix, test.log});
    }
    suite.error = fmt::to_string(fmt::join(ktap.problems, "; "));
  } catch (const std::exception& error) {
    ThrowIfInterrupted();
    suite.error = error.what();
  }
  if (const auto reports = FindKernelReports(fs::exists(log) ? ReadFile(log) : "");
      !reports.empty()) {
    suite.oops = DecodeStacks(reports[0].text, machine.vmlinux);
  }
  // KUnit prints to the console itself, but a kselftest to the agent.
  if (spec.kind != SuiteKind::kKunit && !printed.empty()) {
    WriteFile(log, ReadFile(log) + "\n--- the test's output ---\n" + printed);
  }
  suite.seconds = clock.Elapsed().count();
  return suite;
}

}  // namespace fraglab
