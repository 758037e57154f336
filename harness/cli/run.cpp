#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "campaign/agenda.h"
#include "campaign/attempt.h"
#include "cli/commands.h"
#include "cli/run_folder.h"
#include "kernel/cache.h"
#include "util/interrupt.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

const std::vector<std::string> kDefaultScenarios = {"sparse-write", "nfsd-read-stall"};

// Unless more are asked for: a developer has other work for the machine.
constexpr unsigned kMostJobs = 4;

std::vector<Subject> LoadSubjects(const RunOptions& options) {
  std::vector<Subject> subjects;
  std::set<std::string> names;
  const bool unnamed = options.scenarios.empty() && options.suite_names.empty();
  for (const auto& name : unnamed ? kDefaultScenarios : options.scenarios) {
    subjects.push_back(LoadSubject(name, options.guests));
    Require(names.insert(subjects.back().scenario.name).second,
            fmt::format("two scenarios are named '{}'", subjects.back().scenario.name));
  }
  return subjects;
}

std::vector<Bootable> Prepare(const RunOptions& options, const std::vector<Subject>& subjects,
                              const std::vector<SuiteSpec>& suites) {
  MachineOptions machines = WithVariants(options.guests.machines, subjects);
  for (const SuiteSpec& suite : suites) {
    machines.kernels.needs_rig |= suite.needs_rig;
    if (suite.from_kernel) {
      machines.kernels.kernel_selftests.push_back(suite.target);
    }
  }
  return PrepareVariants(machines);
}

}  // namespace

ExitCode RunCommand(const RunOptions& options) {
  const std::vector<Subject> subjects = LoadSubjects(options);
  const std::vector<SuiteSpec> suites =
      options.suites.value_or(options.scenarios.empty() || !options.suite_names.empty())
          ? LoadSuites(options.suite_names)
          : std::vector<SuiteSpec>();
  CheckOutFolder(options.session);
  const CacheLock cache;
  const std::vector<Bootable> variants = Prepare(options, subjects, suites);
  Run plan = BeginRun(options.session);
  plan.kernel_source = options.guests.machines.kernels.source;
  Announce(variants, "", plan);
  std::vector<std::vector<Slot>> slots;
  for (const Subject& subject : subjects) {
    Announce(subject, options.trials.value_or(subject.scenario.trials), plan);
    slots.push_back(SlotsOf(subject, variants));
  }
  Recorder recorder(plan, CreateRunFolder(options.session.out, plan.started));

  std::vector<Bootable> testers = variants;
  std::erase_if(testers, [&](const Bootable& variant) {
    return !RunsAll(options.guests.machines, variant.kernel.variant);
  });
  Agenda agenda(recorder, options.fresh);
  for (size_t i = 0; i < subjects.size(); ++i) {
    agenda.AddTrials(slots[i], plan.scenarios[i].planned_trials, options.session.program);
  }
  const size_t trials = agenda.size();
  // Last, as they keep all cores busy to the end.
  agenda.AddSuites(suites, testers);
  Say(fmt::format("running {} and {} with {}, seed {}", Counted(agenda.size() - trials, "suite"),
                  Counted(trials, "trial"), plan.accelerator, plan.seed));
  // A stalled trial leaves its core idle.
  const unsigned usual = std::min(TrialsAtOnce(subjects, plan.debug, /*spare=*/1), kMostJobs);
  try {
    agenda.Run(options.session.jobs.value_or(usual));
  } catch (const Error&) {
    if (Interrupted()) {
      Conclude(recorder.Close(false), recorder.dir(), options.session.json);
    }
    throw;
  }
  return Conclude(recorder.Close(true), recorder.dir(), options.session.json);
}

}  // namespace fraglab
