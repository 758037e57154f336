#include <fmt/format.h>
#include <re2/re2.h>

#include "campaign/attempt.h"
#include "campaign/history.h"
#include "campaign/merge.h"
#include "campaign/night.h"
#include "campaign/plan.h"
#include "cli/commands.h"
#include "cli/run_folder.h"
#include "kernel/cache.h"
#include "ownership/ownership.h"
#include "report/folder.h"
#include "report/index.h"
#include "result/json.h"
#include "util/interrupt.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

Night NightOf(const Plan& plan, const NightlyOptions& options) {
  Night night{.plan = plan.name,
              .fingerprint = plan.Fingerprint(),
              .rounds = static_cast<uint64_t>(plan.rounds),
              .skipped = plan.skipped};
  Require(RE2::FullMatch(options.shard, R"((\d+)/(\d+))", &night.shard, &night.shards) &&
              night.shard >= 1 && night.shard <= night.shards && night.shards <= kMostShards,
          fmt::format("--shard {}: write it as K/N, with K from 1 to N, and N at most {}",
                      options.shard, kMostShards));
  Require(night.shards == 1 || options.session.seed || options.resume,
          "--shard needs --seed, so that all shards make the same trials");
  return night;
}

// Builds the kernels, and describes them and the scenarios in `run`.
std::vector<Slot> Prepare(const Plan& plan, const std::string& accelerator, Run& run) {
  std::vector<Slot> slots;
  std::map<std::string, std::vector<Bootable>> built;
  for (const Subject& subject : plan.subjects) {
    if (!built.contains(subject.kernel)) {
      MachineOptions machines = WithVariants(subject.machines, plan.subjects);
      machines.accelerator = accelerator;
      Announce(built[subject.kernel] = PrepareVariants(machines), subject.kernel, run);
      run.kernel_source += (built.size() > 1 ? ", " : "") + subject.kernel;
    }
    Announce(subject, plan.rounds, run);
    std::ranges::move(SlotsOf(subject, built[subject.kernel]), std::back_inserter(slots));
  }
  return slots;
}

// Or the index would go on showing the night before.
void RecordFalseStart(Run run, const std::string& reason, const fs::path& nights) {
  run.variants.clear();
  run.night.problems = {reason};
  const fs::path dir = CreateRunFolder("", run.started, nights);
  WriteReports(Ledger(run, dir).Close(false, false), dir);
  UpdateHistory(nights, 0);
}

void TakeOver(const fs::path& dir, const Session& session, Run& run) {
  Run earlier = LoadNight(dir);
  run.seed = session.seed.value_or(earlier.seed);
  const std::string mismatch =
      earlier.night.shard == run.night.shard
          ? Mismatch(earlier, run)
          : fmt::format("it is shard {}/{}", earlier.night.shard, earlier.night.shards);
  Require(mismatch.empty(), fmt::format("cannot resume {}: {}", dir.string(), mismatch));
  run.started = earlier.started;
  run.seconds = earlier.seconds;
  run.trials = std::move(earlier.trials);
  Say(fmt::format("resuming {}, which has {}", dir.string(), Counted(run.trials.size(), "trial")));
}

}  // namespace

ExitCode NightlyCommand(const NightlyOptions& options) {
  const Stopwatch clock;
  const Session& session = options.session;
  const Plan plan = LoadPlan(options.plan);
  const std::optional<Seconds> budget =
      options.budget.empty() ? plan.budget : ParseDuration(options.budget);
  Run run = BeginRun(session);
  run.night = NightOf(plan, options);
  for (const auto& [name, reason] : plan.skipped) {
    Say(fmt::format("skipping {}: {}", name, reason));
  }
  const fs::path nights = fs::path("results/nightly") / plan.name;
  const bool indexed = session.out.empty() && run.night.shards == 1 && !options.build_only;
  CheckOutFolder(session);
  if (indexed) {
    RequireReplaceable(nights / "index.html", Product::kIndex);
  }
  const CacheLock cache;
  std::vector<Slot> slots;
  try {
    slots = Prepare(plan, options.accelerator, run);
  } catch (const Error& error) {
    if (indexed && !options.resume && !Interrupted()) {
      RecordFalseStart(run, error.what(), nights);
    }
    throw;
  }
  if (options.build_only) {
    Print(session.json ? ToJson(run)
                       : fmt::format("built {}\n", Counted(run.variants.size(), "kernel")));
    return ExitCode::kOk;
  }

  const fs::path last = session.out.empty() ? nights / "latest" : session.out;
  const bool resuming =
      options.resume && fs::exists(last / "run.json") && !LoadRun(last).variants.empty();
  Require(resuming || run.night.shards == 1 || session.seed,
          fmt::format("{} has no shard to resume, and a new one needs --seed", last.string()));
  // The lock comes first where the folder is known, so that a night under way is not moved aside.
  std::optional<FileLock> lock;
  if (resuming || !session.out.empty()) {
    lock.emplace(last / ".lock");
  }
  const fs::path dir =
      resuming ? fs::canonical(last) : CreateRunFolder(session.out, run.started, nights);
  if (resuming) {
    TakeOver(dir, session, run);
  } else if (!lock) {
    lock.emplace(dir / ".lock");
  }

  const Shift shift{.night = run.night,
                    .seed = run.seed,
                    .jobs = session.jobs.value_or(TrialsAtOnce(plan.subjects, run.debug)),
                    .budget = budget ? std::optional(*budget - clock.Elapsed()) : std::nullopt,
                    .program = session.program};
  Say(fmt::format("running {} of {} with {}, {} at a time, seed {}", Counted(plan.rounds, "round"),
                  Counted(slots.size(), "trial"), run.accelerator, shift.jobs, run.seed));
  Ledger ledger(std::move(run), dir);
  const auto run_trial = [&](const Slot& slot, const Trial& planned, const Scenario& scenario) {
    Trial trial = RunTrialWithRetry(planned, scenario, slot.machine, dir);
    SayOutcome(trial);
    return trial;
  };
  bool spent = false;
  try {
    spent = RunRounds(slots, shift, run_trial, ledger);
  } catch (const std::exception&) {
    Say("the finished trials are on disk: the same command with --resume goes on from them");
    if (Interrupted()) {
      Conclude(ledger.Close(false, false), dir, session.json);
      if (indexed) {
        UpdateHistory(nights, 0);
      }
    }
    throw;
  }
  const ExitCode code = Conclude(ledger.Close(true, spent), dir, session.json);
  if (indexed) {
    const std::string trends = IndexText(UpdateHistory(nights, plan.keep));
    Print(session.json ? "" : "\n" + trends);
  }
  return code;
}

ExitCode MergeCommand(const MergeOptions& options, bool json) {
  const auto& [shards, out] = options;
  const Run joined = JoinShards(shards);
  for (const fs::path& shard : shards) {
    Require(!fs::exists(out) || !fs::equivalent(shard, out), "--out is one of the shards");
  }
  for (const std::string& problem : joined.night.problems) {
    Say(problem);
  }
  return Conclude(WriteMerged(joined, shards, CreateRunFolder(out, joined.started)), out, json);
}

ExitCode HistoryCommand(const HistoryOptions& options, bool json) {
  const std::vector<NightSummary> nights = UpdateHistory(options.dir, options.keep);
  Print(json ? IndexJson(nights) : IndexText(nights));
  return DecidingNight(nights).standing;
}

}  // namespace fraglab
