#include "report/answer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/certainty.h"
#include "report/checks.h"
#include "report/evidence.h"
#include "report/phrases.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

constexpr size_t kMostMentioned = 8;

struct Wording {
  Verdict verdict;
  const char* headline;
  const char* lead;  // of the list of its scenarios
};

// The gravest first.
constexpr std::array<Wording, 7> kWordings = {{
    {Verdict::kRegressed, "The series breaks something that works without it",
     "Works without the series, and fails with it: "},
    {Verdict::kNotFixed, "The series does not fix the failure", "Still fails with the series: "},
    {Verdict::kUnexpected, "Something did not go as expected", "Not as expected: "},
    {Verdict::kInconclusive, "No answer: the run proves too little", "Proves too little: "},
    {Verdict::kFixed, "The series fixes the failure",
     "Fails without the series, and not with it: "},
    {Verdict::kNoWorse, "The series is no worse than its baseline", "Clean on both kernels: "},
    {Verdict::kAsExpected, "Everything went as expected", "As expected: "},
}};

std::string Headline(const Run& run) {
  const ExitCode code = ExitCodeOf(run);
  const bool only_hunts = run.suites.empty() && !run.scenarios.empty() &&
                          std::ranges::all_of(run.scenarios, &ScenarioResult::IsHunt);
  if (code == ExitCode::kHarnessError) {
    return "No answer: the harness failed";
  }
  if (only_hunts && code != ExitCode::kInconclusive) {
    return code == ExitCode::kOk ? "The hunt found nothing new" : "The hunt found something new";
  }
  const bool weak =
      code == ExitCode::kOk && std::ranges::any_of(run.scenarios, &ScenarioResult::weak);
  const Wording* headline = nullptr;
  for (const Wording& wording : kWordings) {
    if (ExitCodeOf(wording.verdict) == code) {
      headline = &wording;
      if (std::ranges::count(run.scenarios, wording.verdict, &ScenarioResult::verdict) > 0) {
        break;
      }
    }
  }
  return std::string(headline->headline) + (weak ? ", on weak evidence" : "");
}

void AddList(const std::string& lead, const std::vector<Mention>& items,
             std::vector<Sentence>& results) {
  if (items.empty()) {
    return;
  }
  Sentence& sentence = results.emplace_back(Sentence{{lead}});
  for (size_t i = 0; i < std::min(items.size(), kMostMentioned); ++i) {
    sentence.insert(sentence.end(), {{i > 0 ? ", " : ""}, items[i]});
  }
  sentence.push_back({items.size() > kMostMentioned
                          ? fmt::format(" and {} more.", items.size() - kMostMentioned)
                          : "."});
}

void AddScenarios(const Run& run, bool green, std::vector<Sentence>& results) {
  for (const Wording& wording : kWordings) {
    std::vector<Mention> names;
    std::vector<Sentence> counts;
    for (const ScenarioResult& scenario : run.scenarios) {
      if (scenario.verdict != wording.verdict ||
          green != (ExitCodeOf(scenario.verdict) == ExitCode::kOk)) {
        continue;
      }
      names.push_back({scenario.name, AnchorOf(scenario)});
      if (!scenario.cases.empty() && (!green || run.scenarios.size() <= kFewScenarios)) {
        counts.push_back({{"In "}, names.back(), {", " + FailingCases(run, scenario) + "."}});
      }
    }
    AddList(wording.lead, names, results);
    counts.resize(std::min(counts.size(), kMostMentioned));
    results.insert(results.end(), counts.begin(), counts.end());
  }
}

// "As expected" must not be taken for "fixed".
void AddKnownFailures(const Run& run, std::vector<Sentence>& results) {
  const auto known = [](const Tally& tally) {
    return tally.role() == VariantRole::kCandidate && tally.expect && IsFailure(*tally.expect) &&
           tally.Failures() > 0;
  };
  std::vector<Mention> names;
  for (const ScenarioResult& scenario : run.scenarios) {
    if (std::ranges::any_of(TalliesOf(run, scenario), known)) {
      names.push_back({scenario.name, AnchorOf(scenario)});
    }
  }
  AddList("Fails with the series too, as is known: ", names, results);
}

void AddTrials(const Run& run, Outcome outcome, const char* lead, std::vector<Sentence>& results) {
  std::vector<Mention> trials;
  for (const Trial& trial : run.trials) {
    if (trial.outcome == outcome && !IsHunted(run, trial)) {
      trials.push_back({trial.id, AnchorOf(trial)});
    }
  }
  AddList(lead, trials, results);
}

void AddFindings(const Run& run, std::vector<Sentence>& results) {
  std::vector<Mention> found;
  for (const HuntFinding& finding : run.findings) {
    if (!finding.known) {
      found.push_back({fmt::format("\"{}\"", finding.signature), AnchorOf(finding)});
    }
  }
  AddList("Newly found: ", found, results);
}

Mention TestOf(const Suite& suite, const TestCheck& check) {
  return {fmt::format("{} ({} on {})", check.name, SuiteName(suite), suite.variant), check.anchor};
}

void AddTroubledTests(const Run& run, std::vector<Sentence>& results) {
  std::map<CheckStatus, std::vector<Mention>> tests;
  for (const Suite& suite : run.suites) {
    for (const TestCheck& check : ChecksOf(suite).checks) {
      tests[check.status].push_back(TestOf(suite, check));
    }
  }
  AddList(Counted(tests[CheckStatus::kFailure].size(), "kernel test") + " did not go as expected: ",
          tests[CheckStatus::kFailure], results);
  AddList("Kernel tests that prove nothing: ", tests[CheckStatus::kError], results);
}

std::vector<Sentence> Results(const Run& run) {
  std::vector<Sentence> results;
  if (const std::string shortfall = Shortfall(run); !shortfall.empty()) {
    results.push_back({{shortfall}});
  }
  AddTrials(run, Outcome::kCrashed, "A guest's kernel crashed or warned in: ", results);
  AddFindings(run, results);
  AddTroubledTests(run, results);
  AddScenarios(run, false, results);
  AddTrials(run, Outcome::kError, "The harness failed in: ", results);
  AddScenarios(run, true, results);
  AddKnownFailures(run, results);
  const size_t good = std::ranges::count(run.suites, ExitCode::kOk,
                                         [](const Suite& suite) { return ExitCodeOf(suite); });
  if (good > 0) {
    results.push_back({{"KUnit and kselftest suites", "suites"},
                       {fmt::format(": {} of {} went as expected.", good, run.suites.size())}});
  }
  return results;
}

// The gravest check, and among equals a trial or a test before the verdict that follows from it.
Sentence FirstLook(const Run& run) {
  std::vector<TestCheck> checks;
  for (const CheckGroup& group : ChecksOf(run)) {
    std::ranges::copy_if(group.checks, std::back_inserter(checks), [&](const TestCheck& check) {
      return !check.anchor.empty() && check.status != CheckStatus::kPass &&
             (group.repeats || check.status != CheckStatus::kExpectedFailure);
    });
  }
  const auto first = std::ranges::max_element(checks, {}, [](const TestCheck& check) {
    return std::tuple(check.status == CheckStatus::kFailure, check.status,
                      !check.anchor.starts_with("scenario/"));
  });
  if (first == checks.end()) {
    return {};
  }
  const auto scenario = std::ranges::find(run.scenarios, first->anchor,
                                          [](const ScenarioResult& any) { return AnchorOf(any); });
  return {
      {scenario == run.scenarios.end() ? first->name : scenario->name, first->anchor},
      {first->status == CheckStatus::kExpectedFailure ? ", a trial that shows the expected failure."
                                                      : fmt::format(" ({}).", first->message)}};
}

}  // namespace

Answer AnswerOf(const Run& run) {
  return {Headline(run), Results(run), WhatWasCompared(run), Certainty(run), FirstLook(run)};
}

std::string Plain(const Sentence& sentence) {
  std::string text;
  for (const Mention& mention : sentence) {
    text += mention.text;
  }
  return text;
}

}  // namespace fraglab
