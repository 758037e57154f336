#pragma once

#include "spec/scenario.h"

namespace fraglab {

// Why the settings of the scenario, or of one of its cases, cannot work together; empty if they
// can.
std::string Conflict(const Scenario& scenario);

}  // namespace fraglab
