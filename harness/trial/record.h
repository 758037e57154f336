#pragma once

#include "result/events.h"
#include "spec/scenario.h"

namespace fraglab {

// `trial`, of which only the identity is filled in, with all that follows from its events: its
// evidence, findings and outcome.
Trial RecordOf(Trial trial, const Scenario& scenario, const std::vector<Event>& events);

}  // namespace fraglab
