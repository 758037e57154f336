// What a guest needs after each boot.
#pragma once

#include "spec/kinds.h"

namespace fraglab {

// Its ends of the cables, and its sysctls.
void PrepareGuest(const Topology::Member& member, const Scenario& scenario);

// Cuts its power, and returns when it is back in service.
void Reboot(const TrialContext& trial, const Topology::Member& member);

}  // namespace fraglab
