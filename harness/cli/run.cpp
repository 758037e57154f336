#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "campaign/attempt.h"
#include "campaign/ledger.h"
#include "campaign/slots.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/run_folder.h"
#include "kernel/cache.h"
#include "report/folder.h"
#include "trial/suite.h"
#include "trial/trial.h"
#include "util/interrupt.h"
#include "util/parallel.h"
#include "util/progress.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

const std::vector<std::string> kDefaultScenarios = {"sparse-write", "nfsd-read-stall"};

// Unless more are asked for: a developer has other work for the machine.
constexpr unsigned kMostJobs = 4;

using Tasks = std::vector<std::function<void()>>;

// Keeps run.json up to date, so that whatever has finished survives the process.
class Recorder {
 public:
  Recorder(Run run, fs::path dir) : run_(std::move(run)), dir_(std::move(dir)) {
    Update([](Run&) {});
  }

  void Update(const std::function<void(Run&)>& change) {
    const std::scoped_lock lock(mutex_);
    change(run_);
    run_.seconds = clock_.Elapsed().count();
    Judge(run_);
    WriteRunJson(run_, dir_);
  }

  // Results keep the order of their tasks, whichever ends first.
  void Add(size_t task, const Suite& suite) {
    Update([&](Run& run) {
      const auto place = suite_tasks_.insert(task).first;
      run.suites.insert(run.suites.begin() + std::distance(suite_tasks_.begin(), place), suite);
    });
  }
  void Add(const Trial& trial) {
    Update([&](Run& run) {
      run.trials.push_back(trial);
      SortTrials(run.trials);
    });
  }

  const Run& run() const { return run_; }
  const fs::path& dir() const { return dir_; }

 private:
  std::mutex mutex_;
  std::set<size_t> suite_tasks_;
  Stopwatch clock_;
  Run run_;
  fs::path dir_;
};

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
    if (suite.from_kernel) {
      machines.kernels.kernel_selftests.push_back(suite.target);
    }
  }
  return PrepareVariants(machines);
}

void AddSuite(const SuiteSpec& spec, const Bootable& variant, Recorder& recorder, Tasks& tasks) {
  tasks.emplace_back([&, task = tasks.size()] {
    const Suite suite = RunSuite(spec, variant.kernel.variant, variant.machine, recorder.dir());
    Say(fmt::format("{} {} on {}: {} of {} passed ({:.0f} s) {}", suite.kind, suite.name,
                    suite.variant,
                    std::ranges::count(suite.cases, CaseStatus::kPass, &SuiteCase::status),
                    suite.cases.size(), suite.seconds, suite.error));
    recorder.Add(task, suite);
  });
}

void AddTurn(const Slot& slot, const Turn& turn, Recorder& recorder, Tasks& tasks) {
  tasks.emplace_back([&, turn] {
    RunSlot(slot, turn, [&](const Trial& plan, const Scenario& scenario) {
      const Trial trial = RunTrial(plan, scenario, slot.machine, recorder.dir());
      recorder.Add(trial);
      SayOutcome(trial);
      return trial.outcome;
    });
  });
}

}  // namespace

ExitCode RunCommand(const RunOptions& options) {
  const std::vector<Subject> subjects = LoadSubjects(options);
  const std::vector<SuiteSpec> suites =
      options.suites.value_or(options.scenarios.empty() || !options.suite_names.empty())
          ? LoadSuites(options.suite_names)
          : std::vector<SuiteSpec>();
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

  Tasks tasks;
  for (const SuiteSpec& suite : suites) {
    for (const Bootable& variant : variants) {
      if (RunsAll(options.guests.machines, variant.kernel.variant)) {
        AddSuite(suite, variant, recorder, tasks);
      }
    }
  }
  const size_t suite_tasks = tasks.size();
  for (size_t i = 0; i < subjects.size(); ++i) {
    for (uint64_t round = 1; round <= plan.scenarios[i].planned_trials; ++round) {
      for (const Slot& slot : slots[i]) {
        AddTurn(slot, {tasks.size(), round, plan.seed, options.session.program}, recorder, tasks);
      }
    }
  }
  Say(fmt::format("running {} suites and {} trials with {}, seed {}", suite_tasks,
                  tasks.size() - suite_tasks, plan.accelerator, plan.seed));
  try {
    const unsigned usual = std::min(TrialsAtOnce(subjects, plan.debug), kMostJobs);
    RunParallel(
        tasks.size(), [&](size_t task) { tasks[task](); }, options.session.jobs.value_or(usual));
  } catch (const Error&) {
    if (Interrupted()) {
      Conclude(recorder.run(), recorder.dir(), options.session.json);
    }
    throw;
  }
  recorder.Update([](Run& run) { run.complete = true; });
  return Conclude(recorder.run(), recorder.dir(), options.session.json);
}

}  // namespace fraglab
