#include "report/answer.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/certainty.h"
#include "report/checks.h"
#include "report/evidence.h"
#include "report/first_look.h"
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

using ByVerdict = std::map<Verdict, std::vector<Mention>>;

// A scenario whose cases differ stands under each of their verdicts.
ByVerdict Sorted(const Run& run) {
  ByVerdict sorted;
  for (const ScenarioResult& scenario : run.scenarios) {
    std::map<Verdict, std::vector<const ScenarioResult*>> cases;
    for (const ScenarioResult& part : scenario.cases) {
      if (ExpectsSomething(TalliesOf(run, scenario, part))) {
        cases[part.verdict].push_back(&part);
      }
    }
    if (cases.size() < 2) {
      sorted[scenario.verdict].push_back({scenario.name, AnchorOf(scenario)});
      continue;
    }
    for (const auto& [verdict, parts] : cases) {
      sorted[verdict].push_back(
          {fmt::format("{} ({} of {} cases)", scenario.name, parts.size(), scenario.cases.size()),
           AnchorOf(scenario, *parts[0])});
    }
  }
  return sorted;
}

bool CandidateFailed(const Run& run, const ScenarioResult& scenario) {
  return std::ranges::any_of(TalliesOf(run, scenario), [](const Tally& tally) {
    return tally.role() == VariantRole::kCandidate && tally.Failures() > 0;
  });
}

// What a green headline would otherwise hide.
std::string Reservation(const Run& run, Verdict verdict) {
  if (verdict == Verdict::kAsExpected) {
    return std::ranges::any_of(run.trials, IsFailure, &Trial::outcome)
               ? ", though some trials failed"
               : "";
  }
  const auto failed = [&](const ScenarioResult& any) { return CandidateFailed(run, any); };
  return std::string(IsWeak(run) ? ", on weak evidence" : "") +
         (std::ranges::any_of(run.scenarios, failed) ? ", but not everywhere" : "");
}

std::string Headline(const Run& run, const ByVerdict& sorted) {
  const ExitCode code = ExitCodeOf(run);
  const bool only_hunts = run.suites.empty() && !run.scenarios.empty() &&
                          std::ranges::all_of(run.scenarios, &ScenarioResult::IsHunt);
  if (code == ExitCode::kHarnessError) {
    return "No answer: the harness failed";
  }
  if (only_hunts && code != ExitCode::kInconclusive) {
    return code == ExitCode::kOk ? "The hunt found nothing new" : "The hunt found something new";
  }
  // Of those that fit the exit code, the first that the run has, or else the most general.
  Wording chosen = kWordings.back();
  for (const Wording& wording : kWordings) {
    if (ExitCodeOf(wording.verdict) == code) {
      chosen = wording;
      if (sorted.contains(wording.verdict)) {
        break;
      }
    }
  }
  return chosen.headline + (code == ExitCode::kOk ? Reservation(run, chosen.verdict) : "");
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

void AddScenarios(const ByVerdict& sorted, bool green, std::vector<Sentence>& results) {
  for (const Wording& wording : kWordings) {
    if (sorted.contains(wording.verdict) &&
        green == (ExitCodeOf(wording.verdict) == ExitCode::kOk)) {
      AddList(wording.lead, sorted.at(wording.verdict), results);
    }
  }
}

// The failures that a verdict does not tell of: those among many cases, and those that are expected
// or only reported. Of many scenarios, only those in which the candidate failed.
void AddFailures(const Run& run, std::vector<Sentence>& results) {
  std::vector<Mention> more;
  size_t told = 0;
  for (const ScenarioResult& scenario : run.scenarios) {
    const bool failed = std::ranges::any_of(TalliesOf(run, scenario), &Tally::Failures);
    if (!failed || scenario.IsHunt() ||
        (scenario.cases.empty() && scenario.verdict != Verdict::kAsExpected) ||
        (run.scenarios.size() > kFewScenarios && !CandidateFailed(run, scenario))) {
      continue;
    }
    const Mention name = {scenario.name, AnchorOf(scenario)};
    if (told++ < kMostMentioned) {
      results.push_back({{"In "}, name, {", " + WhatFailed(run, scenario) + "."}});
    } else {
      more.push_back(name);
    }
  }
  AddList("Trials with the series failed also in: ", more, results);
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

void AddFindings(const Run& run, bool known, std::vector<Sentence>& results) {
  std::vector<Mention> found;
  for (const HuntFinding& finding : run.findings) {
    if (finding.known == known) {
      found.push_back({fmt::format("\"{}\"", finding.signature), AnchorOf(finding)});
    }
  }
  AddList(known ? "Found again, and known: " : "Newly found: ", found, results);
}

void AddTroubledTests(const Run& run, std::vector<Sentence>& results) {
  std::map<CheckStatus, std::vector<Mention>> tests;
  for (const Suite& suite : run.suites) {
    for (const TestCheck& check : ChecksOf(suite).checks) {
      tests[check.status].push_back(MentionOf(suite, check));
    }
  }
  AddList(Counted(tests[CheckStatus::kFailure].size(), "kernel test") + " did not go as expected: ",
          tests[CheckStatus::kFailure], results);
  AddList("Proves nothing: ", tests[CheckStatus::kError], results);
  AddList("Skipped: ", tests[CheckStatus::kSkip], results);
}

std::vector<Sentence> Results(const Run& run, const ByVerdict& sorted) {
  std::vector<Sentence> results;
  if (const std::string shortfall = Shortfall(run); !shortfall.empty()) {
    results.push_back({{shortfall}});
  }
  AddTrials(run, Outcome::kCrashed, "A guest's kernel crashed or warned in: ", results);
  AddFindings(run, false, results);
  AddTroubledTests(run, results);
  AddScenarios(sorted, false, results);
  AddTrials(run, Outcome::kError, "The harness failed in: ", results);
  AddScenarios(sorted, true, results);
  AddFailures(run, results);
  AddFindings(run, true, results);
  const size_t good = std::ranges::count(run.suites, ExitCode::kOk,
                                         [](const Suite& suite) { return ExitCodeOf(suite); });
  if (good > 0) {
    results.push_back({{"KUnit and kselftest suites", "suites"},
                       {fmt::format(": {} of {} went as expected.", good, run.suites.size())}});
  }
  return results;
}

}  // namespace

Answer AnswerOf(const Run& run) {
  const ByVerdict sorted = Sorted(run);
  return {Headline(run, sorted), Results(run, sorted), WhatWasCompared(run), Certainty(run),
          FirstLook(run)};
}

std::string Plain(const Sentence& sentence) {
  std::string text;
  for (const Mention& mention : sentence) {
    text += mention.text;
  }
  return text;
}

}  // namespace fraglab
