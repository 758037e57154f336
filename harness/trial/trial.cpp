#include "trial/trial.h"

#include <fmt/format.h>

#include "evidence/console.h"
#include "kernel/decode.h"
#include "result/cause.h"
#include "trial/observer.h"
#include "trial/outcome.h"
#include "trial/schedule.h"
#include "trial/timeline.h"
#include "util/interrupt.h"

namespace fraglab {
namespace {

void Exercise(const Scenario& scenario, const Machine& machine, const fs::path& log_dir,
              bool snapshot, Trial& trial) {
  Rig rig(scenario, machine, log_dir, {.snapshot = snapshot});
  rig.BringUp();
  trial.link = rig.facts().link;
  trial.boot = rig.facts().boot;
  trial.mount = rig.facts().mount_options;
  Observer client(rig, rig.client(), scenario.link);
  Observer server(rig, rig.server(), scenario.link);
  TimelineRecorder timeline(rig, scenario);
  const std::unique_ptr<Workload> workload = MakeWorkload(rig, scenario, trial);
  const bool ended = RunSchedule(rig, scenario, *workload, trial);
  trial.timeline = timeline.Finish();
  client.Collect(trial);
  server.Collect(trial);
  if (ended) {
    for (const Fault& fault : scenario.faults) {
      if (fault.action == "reset") {
        rig.client().Sleep(Seconds(fault.after));
        rig.ResetServer();
      }
    }
    workload->Check();
  }
  trial.explained_bytes = ExplainedBytes(trial);
  Classify(scenario, trial);
  rig.ScanForLeaks();
}

}  // namespace

Trial RunTrial(Trial trial, const Scenario& scenario, const Machine& machine,
               const fs::path& run_dir, bool snapshot) {
  const Stopwatch clock;
  const fs::path logs = fs::path("consoles") / trial.id;
  fs::create_directories(run_dir / logs);
  try {
    Exercise(scenario, machine, run_dir / logs, snapshot, trial);
  } catch (const std::exception& error) {
    ThrowIfInterrupted();
    trial.outcome = Outcome::kError;
    trial.reason = error.what();
    const auto* lost = dynamic_cast<const GuestLost*>(&error);
    trial.guest_died = lost != nullptr && lost->by_itself();
  }
  // A kernel's report outranks all else, even if the guest lived on.
  for (const std::string guest : {"client", "server"}) {
    const fs::path log = logs / (guest + ".log");
    if (!fs::exists(run_dir / log)) {
      continue;
    }
    trial.consoles.push_back(log);
    const std::optional<Oops> oops = FindOops(ReadFile(run_dir / log));
    if (oops && trial.oops.empty()) {
      const std::string before =
          trial.outcome == Outcome::kError ? trial.reason : "in the " + guest;
      trial.reason = fmt::format("{}: {}", before, oops->title);
      trial.outcome = Outcome::kCrashed;
      trial.signature = Signature(*oops);
      trial.oops = DecodeStacks(oops->text, machine.vmlinux);
    }
  }
  trial.seconds = clock.Elapsed().count();
  return trial;
}

}  // namespace fraglab
