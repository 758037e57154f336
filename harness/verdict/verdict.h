// What a run shows. docs/report.md gives the rules.
#pragma once

#include "result/run.h"
#include "util/error.h"

namespace fraglab {

// Fills in each scenario's verdict and summary.
void Judge(Run& run);

// The p-value that a fix needs where trials are added until it is reached. It is lower than the
// usual 0.05, as each look is one more chance to be lucky.
inline constexpr double kSequentialSignificance = 0.01;
// And where the user has asked for so many. With 1 or 2 none is needed, and the verdict is weak.
double SignificanceFor(uint64_t trials);

// Whether the baseline and the candidate have done all that `fixed` needs, except to rule out
// chance.
bool NeedsMoreTrials(const Run& run, const ScenarioResult& scenario, const ScenarioResult& part);

// Whether a trial that ended so has met the expectation.
bool Meets(Outcome outcome, Outcome expect);

// Of a judged run: a finding comes before a harness error, and that before inconclusive.
ExitCode ExitCodeOf(const Run& run);
ExitCode ExitCodeOf(const Suite& suite);
ExitCode ExitCodeOf(Verdict verdict);

}  // namespace fraglab
