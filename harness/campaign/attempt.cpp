#include "campaign/attempt.h"

#include <fmt/format.h>

#include "ownership/runs.h"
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

Trial TryTwice(const CaseOnVariant& work, Trial identity, const Scenario& scenario,
               const fs::path& run_dir) {
  // What a run that was killed left of this trial.
  RemoveConsoles(run_dir / "consoles" / identity.id);
  Trial first = Try(work, identity, scenario, run_dir);
  // A clean second try must not hide what may be the kernel's doing.
  if (first.outcome != Outcome::kError || first.guest_died || first.workload_started) {
    return first;
  }
  Say(fmt::format("{}: the harness failed, so it is tried once more: {}", identity.id,
                  first.reason));
  identity.rig_errors.push_back(first.reason);
  for (const std::string& log : first.consoles) {
    identity.consoles.push_back(fs::path(log).replace_extension(".first-try.log"));
    fs::rename(run_dir / log, run_dir / identity.consoles.back());
  }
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
            Say(fmt::format("{} {} on {}: {} of {} passed ({:.0f} s) {}", suite.kind, suite.name,
                            suite.variant,
                            std::ranges::count(suite.cases, CaseStatus::kPass, &SuiteCase::status),
                            suite.cases.size(), suite.seconds, suite.error));
            return suite;
          }};
}

// The two guests of a trial mostly wait for each other, so that one core serves both.
unsigned TrialsAtOnce(const Plan& plan, bool debug) {
  uint64_t memory = 0;
  for (const Experiment& experiment : plan.experiments) {
    for (const Scenario& part : experiment.scenario.Parts()) {
      memory = std::max(memory, part.memory);
    }
  }
  const bool at_the_desk = plan.name.empty() && !plan.decided;
  const unsigned cores = UsableCores();
  // A stalled trial leaves its core idle, but one core cannot serve two that are not.
  const unsigned spare = at_the_desk && cores > 1 ? 1 : 0;
  const unsigned weight = debug ? 2 : 1;
  const uint64_t fit = std::min<uint64_t>((cores + spare) / weight,
                                          UsableMemory() / (2 * (memory + weight * kQemuMemory)));
  return std::clamp<uint64_t>(fit, 1, at_the_desk ? kMostJobsAtTheDesk : cores);
}

}  // namespace fraglab
