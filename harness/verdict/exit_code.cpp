#include <set>

#include "verdict/tally.h"
#include "verdict/verdict.h"

namespace fraglab {

ExitCode ExitCodeOf(Verdict verdict) {
  if (verdict == Verdict::kFixed || verdict == Verdict::kAsExpected ||
      verdict == Verdict::kNoWorse) {
    return ExitCode::kOk;
  }
  return verdict == Verdict::kInconclusive ? ExitCode::kInconclusive : ExitCode::kFinding;
}

ExitCode ExitCodeOf(const Suite& suite) {
  const CaseCounts counts = CountCases(suite);
  if (counts.unexpected_failures > 0 || counts.unexpected_passes > 0 || !suite.oops.empty()) {
    return ExitCode::kFinding;
  }
  if (!suite.error.empty()) {
    return ExitCode::kHarnessError;
  }
  return suite.cases.empty() || counts.skipped > 0 ? ExitCode::kInconclusive : ExitCode::kOk;
}

ExitCode ExitCodeOf(const Run& run) {
  std::set<ExitCode> codes;
  if (!run.complete || (run.scenarios.empty() && run.suites.empty())) {
    codes.insert(ExitCode::kInconclusive);
  }
  for (const ScenarioResult& scenario : run.scenarios) {
    codes.insert(ExitCodeOf(scenario.verdict));
  }
  for (const Suite& suite : run.suites) {
    codes.insert(ExitCodeOf(suite));
  }
  // Also for variants that no verdict depends on: a dead guest is never green.
  for (const Trial& trial : run.trials) {
    if (trial.outcome == Outcome::kError) {
      codes.insert(ExitCode::kHarnessError);
    } else if (trial.outcome == Outcome::kCrashed && !IsHunted(run, trial)) {
      codes.insert(ExitCode::kInconclusive);
    }
  }
  for (const ExitCode code :
       {ExitCode::kFinding, ExitCode::kHarnessError, ExitCode::kInconclusive}) {
    if (codes.contains(code)) {
      return code;
    }
  }
  return ExitCode::kOk;
}

}  // namespace fraglab
