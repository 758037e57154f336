#include "campaign/attempt.h"

#include <fmt/format.h>

#include "evidence/console.h"
#include "ownership/runs.h"
#include "program/step.h"
#include "report/phrases.h"
#include "trial/suite.h"
#include "trial/trial.h"
#include "util/progress.h"
#include "util/resources.h"

namespace fraglab {
namespace {

constexpr uint64_t kLeastSpace = 256 << 10;
// QEMU's own, with TCG's translations and the images that it loads.
constexpr uint64_t kQemuMemory = 256 << 20;
// For a run at the desk, unless more are asked for: a developer has other work for the machine.
constexpr unsigned kMostJobsAtTheDesk = 4;

Trial Try(const CaseOnVariant& work, const Trial& identity, const Scenario& scenario,
          const fs::path& run_dir) {
  Trial trial = RunTrial(identity, scenario, work.machine, run_dir, work.snapshot);
  for (const fs::path& folder : {run_dir, fs::temp_directory_path()}) {
    if (fs::space(folder).available < kLeastSpace) {
      throw HarnessError(fmt::format("no space is left in {}", folder.string()));
    }
  }
  return trial;
}

void SetAside(const std::vector<std::string>& logs, const fs::path& run_dir, Trial& identity) {
  for (const std::string& log : logs) {
    identity.consoles.push_back(fs::path(log).replace_extension(".first-try.log"));
    fs::rename(run_dir / log, run_dir / identity.consoles.back());
  }
}

// Of a try that a kill or Ctrl-C cut short: keeps its consoles and events if they show trouble, and
// returns whether they do.
bool KeepTroubledTry(const fs::path& run_dir, Trial& identity) {
  const fs::path events = run_dir / "trials" / (identity.id + ".events.jsonl");
  bool troubled =
      fs::exists(events) && ReadFile(events).find(R"("event":"captured")") != std::string::npos;
  std::vector<std::string> logs;
  for (const std::string& guest : Scenario{.clients = program::kMostClients}.GuestNames()) {
    if (const fs::path log = fs::path("consoles") / identity.id / (guest + ".log");
        fs::exists(run_dir / log)) {
      logs.push_back(log);
      troubled |= !FindKernelReports(ReadFile(run_dir / log)).empty();
    }
  }
  if (!troubled) {
    RemoveConsoles(run_dir / "consoles" / identity.id);
    return false;
  }
  SetAside(logs, run_dir, identity);
  std::error_code absent;
  fs::rename(events, run_dir / "trials" / (identity.id + ".first-try.events.jsonl"), absent);
  return true;
}

// A clean second try must not hide what may be the kernel's doing.
Trial TryTwice(const CaseOnVariant& work, Trial identity, const Scenario& scenario,
               const fs::path& run_dir) {
  const bool troubled = KeepTroubledTry(run_dir, identity);
  Trial trial = Try(work, identity, scenario, run_dir);
  if (troubled && trial.outcome == Outcome::kClean) {
    trial.outcome = Outcome::kNotExercised;
    trial.reason = trial.missing_evidence =
        "a try that was cut short had stalled, or shows a kernel report";
  }
  if (troubled || trial.outcome != Outcome::kError || trial.guest_died || trial.workload_started) {
    return trial;
  }
  Say(fmt::format("{}: the harness failed, so it is tried once more: {}", identity.id,
                  trial.reason));
  identity.rig_errors.push_back(trial.reason);
  SetAside(trial.consoles, run_dir, identity);
  return Try(work, identity, scenario, run_dir);
}

}  // namespace

Runner RunnerInGuests(const fs::path& run_dir) {
  return {
      .trial =
          [run_dir](const CaseOnVariant& work, const Trial& identity, const Scenario& scenario) {
            Trial trial = TryTwice(work, identity, scenario, run_dir);
            Say(fmt::format("{}: {}: {} ({:.0f} s)", trial.id, Name(trial.outcome), trial.reason,
                            trial.seconds));
            return trial;
          },
      .suite =
          [run_dir](const SuiteOnVariant& work) {
            Suite suite = RunSuite(work.identity, work.spec, work.variant, work.machine, run_dir,
                                   work.snapshot);
            Say(fmt::format("{} {} on {}: {} ({:.0f} s) {}", suite.kind, suite.name, suite.variant,
                            Describe(CountCases(suite)), suite.seconds, suite.error));
            return suite;
          }};
}

// The two guests of a trial mostly wait for each other, so that one core serves both.
unsigned TrialsAtOnce(const Plan& plan, bool debug) {
  const uint64_t weight = debug ? 2 : 1;
  uint64_t memory = 2 * weight * kQemuMemory;
  unsigned cpus = plan.vm.Cpus(debug);
  bool hunts = !plan.experiments.empty();
  for (const Experiment& experiment : plan.experiments) {
    for (const Scenario& part : experiment.scenario.Parts()) {
      const int clients = part.hunt.seconds > 0 ? program::kMostClients : part.clients;
      memory = std::max(memory, (clients + 1) * (part.memory + weight * kQemuMemory));
      cpus = std::max<unsigned>(cpus, part.cpus);
      hunts &= part.hunt.seconds > 0;
    }
  }
  const bool at_the_desk = plan.name.empty() && !plan.decided;
  const unsigned cores = UsableCores();
  // A trial that is stalled, or waits out a fault, leaves its core idle. But one core cannot serve
  // two that do not.
  const unsigned spare = (at_the_desk || hunts) && cores > 1 ? 1 : 0;
  const uint64_t fit = std::min<uint64_t>((cores + spare) / cpus, UsableMemory() / memory);
  return std::clamp<uint64_t>(fit, 1, at_the_desk ? kMostJobsAtTheDesk : cores + spare);
}

}  // namespace fraglab
