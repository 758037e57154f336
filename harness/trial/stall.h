// Why a workload stood still.
#pragma once

#include "evidence/trace.h"
#include "result/events.h"
#include "spec/scenario.h"

namespace fraglab {

// Sets the trial's longest time without progress and, if that counts, its stall. `traces` are by
// guest. The trial's pressure and counters must be set.
void AddStall(const Scenario& scenario, const std::vector<Event>& events,
              const std::map<std::string, Trace>& traces, Trial& trial);

}  // namespace fraglab
