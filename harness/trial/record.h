#pragma once

#include "result/events.h"
#include "spec/scenario.h"

namespace fraglab {

// For the files that its commands leave, relative to the run folder.
fs::path OutputDirOf(const Trial& trial);

// `trial`, of which only the identity is filled in, with all that follows from its events: its
// evidence, findings and outcome.
Trial RecordOf(Trial trial, const Scenario& scenario, const std::vector<Event>& events);

}  // namespace fraglab
