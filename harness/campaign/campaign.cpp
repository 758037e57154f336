#include "campaign/campaign.h"

#include <fmt/chrono.h>

#include <random>

#include "campaign/attempt.h"
#include "campaign/merge.h"
#include "campaign/run_folder.h"
#include "kernel/recipe.h"
#include "ownership/runs.h"
#include "report/folder.h"
#include "report/phrases.h"
#include "result/json.h"
#include "util/interrupt.h"
#include "util/progress.h"
#include "util/regex.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

Night NightOf(const Plan& plan, const Session& session) {
  Night night{.plan = plan.name, .fingerprint = plan.Fingerprint(), .skipped = plan.skipped};
  for (const Experiment& experiment : plan.experiments) {
    night.rounds = std::max(night.rounds, experiment.rounds.least);
  }
  Require(FullMatch(session.shard, R"((\d+)/(\d+))", &night.shard, &night.shards) &&
              night.shard >= 1 && night.shard <= night.shards && night.shards <= kMostShards,
          fmt::format("--shard {}: write it as K/N, with K from 1 to N, and N at most {}",
                      session.shard, kMostShards));
  Require(night.shards == 1 || session.seed || session.resume,
          "--shard needs --seed, so that all shards make the same trials");
  return night;
}

// Those that are sure to run, in all shards.
uint64_t LeastTrials(const Work& work) {
  uint64_t trials = 0;
  for (const CaseOnVariant& entry : work.cases) {
    trials += entry.rounds.least;
  }
  return trials;
}

std::string WhatRuns(const Work& work, const Run& run, unsigned jobs) {
  if (work.suites.empty() && std::ranges::all_of(run.scenarios, &ScenarioResult::IsHunt)) {
    return fmt::format("hunting with {}, {} at a time, seed {}", run.accelerator, jobs, run.seed);
  }
  const bool open =
      run.night.shards == 1 && std::ranges::any_of(work.cases, [](const CaseOnVariant& entry) {
        return entry.rounds.most > entry.rounds.least;
      });
  return fmt::format("running {}{} and {}{} with {}, {} at a time, seed {}",
                     run.night.shards > 1 ? "a shard of " : "",
                     Counted(work.suites.size(), "suite"), Counted(LeastTrials(work), "trial"),
                     open ? ", or more if chance is not ruled out," : "", run.accelerator, jobs,
                     run.seed);
}

Meter WorkMeter(const Work& work, std::optional<Seconds> budget, Ledger& ledger) {
  const auto finished = [&ledger] {
    return static_cast<double>(
        ledger.Read([](const Run& run) { return run.trials.size() + run.suites.size(); }));
  };
  const double before = finished();
  const double all =
      static_cast<double>(LeastTrials(work) + work.suites.size()) /
      static_cast<double>(ledger.Read([](const Run& run) { return run.night.shards; }));
  return [=, clock = Stopwatch()] {
    return std::max(all > before ? (finished() - before) / (all - before) : 0,
                    budget ? clock.Elapsed() / *budget : 0);
  };
}

void SayVerdicts(Run run) {
  Judge(run);
  for (const ScenarioResult& scenario : run.scenarios) {
    Say(fmt::format("verdict on {}, before the suites are in: {}", scenario.name,
                    VerdictOf(scenario)));
  }
}

}  // namespace

Campaign::Campaign(Plan plan, Session session)
    : plan_(std::move(plan)),
      session_(std::move(session)),
      run_{.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
           .command = session_.command_line,
           .seed = session_.seed.value_or(std::random_device()()),
           .night = NightOf(plan_, session_)} {
  if (!session_.out.empty()) {
    PartsOfRun(session_.out);
  }
  for (const auto& [name, reason] : plan_.skipped) {
    Say(fmt::format("skipping {}: {}", name, reason));
  }
}

void Campaign::Build() {
  cache_.emplace();
  // A later kernel's mistakes are told before the first is built.
  for (size_t kernel = 1; kernel < plan_.kernels.size(); ++kernel) {
    CheckRequest(plan_.Request(kernel));
  }
  std::vector<std::vector<Bootable>> built(plan_.kernels.size());
  for (size_t kernel = 0; kernel < built.size(); ++kernel) {
    MachineOptions machines = plan_.Machines(kernel);
    // Or a run could have kernels on different ones.
    machines.chosen = kernel > 0 ? std::optional(built[0].at(0).accelerator) : std::nullopt;
    built[kernel] = PrepareVariants(machines);
  }
  run_.accelerator_reason = built[0].at(0).accelerator.reason;
  run_.versions = {{"fraglab", FRAGLAB_VERSION}, {"qemu", QemuVersion()}};
  work_ = WorkOf(plan_, built, session_.program, run_);
}

void Campaign::RecordFalseStart(const std::string& reason) const {
  const fs::path dir = CreateRunFolder(session_.out, run_.started, session_.results);
  Run run = {
      .started = run_.started, .command = run_.command, .seed = run_.seed, .night = run_.night};
  run.night.problems = {reason};
  WriteReports(Ledger(run, dir).Close(Ending::kCutShort), dir);
}

void Campaign::TakeOver(const fs::path& dir) {
  Run earlier = LoadLedger(dir);
  run_.seed = session_.seed.value_or(earlier.seed);
  const std::string mismatch =
      earlier.night.shard == run_.night.shard
          ? Mismatch(earlier, run_)
          : fmt::format("it is shard {}/{}", earlier.night.shard, earlier.night.shards);
  Require(mismatch.empty(), fmt::format("cannot resume {}: {}", dir.string(), mismatch));
  run_.started = earlier.started;
  run_.seconds = earlier.seconds;
  run_.trials = std::move(earlier.trials);
  run_.suites = std::move(earlier.suites);
  Say(fmt::format("resuming {}, which has {}", dir.string(), Counted(run_.trials.size(), "trial")));
}

ExitCode Campaign::Execute(const Conclusion& conclude) {
  const fs::path last = session_.out.empty() ? session_.results / "latest" : session_.out;
  // The lock comes first where the folder is known, so that a run under way is not moved aside.
  std::optional<FileLock> lock;
  if (!session_.out.empty()) {
    lock.emplace(last / ".lock");
  }
  const bool resuming =
      session_.resume && fs::exists(last / "run.json") && !LoadRun(last).variants.empty();
  Require(resuming || run_.night.shards == 1 || session_.seed,
          fmt::format("{} has no shard to resume, and a new one needs --seed", last.string()));
  const fs::path dir = resuming ? fs::canonical(last)
                                : CreateRunFolder(session_.out, run_.started, session_.results);
  if (!lock) {
    lock.emplace(dir / ".lock");
  }
  if (resuming) {
    TakeOver(dir);
  }

  const Limits limits{
      session_.jobs.value_or(TrialsAtOnce(plan_, run_.debug)),
      plan_.budget ? std::optional(*plan_.budget -
                                   (plan_.budget_covers_builds ? clock_.Elapsed() : Seconds(0)))
                   : std::nullopt,
      plan_.decided, SayVerdicts};
  Say(WhatRuns(work_, run_, limits.jobs));
  // This shard's.
  const size_t suites =
      (work_.suites.size() + run_.night.shards - run_.night.shard) / run_.night.shards;
  Ledger ledger(std::move(run_), dir);
  const auto end = [&](Ending ending) {
    const Run& run = ledger.Close(ending, suites);
    WriteReports(run, dir);
    return conclude(run, dir);
  };
  bool spent = false;
  try {
    const Step step("running the guests", WorkMeter(work_, limits.budget, ledger));
    spent = RunWork(work_, limits, RunnerInGuests(dir), ledger);
  } catch (const std::exception&) {
    if (!plan_.decided) {
      Say("the finished trials are on disk: the same command with --resume goes on from them");
    }
    if (Interrupted()) {
      end(Ending::kCutShort);
    }
    throw;
  }
  return end(spent ? Ending::kBudgetSpent : plan_.decided ? Ending::kDecided : Ending::kComplete);
}

}  // namespace fraglab
