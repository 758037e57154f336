#include "campaign/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/folder.h"
#include "result/json.h"
#include "util/text.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

fs::path FileOf(const Trial& trial) {
  return fs::path("trials") / (trial.id + ".json");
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

// Keeps what verdicts and tables are made from.
Trial Abridged(Trial trial, const Run& run) {
  if (run.night.plan.empty()) {
    return trial;
  }
  const std::set<std::string> counters = CountersInUse(run.scenarios);
  if (trial.stall) {
    trial.stall->state.clear();
  }
  trial.details = FileOf(trial);
  trial.timeline = std::vector<Sample>();
  trial.failure_sites = std::vector<FailureSite>();
  trial.failed_writes = std::vector<FailedWrite>();
  std::string().swap(trial.oops);
  std::string().swap(trial.output);
  std::erase_if(trial.counters, [&](const auto& item) { return !counters.contains(item.first); });
  return trial;
}

// In a run that ended early with good reason, a case answers for the rounds that all its variants
// finished.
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

Run LoadLedger(const fs::path& dir) {
  Run run = LoadRun(dir);
  std::set<fs::path> listed;
  for (Trial& trial : run.trials) {
    listed.insert(dir / FileOf(trial));
    if (fs::exists(dir / FileOf(trial))) {
      trial = Abridged(std::move(trial), run);
    }
  }
  if (fs::exists(dir / "trials")) {
    for (const fs::path& file : fs::directory_iterator(dir / "trials")) {
      if (file.extension() == ".json" && !listed.contains(file)) {
        run.trials.push_back(Abridged(LoadTrial(file), run));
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

void Ledger::PlanRound(const std::string& scenario, const std::string& case_name, uint64_t round) {
  const std::scoped_lock lock(mutex_);
  ScenarioResult& whole = *std::ranges::find(run_.scenarios, scenario, &ScenarioResult::name);
  ScenarioResult& part =
      case_name.empty() ? whole : *std::ranges::find(whole.cases, case_name, &ScenarioResult::name);
  part.planned_trials = std::max(part.planned_trials, round);
}

bool Ledger::HasSuite(uint64_t job) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(run_.suites, job, &Suite::job) > 0;
}

std::optional<Trial> Ledger::Find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(run_.trials, id, &Trial::id);
  return found == run_.trials.end() ? std::nullopt : std::optional(*found);
}

void Ledger::Add(Trial trial) {
  if (trial.violation) {
    trial.violation->seen_at = earlier_seconds_ + clock_.Elapsed().count();
  }
  ReplaceFile(dir_ / FileOf(trial), TrialJson(trial));
  const std::scoped_lock lock(mutex_);
  run_.trials.push_back(Abridged(std::move(trial), run_));
  SortTrials(run_.trials);
  Save();
}

void Ledger::Add(const Suite& suite) {
  const std::scoped_lock lock(mutex_);
  run_.suites.insert(std::ranges::upper_bound(run_.suites, suite.job, {}, &Suite::job), suite);
  Save();
}

const Run& Ledger::Close(Ending ending, size_t planned_suites) {
  const std::scoped_lock lock(mutex_);
  run_.night.budget_spent = ending == Ending::kBudgetSpent;
  if (run_.night.budget_spent && run_.suites.size() < planned_suites) {
    run_.night.problems.push_back(
        fmt::format("the budget was spent before {} ran",
                    Counted(planned_suites - run_.suites.size(), "suite")));
  }
  run_.complete = ending != Ending::kCutShort && run_.night.problems.empty();
  if (ending == Ending::kBudgetSpent || ending == Ending::kDecided) {
    for (ScenarioResult& scenario : run_.scenarios) {
      CutPlanShort(run_, scenario, scenario);
      for (ScenarioResult& part : scenario.cases) {
        CutPlanShort(run_, scenario, part);
      }
    }
  } else if (ending == Ending::kComplete && run_.night.shards > 1) {
    // These fell wholly to other shards.
    std::erase_if(run_.scenarios, [&](const ScenarioResult& scenario) {
      return std::ranges::count(run_.trials, scenario.name, &Trial::scenario) == 0;
    });
  }
  std::set<std::tuple<std::string, std::string, std::string, Outcome, std::string>> kinds;
  for (Trial& trial : run_.trials) {
    if (!trial.details.empty() &&
        kinds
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
