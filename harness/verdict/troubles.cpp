#include "verdict/troubles.h"

#include <fmt/format.h>

#include "result/names.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

constexpr size_t kMostLinks = 9;

Trouble TroubleWith(const ScenarioResult& scenario) {
  Trouble trouble{fmt::format("{}. {}", Name(scenario.verdict), scenario.summary),
                  {{scenario.name, AnchorOf(scenario)}}};
  for (const ScenarioResult& part : scenario.cases) {
    if (ExitCodeOf(part.verdict) != ExitCode::kOk && trouble.about.size() < kMostLinks) {
      trouble.about.push_back({part.name, AnchorOf(scenario, part)});
    }
  }
  return trouble;
}

Trouble TroubleWith(const Suite& suite) {
  Trouble trouble{
      ExitCodeOf(suite) == ExitCode::kFinding ? "did not go as expected." : "proves nothing.",
      {{fmt::format("suite {} on {}", suite.name, suite.variant), AnchorOf(suite)}}};
  const std::vector<std::string> anchors = AnchorsOf(suite.cases, AnchorOf(suite));
  for (size_t i = 0; i < anchors.size() && trouble.about.size() < kMostLinks; ++i) {
    const SuiteCase& test = suite.cases[i];
    if (test.status != (test.expected_to_fail ? CaseStatus::kFail : CaseStatus::kPass)) {
      trouble.about.push_back({test.name, anchors[i]});
    }
  }
  return trouble;
}

}  // namespace

std::vector<Trouble> TroublesOf(const Run& run) {
  std::vector<Trouble> troubles;
  troubles.reserve(run.night.problems.size());
  for (const std::string& problem : run.night.problems) {
    troubles.push_back({problem});
  }
  for (const auto& [signature, trials] : Crashes(run)) {
    troubles.push_back({"crashed. " + signature, {{trials[0]->id, AnchorOf(*trials[0])}}});
  }
  for (const ScenarioResult& scenario : run.scenarios) {
    if (ExitCodeOf(scenario.verdict) != ExitCode::kOk || scenario.weak) {
      troubles.push_back(TroubleWith(scenario));
    }
  }
  for (const Suite& suite : run.suites) {
    if (ExitCodeOf(suite) != ExitCode::kOk) {
      troubles.push_back(TroubleWith(suite));
    }
  }
  return troubles;
}

}  // namespace fraglab
