#include "trial/trial.h"

#include <nlohmann/json.hpp>

#include "bringup/disks.h"
#include "bringup/settings.h"
#include "evidence/console.h"
#include "kernel/decode.h"
#include "trial/observer.h"
#include "trial/record.h"
#include "trial/schedule.h"
#include "trial/testbed.h"
#include "util/interrupt.h"
#include "util/parallel.h"

namespace fraglab {
namespace {

// In all guests at once.
void ForEachGuest(const Topology& guests,
                  const std::function<void(size_t index, const Topology::Member&)>& work) {
  RunParallel(
      guests.size(), [&](size_t i) { work(i, guests.begin()[static_cast<ptrdiff_t>(i)]); },
      guests.size());
}

void Exercise(Testbed& testbed, TrialContext trial) {
  const event::Up up = testbed.BringUp();
  trial.log.Add("", up);
  std::vector<std::optional<Observer>> observers(trial.guests.size());
  trial.on_reboot = [&](const Topology::Member& member) {
    observers[&member - &*trial.guests.begin()].emplace(trial, member);
  };
  ForEachGuest(trial.guests, [&](size_t i, const Topology::Member& member) {
    // Trials that go on from one snapshot would otherwise share whatever luck its boot had.
    member.guest->Call({{"op", "perturb"}, {"seed", trial.seed ^ (uint64_t{i} << 56)}});
    if (WantsShares(trial.scenario)) {
      MountShares(*member.guest, trial.scenario);
    }
    observers[i].emplace(trial, member);
  });
  for (const std::string& text : SettingsNotInForce(trial.scenario, trial.guests, up.mount)) {
    trial.log.Add("", event::Unmet{text});
  }
  RunSchedule(trial, [&] {
    ForEachGuest(trial.guests, [&](size_t i, const Topology::Member&) { observers[i]->Finish(); });
  });
  testbed.ScanForLeaks();
}

}  // namespace

Trial RunTrial(Trial trial, const Scenario& scenario, const Machine& machine,
               const fs::path& run_dir, bool snapshot) {
  const Stopwatch took;
  const fs::path logs = fs::path("consoles") / trial.id;
  trial.events = fs::path("trials") / (trial.id + ".events.jsonl");
  fs::create_directories(run_dir / logs);
  fs::create_directories(run_dir / "trials");
  RealClock clock;
  EventLog log(clock, run_dir / trial.events);
  try {
    Testbed testbed(scenario, machine, run_dir / logs, clock, {.snapshot = snapshot});
    Exercise(testbed, {.scenario = scenario,
                       .guests = testbed.guests(),
                       .log = log,
                       .seed = trial.seed,
                       .output = run_dir / OutputDirOf(trial)});
    log.DropTrace();
  } catch (const std::exception& error) {
    ThrowIfInterrupted();
    const auto* lost = dynamic_cast<const GuestLost*>(&error);
    log.Add("", event::Aborted{error.what(), lost != nullptr && lost->by_itself()});
  }
  for (const std::string& guest : scenario.GuestNames()) {
    if (const fs::path console = logs / (guest + ".log"); fs::exists(run_dir / console)) {
      trial.consoles.push_back(console);
      for (const KernelReport& report : FindKernelReports(ReadFile(run_dir / console))) {
        log.Add(guest, event::KernelReported{report.title, Signature(report),
                                             DecodeStacks(report.text, machine.vmlinux),
                                             report.hung_task});
      }
    }
  }
  trial.seconds = took.Elapsed().count();
  return RecordOf(std::move(trial), scenario, log.events());
}

}  // namespace fraglab
