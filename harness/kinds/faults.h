// What scenarios and programs share in their faults.
#pragma once

#include "spec/kinds.h"

namespace fraglab {

// "server", "client", "client2". Throws BadInput.
void SetVictim(Fault& fault, const std::string& name);

// The fault's own, and that its guest exists.
Rules RulesOf(const Scenario& scenario, const Fault& fault);

// Whether a fault of the scenario, or of its workload, has a guest of this role boot again.
bool Reboots(const Scenario& scenario, Role role);

// Whether `lasting` must be healed before `next` can be injected.
bool Clash(const Fault& lasting, const Fault& next);

// That of a program's step `fault ACTION GUEST KEY=VALUE...`. Throws BadInput.
Fault FaultOf(const program::Step& step);

}  // namespace fraglab
