#pragma once

#include "trial/rig.h"
#include "trial/workload.h"

namespace fraglab {

// Runs the workload with the scenario's pressure and timed faults, and fills in the trial's
// calls, pressure and throughput. Returns whether it ended.
bool RunSchedule(Rig& rig, const Scenario& scenario, Workload& workload, Trial& trial);

}  // namespace fraglab
