#include "campaign/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/folder.h"
#include "result/json.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

fs::path FileOf(const Trial& trial) {
  return fs::path("trials") / (trial.id + ".json");
}

// Keeps what verdicts and tables are made from.
Trial Abridged(Trial trial, const std::set<std::string>& counters) {
  trial.details = FileOf(trial);
  trial.timeline = std::vector<Sample>();
  trial.failure_sites = std::vector<FailureSite>();
  trial.failed_writes = std::vector<FailedWrite>();
  std::string().swap(trial.oops);
  std::string().swap(trial.output);
  std::erase_if(trial.counters, [&](const auto& item) { return !counters.contains(item.first); });
  return trial;
}

std::set<std::string> CountersInUse(const std::vector<ScenarioResult>& scenarios) {
  std::set<std::string> counters = {"client.rpc_enobufs"};
  for (const ScenarioResult& scenario : scenarios) {
    for (const auto& [key, value] : scenario.settings) {
      if (key.starts_with("evidence.")) {
        counters.insert(key.substr(key.find('.') + 1));
      }
    }
    counters.merge(CountersInUse(scenario.cases));
  }
  return counters;
}

// With the budget spent, a case answers for the rounds that all its variants finished.
void CutPlanShort(const Run& run, const ScenarioResult& scenario, ScenarioResult& part) {
  for (const Tally& side : TalliesOf(run, scenario, part)) {
    const uint64_t rounds =
        std::ranges::count_if(side.trials, [](const Trial* trial) { return trial->probe <= 1; });
    part.planned_trials = std::min(part.planned_trials, std::max<uint64_t>(rounds, 1));
  }
}

}  // namespace

void SortTrials(std::vector<Trial>& trials) {
  std::ranges::sort(trials, {},
                    [](const Trial& trial) { return std::pair(trial.job, trial.probe); });
}

Run LoadNight(const fs::path& dir) {
  Run run = LoadRun(dir);
  Require(!run.night.plan.empty(),
          fmt::format("{} was not made by `fraglab nightly`", dir.string()));
  const std::set<std::string> counters = CountersInUse(run.scenarios);
  std::set<fs::path> listed;
  for (Trial& trial : run.trials) {
    listed.insert(dir / FileOf(trial));
    if (fs::exists(dir / FileOf(trial))) {
      trial = Abridged(std::move(trial), counters);
    }
  }
  if (fs::exists(dir / "trials")) {
    for (const fs::path& file : fs::directory_iterator(dir / "trials")) {
      if (file.extension() == ".json" && !listed.contains(file)) {
        run.trials.push_back(Abridged(LoadTrial(file), counters));
      }
    }
  }
  SortTrials(run.trials);
  return run;
}

Ledger::Ledger(Run run, fs::path dir)
    : run_(std::move(run)), dir_(std::move(dir)), earlier_seconds_(run_.seconds) {
  fs::create_directories(dir_ / "trials");
  Save();
}

std::optional<Outcome> Ledger::Find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(run_.trials, id, &Trial::id);
  return found == run_.trials.end() ? std::nullopt : std::optional(found->outcome);
}

void Ledger::Add(const Trial& trial) {
  ReplaceFile(dir_ / FileOf(trial), TrialJson(trial));
  const std::scoped_lock lock(mutex_);
  run_.trials.push_back(Abridged(trial, CountersInUse(run_.scenarios)));
  SortTrials(run_.trials);
  Save();
}

const Run& Ledger::Close(bool complete, bool budget_spent) {
  const std::scoped_lock lock(mutex_);
  run_.complete = complete;
  run_.night.budget_spent = budget_spent;
  if (budget_spent) {
    for (ScenarioResult& scenario : run_.scenarios) {
      CutPlanShort(run_, scenario, scenario);
      for (ScenarioResult& part : scenario.cases) {
        CutPlanShort(run_, scenario, part);
      }
    }
  } else if (complete && run_.night.shards > 1) {
    // These fell wholly to other shards.
    std::erase_if(run_.scenarios, [&](const ScenarioResult& scenario) {
      return std::ranges::count(run_.trials, scenario.name, &Trial::scenario) == 0;
    });
  }
  std::set<std::tuple<std::string, std::string, std::string, Outcome, std::string>> kinds;
  for (Trial& trial : run_.trials) {
    if (kinds
            .emplace(trial.scenario, trial.case_name, trial.variant, trial.outcome, trial.signature)
            .second &&
        fs::exists(dir_ / FileOf(trial))) {
      trial = LoadTrial(dir_ / FileOf(trial));
    }
  }
  Save();
  return run_;
}

void Ledger::Save() {
  run_.seconds = earlier_seconds_ + clock_.Elapsed().count();
  Judge(run_);
  WriteRunJson(run_, dir_);
}

}  // namespace fraglab
