// The kernel's fault injector, which stands in for fragmentation.
#include <fmt/format.h>

#include <utility>

#include "kinds/injector.h"
#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

PressureKind::Release StartInjecting(const TrialContext& trial) {
  const Injector injector(trial.guests[trial.scenario.pressure.guest], "fail_page_alloc");
  const int order = trial.scenario.pressure.order;
  injector.Set("min-order", std::to_string(order));
  injector.Set("ignore-gfp-wait", "N");
  injector.Start(100);
  return [injector, order] { return Pressure{.order = order, .injected = injector.Stop()}; };
}

// The injector acts before the tracepoint, so where its failures struck is not known.
PressureKind::Assessment AssessInjections(const Scenario& scenario, const Trial& trial) {
  return {std::cmp_greater_equal(trial.pressure.injected, scenario.least_failures),
          fmt::format("{} moved, with {} injected by fail_page_alloc in place of fragmentation",
                      FormatSize(trial.pressure.bytes_moved),
                      Counted(trial.pressure.injected, "failure"))};
}

}  // namespace

extern const PressureKind kInjectedPressure = {
    .name = "fail_page_alloc", .apply = StartInjecting, .assess = AssessInjections};

}  // namespace fraglab
