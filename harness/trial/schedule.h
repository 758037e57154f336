#pragma once

#include "spec/kinds.h"

namespace fraglab {

// Runs the workload with the scenario's pressure and faults, and checks its result. `on_end` is
// called once the workload has ended or been given up, before anything else disturbs the guests.
void RunSchedule(
    const TrialContext& trial, const std::function<void()>& on_end = [] {});

}  // namespace fraglab
