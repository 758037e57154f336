#include "campaign/merge.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/ledger.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

void Join(Run& whole, Run shard) {
  whole.started = std::min(whole.started, shard.started);
  whole.seconds = std::max(whole.seconds, shard.seconds);
  whole.night.budget_spent |= shard.night.budget_spent;
  if (whole.accelerator.find(shard.accelerator) == std::string::npos) {
    whole.accelerator += " and " + shard.accelerator;
  }
  for (ScenarioResult& scenario : shard.scenarios) {
    if (std::ranges::count(whole.scenarios, scenario.name, &ScenarioResult::name) == 0) {
      whole.scenarios.push_back(std::move(scenario));
    }
  }
  std::ranges::move(shard.suites, std::back_inserter(whole.suites));
  std::ranges::move(shard.trials, std::back_inserter(whole.trials));
}

// As one machine would have them, before any budget cut them short.
void RestorePlan(Run& whole) {
  std::ranges::stable_sort(whole.scenarios, {}, [&](const ScenarioResult& scenario) {
    return std::ranges::find(whole.trials, scenario.name, &Trial::scenario);
  });
  const auto restore = [&](ScenarioResult& part) {
    part.planned_trials = std::max(whole.night.rounds, part.planned_trials);
    part.significance =
        part.significance > 0 ? part.significance : SignificanceFor(whole.night.rounds);
  };
  for (ScenarioResult& scenario : whole.scenarios) {
    restore(scenario);
    std::ranges::for_each(scenario.cases, restore);
  }
}

}  // namespace

std::string Mismatch(const Run& first, const Run& second) {
  if (first.night.fingerprint != second.night.fingerprint) {
    return "the plans or their scenarios differ";
  }
  if (first.seed != second.seed) {
    return fmt::format("the seeds are {} and {}", first.seed, second.seed);
  }
  if (first.night.shards != second.night.shards) {
    return fmt::format("the plan is split {} ways and {} ways", first.night.shards,
                       second.night.shards);
  }
  return std::ranges::equal(first.variants, second.variants, {}, &VariantResult::key,
                            &VariantResult::key)
             ? ""
             : "the kernels are different builds";
}

Run JoinShards(const std::vector<fs::path>& shards) {
  Run whole;
  std::map<uint64_t, fs::path> seen;
  std::vector<std::string> problems;
  for (const fs::path& dir : shards) {
    Run shard = LoadLedger(dir);
    Require(!shard.night.plan.empty(),
            fmt::format("{} was not made by `fraglab nightly`", dir.string()));
    const Night night = shard.night;
    Require(night.shard >= 1 && night.shard <= night.shards && night.shards <= kMostShards,
            fmt::format("{} claims to be shard {} of {}", dir.string(), night.shard, night.shards));
    const std::string mismatch = seen.empty() ? "" : Mismatch(whole, shard);
    Require(mismatch.empty(), fmt::format("{} and {} are not shards of one night: {}",
                                          shards.front().string(), dir.string(), mismatch));
    const auto [other, fresh] = seen.emplace(night.shard, dir);
    Require(fresh, fmt::format("shard {}/{} is doubled: it is in {} and in {}", night.shard,
                               night.shards, other->second.string(), dir.string()));
    if (!shard.complete) {
      problems.push_back(fmt::format("shard {}/{} did not finish", night.shard, night.shards));
    } else if (night.budget_spent && shard.trials.empty() && shard.suites.empty()) {
      problems.push_back(fmt::format("shard {}/{} spent its budget before its first trial",
                                     night.shard, night.shards));
    }
    if (seen.size() == 1) {
      whole = std::move(shard);
    } else {
      Join(whole, std::move(shard));
    }
  }
  for (uint64_t shard = 1; shard <= whole.night.shards; ++shard) {
    if (!seen.contains(shard)) {
      problems.push_back(fmt::format("shard {}/{} is missing", shard, whole.night.shards));
    }
  }
  SortTrials(whole.trials);
  std::ranges::sort(whole.suites, {}, &Suite::job);
  RestorePlan(whole);
  whole.night.shard = whole.night.shards = 1;
  whole.night.problems = problems;
  whole.complete = false;
  return whole;
}

Run WriteMerged(const Run& joined, const std::vector<fs::path>& shards, const fs::path& out) {
  for (const fs::path& dir : shards) {
    for (const char* name : {"trials", "consoles"}) {
      if (fs::exists(dir / name)) {
        fs::copy(dir / name, out / name,
                 fs::copy_options::recursive | fs::copy_options::overwrite_existing);
      }
    }
  }
  return Ledger(joined, out)
      .Close(joined.night.budget_spent ? Ending::kBudgetSpent : Ending::kComplete);
}

}  // namespace fraglab
