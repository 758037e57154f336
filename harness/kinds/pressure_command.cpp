// Ordinary programs, run by a shell command, fragment the guest's memory.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

Rules CommandPressureRules(const Scenario& scenario) {
  return {{!scenario.own["pressure.command"].empty(),
           "pressure.kind 'command' needs pressure.command"}};
}

PressureKind::Release RunPrograms(const TrialContext& trial) {
  const Scenario& scenario = trial.scenario;
  Guest& guest = trial.guests[scenario.pressure.guest];
  const Seconds limit(scenario.workload.timeout);
  guest.Run({"bash", "-c", scenario.own["pressure.command"]}, limit);
  return [&guest, &scenario, limit] {
    guest.Run({"bash", "-c", scenario.own["pressure.undo"]}, limit);
    return Pressure{.by_command = true};
  };
}

// Nothing takes a block that comes free, so only failed allocations show this pressure.
PressureKind::Assessment AssessPrograms(const Scenario& scenario, const Trial& trial) {
  return {std::cmp_greater_equal(trial.allocation_failures, std::max(scenario.least_failures, 1)),
          fmt::format("{} moved after pressure.command, with {} failed allocations",
                      FormatSize(trial.pressure.bytes_moved), trial.allocation_failures)};
}

}  // namespace

extern const PressureKind kCommandPressure = {.name = "command",
                                              .own_keys = {"pressure.command", "pressure.undo"},
                                              .traced = true,
                                              .rules = CommandPressureRules,
                                              .apply = RunPrograms,
                                              .assess = AssessPrograms};

}  // namespace fraglab
