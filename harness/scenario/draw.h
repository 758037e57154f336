#pragma once

#include "spec/scenario.h"

namespace fraglab {

// One trial of a hunt: settings, and programs with their faults. The keys that `hunt` was given are
// not drawn. Throws BadInput if nothing fits those.
Scenario DrawScenario(const Scenario& hunt, uint64_t seed);

}  // namespace fraglab
