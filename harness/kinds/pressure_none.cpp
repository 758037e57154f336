// No pressure, for scenarios that are about something else.

#include "spec/kinds.h"

namespace fraglab {
namespace {

PressureKind::Assessment AssessCalm(const Scenario& scenario, const Trial& /*trial*/) {
  const bool wanted = scenario.least_failures == 0;
  return {wanted, wanted ? "nothing was lost or refused" : "no pressure was applied"};
}

}  // namespace

const PressureKind kNoPressure = {
    .name = "none",
    .applied = false,
    .apply = [](const TrialContext&) -> PressureKind::Release { return [] { return Pressure(); }; },
    .assess = AssessCalm};

}  // namespace fraglab
