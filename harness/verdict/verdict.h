// What a run shows. docs/report.md gives the rules.
#pragma once

#include "result/run.h"
#include "util/error.h"

namespace fraglab {

// Fills in each scenario's verdict and summary.
void Judge(Run& run);

// Of a judged run: a finding comes before a harness error, and that before inconclusive.
ExitCode ExitCodeOf(const Run& run);
ExitCode ExitCodeOf(const Suite& suite);
ExitCode ExitCodeOf(Verdict verdict);

}  // namespace fraglab
