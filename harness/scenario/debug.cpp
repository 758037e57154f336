#include "scenario/debug.h"

#include <algorithm>

namespace fraglab {

Scenario ForDebugKernel(Scenario scenario) {
  scenario.mount.timeo = std::min(scenario.mount.timeo * kDebugSlowdown, MountSpec::kLongestTimeo);
  scenario.workload.stall_seconds *= kDebugSlowdown;
  scenario.workload.timeout *= kDebugSlowdown;
  scenario.pressure.seconds *= kDebugSlowdown;
  for (Fault& fault : scenario.faults) {
    fault.after *= kDebugSlowdown;
    fault.outage *= kDebugSlowdown;
  }
  scenario.link.late_seconds *= kDebugSlowdown;
  for (Scenario& part : scenario.cases) {
    part = ForDebugKernel(part);
  }
  return scenario;
}

}  // namespace fraglab
