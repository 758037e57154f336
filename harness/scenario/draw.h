#pragma once

#include "spec/scenario.h"

namespace fraglab {

// One trial of a hunt: settings, and programs with their faults. What `hunt` departs from the
// defaults in, and each KEY=VALUE of `overrides`, is not drawn. Throws BadInput if nothing fits
// those.
Scenario DrawScenario(const Scenario& hunt, const std::vector<std::string>& overrides,
                      uint64_t seed);

}  // namespace fraglab
