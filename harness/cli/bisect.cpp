#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <mutex>

#include "campaign/attempt.h"
#include "cli/commands.h"
#include "cli/run_folder.h"
#include "kernel/cache.h"
#include "kernel/series.h"
#include "kernel/variants.h"
#include "result/json.h"
#include "result/names.h"
#include "util/parallel.h"
#include "util/progress.h"
#include "util/text.h"
#include "verdict/bisection.h"
#include "verdict/statistics.h"

namespace fraglab {
namespace {

// The lowest rate that an earlier run's trials make likely.
double KnownRate(const BisectOptions& options, const Scenario& scenario,
                 const std::set<Outcome>& bad) {
  Rate rate;
  for (const Trial& trial : LoadRun(options.known).trials) {
    const bool failed = bad.contains(trial.outcome);
    if (trial.scenario == scenario.name && trial.case_name == scenario.case_name &&
        trial.variant == options.variant && (failed || trial.outcome == Outcome::kClean)) {
      rate = {rate.failures + (failed ? 1 : 0), rate.trials + 1};
    }
  }
  Require(rate.failures > 0, fmt::format("{} has no failure of {} on {}", options.known.string(),
                                         scenario.name, options.variant));
  return Confidence(rate).low;
}

// All that is the user's to mend, and that no other commit would do better with.
Subject CheckedSubject(BisectOptions& options) {
  KernelRequest& kernels = options.guests.machines.kernels;
  if (options.variant.empty()) {
    options.variant = kernels.fix_series ? "patched" : "stock";
  }
  kernels.variants = {FindVariant(options.variant).name};
  if (kernels.fix_series) {
    ReadSeries(*kernels.fix_series);
  }
  Require(fs::exists(fs::path(kernels.source) / "init/main.c"),
          fmt::format("'{}' is not a kernel work tree: run this in one, or give --kernel",
                      kernels.source));
  Subject subject = LoadSubject(options.scenario, options.guests);
  Require(subject.scenario.Parts().size() == 1,
          subject.scenario.name + " has several cases: give --case");
  Require(subject.scenario.Parts().front().search.from == 0,
          "a search cannot be bisected: give one MTU, with --set search.from=0 --set link.mtu=N");
  return subject;
}

ExitCode Answer(const Judgement& judgement, const std::vector<Trial>& trials, bool json) {
  nlohmann::json answer = {
      {"answer", judgement.word}, {"reason", judgement.why}, {"trials", nlohmann::json::array()}};
  for (const Trial& trial : trials) {
    answer["trials"].push_back(
        {{"id", trial.id}, {"seed", trial.seed}, {"outcome", Name(trial.outcome)}});
  }
  Print(json ? answer.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"
             : Printable(fmt::format("{}: {}\n", judgement.word, judgement.why)));
  return judgement.code;
}

}  // namespace

ExitCode BisectCommand(BisectOptions options) {
  const Subject subject = CheckedSubject(options);
  std::set<Outcome> bad;
  for (const std::string& name :
       options.bad.empty() ? std::vector<std::string>{"corrupt", "stalled"} : options.bad) {
    bad.insert(ParseOutcome(name));
  }
  const double rate = options.known.empty()
                          ? options.rate
                          : KnownRate(options, subject.scenario.Parts().front(), bad);
  const Bisection step{bad, TrialsToRuleOut(rate, options.confidence)};

  CheckOutFolder(options.session);
  const CacheLock cache;
  std::vector<Bootable> variants;
  try {
    variants = PrepareVariants(subject.machines);
  } catch (const UnfitTree& error) {
    return Answer({ExitCode::kBisectSkip, "skip", error.what()}, {}, options.session.json);
  }
  const Slot slot = SlotsOf(subject, variants).at(0);
  const Run run = BeginRun(options.session);
  // Not in the work tree, which would then differ from its commit.
  const fs::path dir = CreateRunFolder(options.session.out, run.started, CacheDir() / "bisect");
  Say(fmt::format("{} rule out a failure rate of {:.0f}% with {}% confidence; consoles are in {}",
                  Counted(step.clean_needed, "clean trial"), 100 * rate, 100 * options.confidence,
                  dir.string()));

  std::mutex mutex;
  std::vector<Trial> trials;
  const auto take_turn = [&](size_t job) {
    if (const std::scoped_lock lock(mutex); step.Decided(trials)) {
      return;
    }
    RunSlot(slot, {job, job + 1, run.seed, options.session.program},
            [&](const Trial& plan, const Scenario& scenario) {
              const Trial trial = RunTrialWithRetry(plan, scenario, slot.machine, dir);
              SayOutcome(trial);
              const std::scoped_lock lock(mutex);
              trials.push_back({.id = trial.id,
                                .seed = trial.seed,
                                .outcome = trial.outcome,
                                .reason = trial.reason});
              return trial.outcome;
            });
  };
  RunParallel(step.MostTrials(), take_turn,
              options.session.jobs.value_or(TrialsAtOnce({&subject, 1}, slot.machine.debug)));
  return Answer(step.Judge(trials), trials, options.session.json);
}

}  // namespace fraglab
