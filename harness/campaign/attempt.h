#pragma once

#include "campaign/workers.h"

namespace fraglab {

// Runs trials and suites in guests, and says how each ended. A trial in which the harness failed
// before the workload started gets one more try, and keeps the error and the consoles of the first.
// Throws if the disk is full, as a console may then lack its oops.
Runner RunnerInGuests(const fs::path& run_dir);

// How many trials the cores and the memory that this process may use can take at once.
unsigned TrialsAtOnce(const Plan& plan, bool debug);

}  // namespace fraglab
