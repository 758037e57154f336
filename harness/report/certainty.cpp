#include "report/certainty.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "util/text.h"
#include "verdict/tally.h"

namespace fraglab {
namespace {

// Over all of a run's scenarios and cases. The figures of chance are those of the weakest.
struct Weight {
  Rate unwanted;       // where a kernel was to be clean, and was not
  Rate baseline;       // where the verdict is fixed
  uint64_t clean = 0;  // the candidate's trials there
  double chance = 0;
  double rate_not_ruled_out = 0;
  bool weak = false;

  void Add(const ScenarioResult& part, const std::vector<Tally>& tallies) {
    for (const Tally& tally : tallies) {
      if (tally.expect == Outcome::kClean && tally.FailureRate().failures > 0) {
        unwanted += tally.FailureRate();
      }
    }
    if (tallies.size() < 2 ||
        (part.verdict != Verdict::kFixed && part.verdict != Verdict::kNoWorse)) {
      return;
    }
    const Rate candidate = tallies[1].FailureRate();
    rate_not_ruled_out = std::max(rate_not_ruled_out, RateNotRuledOut(candidate.trials));
    weak |= part.weak || candidate.trials < 3;
    if (part.verdict == Verdict::kFixed) {
      baseline += tallies[0].FailureRate();
      clean += candidate.trials;
      chance = std::max(chance, ChanceOfMoreFailures(tallies[0].FailureRate(), candidate));
    }
  }
};

Weight WeightOf(const Run& run) {
  Weight weight;
  for (const ScenarioResult& scenario : run.scenarios) {
    if (scenario.cases.empty() && !scenario.IsHunt()) {
      weight.Add(scenario, TalliesOf(run, scenario));
    }
    for (const ScenarioResult& part : scenario.cases) {
      weight.Add(part, TalliesOf(run, scenario, part));
    }
  }
  return weight;
}

}  // namespace

bool IsWeak(const Run& run) {
  return WeightOf(run).weak;
}

std::string Certainty(const Run& run) {
  const Weight weight = WeightOf(run);
  const bool several = run.scenarios.size() != 1 || !run.scenarios[0].cases.empty();
  std::vector<std::string> sentences;
  if (weight.unwanted.failures > 0) {
    sentences.push_back(
        fmt::format("The failure is certain: it was seen in {} of {} that had to be clean.",
                    weight.unwanted.failures, Counted(weight.unwanted.trials, "trial")));
  }
  if (weight.clean > 0) {
    sentences.push_back(fmt::format(
        "{}{} of {} failed without the series, and none of {} with it. If the series did nothing, "
        "the chance of such a split would be {:.2g}%{}.",
        several ? "Where the series fixes it, " : "", weight.baseline.failures,
        Counted(weight.baseline.trials, "trial"), weight.clean, std::max(100 * weight.chance, 0.01),
        several ? " or less in each scenario" : ""));
  }
  if (weight.weak) {
    sentences.emplace_back(run.night.shards > 1
                               ? "This is one shard, and only the merged night decides."
                               : "That is too few trials to rule out chance.");
  }
  if (weight.rate_not_ruled_out > 0) {
    sentences.push_back(
        fmt::format("Clean trials can still miss a rarer failure, one that strikes up to {:.0f}% "
                    "of the time; more trials narrow that.",
                    100 * weight.rate_not_ruled_out));
  }
  if (std::ranges::any_of(run.scenarios, &ScenarioResult::IsHunt)) {
    sentences.emplace_back("A hunt can show a bug, but not that there is none.");
  }
  if (const auto idle = std::ranges::count(run.trials, Outcome::kNotExercised, &Trial::outcome) +
                        std::ranges::count(run.trials, Outcome::kError, &Trial::outcome);
      idle > 0) {
    sentences.push_back(
        fmt::format("{} of {} proved nothing.", idle, Counted(run.trials.size(), "trial")));
  }
  if (sentences.empty() && !run.trials.empty()) {
    sentences.push_back(
        fmt::format("This rests on {}. Each kernel was held to what its scenarios expect of it, "
                    "with no test against chance.",
                    Counted(run.trials.size(), "trial")));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace fraglab
