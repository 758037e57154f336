#include "verdict/tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "result/names.h"
#include "util/text.h"

namespace fraglab {

uint64_t Tally::Count(Outcome outcome) const {
  return std::ranges::count(trials, outcome, &Trial::outcome);
}

uint64_t Tally::Sum(uint64_t Trial::*field) const {
  uint64_t sum = 0;
  for (const Trial* trial : trials) {
    sum += trial->*field;
  }
  return sum;
}

int64_t Tally::Growth(const std::string& counter) const {
  int64_t sum = 0;
  for (const Trial* trial : trials) {
    sum += trial->Growth(counter);
  }
  return sum;
}

std::string Tally::Setting(const std::string& key) const {
  const auto found = part->settings.find(key);
  return found == part->settings.end() ? "" : found->second;
}

Rate Tally::FailureRate() const {
  Rate rate;
  for (const Trial* trial : trials) {
    const bool failed = IsFailure(trial->outcome) || trial->outcome == Outcome::kCrashed;
    if (trial->probe <= 1 && (failed || trial->outcome == Outcome::kClean)) {
      rate.failures += failed ? 1 : 0;
      ++rate.trials;
    }
  }
  return rate;
}

std::string Tally::Outcomes() const {
  std::string text;
  for (const Outcome outcome :
       {Outcome::kCorrupt, Outcome::kStalled, Outcome::kFailed, Outcome::kCrashed, Outcome::kClean,
        Outcome::kNotExercised, Outcome::kError}) {
    if (const uint64_t count = Count(outcome)) {
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, Name(outcome));
    }
  }
  return text.empty() ? "no trials" : text;
}

std::vector<Tally> TalliesOf(const Run& run, const ScenarioResult& scenario,
                             const ScenarioResult& part) {
  const std::string case_name = &part == &scenario ? "" : part.name;
  // A shard answers only for the trials that fell to it.
  const bool whole = run.night.shards == 1;
  std::map<std::string, Tally> by_variant;
  for (const Trial& trial : run.trials) {
    if (trial.scenario == scenario.name && trial.case_name == case_name) {
      by_variant[trial.variant].trials.push_back(&trial);
    }
  }
  for (const VariantResult& variant : run.variants) {
    if (variant.kernel == scenario.kernel &&
        (by_variant.contains(variant.name) || (whole && part.expect.contains(variant.name)))) {
      by_variant[variant.name].build = &variant;
    }
  }
  std::vector<Tally> tallies;
  for (auto& [variant, tally] : by_variant) {
    tally.variant = variant;
    tally.case_name = case_name;
    tally.part = &part;
    tally.anchor = AnchorOf(scenario, part);
    tally.planned = whole ? std::max<uint64_t>(part.planned_trials, 1) : 1;
    if (part.expect.contains(variant)) {
      tally.expect = part.expect.at(variant);
    }
    tallies.push_back(std::move(tally));
  }
  std::ranges::sort(tallies, {}, [](const Tally& tally) {
    return std::tuple(tally.role() != VariantRole::kBaseline,
                      tally.role() != VariantRole::kCandidate, tally.variant);
  });
  return tallies;
}

std::vector<Tally> TalliesOf(const Run& run, const ScenarioResult& scenario) {
  if (scenario.cases.empty()) {
    return TalliesOf(run, scenario, scenario);
  }
  std::vector<Tally> tallies;
  for (const ScenarioResult& part : scenario.cases) {
    std::ranges::move(TalliesOf(run, scenario, part), std::back_inserter(tallies));
  }
  return tallies;
}

bool ExpectsSomething(std::span<const Tally> tallies) {
  return std::ranges::any_of(tallies, [](const Tally& tally) { return tally.expect.has_value(); });
}

std::string WhatFailed(const Run& run, const ScenarioResult& scenario) {
  struct Count {
    std::string variant;
    Rate rate;
    std::set<Outcome> outcomes;
  };
  const uint64_t most = scenario.cases.empty() ? UINT64_MAX : 1;
  std::vector<Count> counts;
  for (const Tally& tally : TalliesOf(run, scenario)) {
    auto count = std::ranges::find(counts, tally.variant, &Count::variant);
    if (count == counts.end()) {
      count = counts.insert(count, {tally.variant});
    }
    const Rate rate = tally.FailureRate();
    count->rate += {std::min(rate.failures, most), std::min(rate.trials, most)};
    for (const Trial* trial : tally.trials) {
      if (IsFailure(trial->outcome) || trial->outcome == Outcome::kCrashed) {
        count->outcomes.insert(trial->outcome);
      }
    }
  }
  std::vector<std::string> parts;
  for (const auto& [variant, rate, outcomes] : counts) {
    const char* verb = outcomes == std::set{Outcome::kCorrupt}   ? "lost data"
                       : outcomes == std::set{Outcome::kStalled} ? "stalled"
                                                                 : "failed";
    parts.push_back(fmt::format("{} {} in {} of {}", variant, verb, rate.failures,
                                Counted(rate.trials, scenario.cases.empty() ? "trial" : "case")));
  }
  return parts.empty() ? "nothing ran" : fmt::to_string(fmt::join(parts, ", and "));
}

bool IsHunted(const Run& run, const Trial& trial) {
  return trial.violation &&
         std::ranges::count(run.findings, trial.scenario, &HuntFinding::scenario) > 0;
}

std::map<std::string, std::vector<const Trial*>> Crashes(const Run& run) {
  std::map<std::string, std::vector<const Trial*>> crashes;
  for (const Trial& trial : run.trials) {
    if (trial.outcome == Outcome::kCrashed && !IsHunted(run, trial)) {
      crashes[trial.signature.empty() ? trial.reason : trial.signature].push_back(&trial);
    }
  }
  return crashes;
}

CaseCounts CountCases(const Suite& suite) {
  CaseCounts counts;
  for (const SuiteCase& test : suite.cases) {
    switch (test.status) {
      case CaseStatus::kPass:
        ++(test.expected_to_fail ? counts.unexpected_passes : counts.passed);
        break;
      case CaseStatus::kFail:
        ++(test.expected_to_fail ? counts.expected_failures : counts.unexpected_failures);
        break;
      case CaseStatus::kSkip:
        ++counts.skipped;
        break;
    }
  }
  return counts;
}

}  // namespace fraglab
