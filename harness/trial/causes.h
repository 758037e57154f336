// From a guest's trace to the trial's failed allocations and failed WRITEs.
#pragma once

#include "evidence/trace.h"
#include "result/run.h"

namespace fraglab {

// Counts the failures on the data path, and groups them by site.
void AddFailures(const Trace& trace, Trial& trial);

// Each WRITE that failed, with the refused sends that account for it; in order of offset, and cut
// so that none overlap.
std::vector<FailedWrite> FailedWrites(const Trace& trace);

}  // namespace fraglab
