// The memfrag module pins a page in every block of the order.
#include <fmt/format.h>

#include <utility>

#include "evidence/counters.h"
#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

const std::string kControl = "/sys/kernel/debug/memfrag/";

Pressure ReleasePins(Guest& guest) {
  // A busy guest frees a block now and then, which shows until the module's next sweep.
  std::map<std::string, int64_t> state;
  guest.WaitUntil(
      [&] {
        state = ParseKeyValues(guest.Read(kControl + "state"));
        return state["exhausted"] != 0;
      },
      Seconds(1), Seconds(0.01));
  guest.Write(kControl + "order", "0");
  return {.order = static_cast<int>(state["order"]),
          .exhausted = state["exhausted"] != 0,
          .pinned_pages = static_cast<uint64_t>(state["pinned_pages"])};
}

PressureKind::Release Fragment(const TrialContext& trial) {
  Guest& guest = trial.guests[trial.scenario.pressure.guest];
  guest.Run({"modprobe", "memfrag", fmt::format("slab={:d}", trial.scenario.pressure.slab)});
  guest.Write(kControl + "order", std::to_string(trial.scenario.pressure.order));
  return [&guest] { return ReleasePins(guest); };
}

PressureKind::Assessment AssessPins(const Scenario& scenario, const Trial& trial) {
  if (!trial.pressure.exhausted) {
    return {false, fmt::format("order {} was not exhausted", scenario.pressure.order)};
  }
  if (scenario.evidence_of == EvidenceOf::kAll &&
      std::cmp_less(trial.allocation_failures, scenario.least_failures)) {
    return {false, trial.allocation_failures == 0 ? "no allocation failed on the data path"
                                                  : "too few allocations failed on the data path"};
  }
  return {true, fmt::format("{} moved under pressure, with {} failed allocations",
                            FormatSize(trial.pressure.bytes_moved), trial.allocation_failures)};
}

}  // namespace

extern const PressureKind kMemfragPressure = {
    .name = "module", .traced = true, .apply = Fragment, .assess = AssessPins};

}  // namespace fraglab
