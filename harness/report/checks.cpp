#include "report/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/legible.h"
#include "report/phrases.h"
#include "result/names.h"
#include "verdict/tally.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

CheckStatus StatusOf(const Trial& trial, const Tally& tally, Verdict verdict) {
  switch (trial.outcome) {
    case Outcome::kClean:
      return CheckStatus::kPass;
    case Outcome::kNotExercised:
      return CheckStatus::kSkip;
    case Outcome::kError:
      return CheckStatus::kError;
    case Outcome::kCrashed:
      return CheckStatus::kFailure;
    case Outcome::kCorrupt:
    case Outcome::kStalled:
    case Outcome::kFailed:
      break;
  }
  // In a comparison, either kind of failure will do for the baseline.
  const bool tolerated = !tally.expect || Meets(trial.outcome, *tally.expect) ||
                         (IsFailure(*tally.expect) && verdict != Verdict::kUnexpected);
  return tolerated ? CheckStatus::kExpectedFailure : CheckStatus::kFailure;
}

TestCheck CheckOf(const Trial& trial, const Tally& tally, Verdict verdict) {
  return {
      trial.id,
      StatusOf(trial, tally, verdict),
      fmt::format("{}{}{}", Name(trial.outcome), trial.reason.empty() ? "" : ": ", trial.reason),
      fmt::format("seed {}, {} bytes lost, {} failed allocations\n{}", trial.seed, trial.lost_bytes,
                  trial.allocation_failures, trial.oops),
      trial.seconds,
      AnchorOf(trial)};
}

TestCheck CheckOf(const ScenarioResult& scenario) {
  const ExitCode code = ExitCodeOf(scenario.verdict);
  const CheckStatus otherwise =
      code == ExitCode::kFinding ? CheckStatus::kFailure : CheckStatus::kError;
  return {"verdict",
          code == ExitCode::kOk ? CheckStatus::kPass : otherwise,
          fmt::format("{}: {}", VerdictOf(scenario), scenario.summary),
          "",
          0,
          AnchorOf(scenario)};
}

TestCheck CheckOf(const SuiteCase& test) {
  if (test.status == CaseStatus::kSkip) {
    return {test.name, CheckStatus::kSkip, FirstLine(test.log)};
  }
  const bool passed = test.status == CaseStatus::kPass;
  if (!test.expected_to_fail) {
    return {test.name, passed ? CheckStatus::kPass : CheckStatus::kFailure, passed ? "" : "failed",
            test.log};
  }
  return {test.name, passed ? CheckStatus::kFailure : CheckStatus::kExpectedFailure,
          passed ? "passed, but should fail without the fix" : "fails without the fix", test.log};
}

// They fail as their trial does: where that is expected, so are they.
void AddTests(const Trial& trial, CheckStatus status, std::vector<CheckGroup>& groups,
              const VariantResult* build) {
  CheckGroup group{.name = trial.id, .build = build};
  for (const SuiteCase& test : trial.tests) {
    TestCheck& check = group.checks.emplace_back(CheckOf(test));
    if (check.status == CheckStatus::kFailure && status == CheckStatus::kExpectedFailure) {
      check.status = status;
    }
  }
  if (!group.checks.empty()) {
    groups.push_back(std::move(group));
  }
}

}  // namespace

CheckGroup ChecksOf(const Suite& suite) {
  CheckGroup group{fmt::format("{}.{}.{}", suite.kind, SuiteName(suite), suite.variant)};
  for (const SuiteCase& test : suite.cases) {
    group.checks.push_back(CheckOf(test));
  }
  if (!suite.oops.empty()) {
    group.checks.push_back({"suite", CheckStatus::kFailure, FirstLine(suite.oops), suite.oops});
  }
  if (!suite.error.empty()) {
    group.checks.push_back({"suite", CheckStatus::kError, FirstLine(suite.error), suite.error});
  }
  if (ExitCodeOf(suite) == ExitCode::kInconclusive) {
    group.checks.push_back(
        {"suite", CheckStatus::kError,
         suite.cases.empty() ? "inconclusive: no test ran" : "inconclusive: tests were skipped"});
  }
  std::vector<SuiteCase> named;
  named.reserve(group.checks.size());
  for (const TestCheck& check : group.checks) {
    named.push_back({check.name});
  }
  const std::vector<std::string> anchors = AnchorsOf(named, AnchorOf(suite));
  for (size_t i = 0; i < anchors.size(); ++i) {
    group.checks[i].anchor = anchors[i];
  }
  return group;
}

std::vector<CheckGroup> ChecksOf(const Run& run) {
  std::vector<CheckGroup> groups;
  for (const Suite& suite : run.suites) {
    groups.push_back(ChecksOf(suite));
    const auto build = std::ranges::find_if(run.variants, [&](const VariantResult& variant) {
      return variant.name == suite.variant && variant.kernel == suite.kernel;
    });
    groups.back().build = build == run.variants.end() ? nullptr : &*build;
  }
  for (const ScenarioResult& scenario : run.scenarios) {
    const VariantResult* judged = nullptr;
    for (const Tally& tally : TalliesOf(run, scenario)) {
      const std::string part = tally.case_name.empty() ? "" : "." + tally.case_name;
      CheckGroup group{.name = fmt::format("{}{}.{}", scenario.name, part, tally.variant),
                       .build = tally.build,
                       .repeats = true};
      judged = judged == nullptr || tally.role() == VariantRole::kCandidate ? tally.build : judged;
      for (const Trial* trial : tally.trials) {
        const TestCheck check = CheckOf(*trial, tally, tally.part->verdict);
        // A hunt's findings follow, and its trials would only repeat them.
        if (!IsHunted(run, *trial)) {
          group.checks.push_back(check);
        }
        AddTests(*trial, check.status, groups, tally.build);
      }
      if (!group.checks.empty()) {
        groups.push_back(std::move(group));
      }
    }
    groups.push_back({scenario.name, {CheckOf(scenario)}, judged});
    for (const HuntFinding& finding : run.findings) {
      if (finding.scenario == scenario.name) {
        groups.back().checks.push_back(
            {finding.variant + ": " + finding.signature,
             finding.known ? CheckStatus::kExpectedFailure : CheckStatus::kFailure,
             finding.violation.text, finding.violation.steps + finding.reproduce, 0,
             AnchorOf(finding)});
      }
    }
  }
  if (const std::string shortfall = Shortfall(run); !shortfall.empty()) {
    groups.push_back({"run", {{"complete", CheckStatus::kError, shortfall}}});
  }
  return groups;
}

std::string Shortfall(const Run& run) {
  if (!run.night.problems.empty()) {
    return fmt::format("These results are partial: {}.", fmt::join(run.night.problems, "; "));
  }
  if (!run.complete) {
    return "The run did not finish; these results are partial.";
  }
  return run.scenarios.empty() && run.suites.empty() ? "Nothing ran." : "";
}

}  // namespace fraglab
