#include "scenario/debug.h"

#include <algorithm>

namespace fraglab {

Scenario ForDebugKernel(Scenario scenario) {
  scenario.mount.timeo = std::min(scenario.mount.timeo * kDebugSlowdown, MountSpec::kLongestTimeo);
  scenario.workload.stall_seconds *= kDebugSlowdown;
  scenario.workload.timeout *= kDebugSlowdown;
  scenario.pressure.seconds *= kDebugSlowdown;
  // With KASAN's red zones a kmalloc() of one page needs order 1, and would call the OOM killer.
  scenario.pressure.order = std::max(scenario.pressure.order, 2);
  for (Fault& fault : scenario.faults) {
    fault.after *= kDebugSlowdown;
    fault.outage *= kDebugSlowdown;
    fault.seconds *= kDebugSlowdown;
  }
  scenario.link.late_seconds *= kDebugSlowdown;
  for (Scenario& part : scenario.cases) {
    part = ForDebugKernel(part);
  }
  return scenario;
}

}  // namespace fraglab
