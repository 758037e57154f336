// The kernel's fault injector, which stands in for fragmentation.
#include <fmt/format.h>

#include <utility>

#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

const std::string kInjector = "/sys/kernel/debug/fail_page_alloc/";
// The injector counts down from this.
constexpr int64_t kInjections = 1'000'000'000;

PressureKind::Release StartInjecting(const TrialContext& trial) {
  Guest& guest = trial.guests[trial.scenario.pressure.guest];
  const int order = trial.scenario.pressure.order;
  guest.Write(kInjector + "min-order", std::to_string(order));
  guest.Write(kInjector + "ignore-gfp-wait", "N");
  guest.Write(kInjector + "verbose", "0");
  guest.Write(kInjector + "times", std::to_string(kInjections));
  guest.Write(kInjector + "probability", "100");
  return [&guest, order] {
    guest.Write(kInjector + "probability", "0");
    const int64_t left = std::stoll(guest.Read(kInjector + "times"));
    return Pressure{.order = order, .injected = static_cast<uint64_t>(kInjections - left)};
  };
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
