#include "trial/pressure.h"

#include "evidence/counters.h"
#include "trial/nfs.h"

namespace fraglab {
namespace {

const std::string kControl = "/sys/kernel/debug/memfrag/";
const std::string kInjector = "/sys/kernel/debug/fail_page_alloc/";
// The injector counts down from this.
constexpr int64_t kInjections = 1'000'000'000;
const std::string kBallast = "/ballast";

uint64_t ReclaimedPages(Guest& guest) {
  return ParseKeyValues(guest.Read("/proc/vmstat"))["pgsteal_file"];
}

// Guests have no disk, so the only pages that reclaim can drop are those of NFS files. The
// file is one hole, which costs the server nothing.
void FillPageCache(Rig& rig, const Scenario& scenario) {
  rig.server().Run({"truncate", "-s", "1024G", kExportDir + kBallast});
  const std::string input = "if=" + kMountDir + kBallast;
  const Stopwatch filling;
  for (int piece = 0; ReclaimedPages(rig.client()) == 0; ++piece) {
    if (filling.Elapsed() > Seconds(scenario.workload.timeout)) {
      throw HarnessError("the client's page cache was not full within workload.timeout");
    }
    rig.client().Run(
        {"dd", input, "of=/dev/null", "bs=1M", "count=16", "skip=" + std::to_string(16 * piece)});
  }
}

}  // namespace

MemoryPressure::MemoryPressure(Rig& rig, const Scenario& scenario)
    : guest_(rig.guest(scenario.pressure.guest)), spec_(scenario.pressure) {
  if (spec_.kind == "module") {
    guest_.Run({"modprobe", "memfrag"});
    guest_.Write(kControl + "order", std::to_string(spec_.order));
  } else if (spec_.kind == "fail_page_alloc") {
    guest_.Write(kInjector + "min-order", std::to_string(spec_.order));
    guest_.Write(kInjector + "ignore-gfp-wait", "N");
    guest_.Write(kInjector + "verbose", "0");
    guest_.Write(kInjector + "times", std::to_string(kInjections));
    guest_.Write(kInjector + "probability", "100");
  } else if (spec_.kind == "page-cache") {
    FillPageCache(rig, scenario);
    reclaimed_before_ = ReclaimedPages(guest_);
  }
}

Pressure MemoryPressure::Release() {
  if (spec_.kind == "page-cache") {
    const uint64_t reclaimed = ReclaimedPages(guest_) - reclaimed_before_;
    guest_.Write("/proc/sys/vm/drop_caches", "1");
    return {.reclaimed_pages = reclaimed};
  }
  if (spec_.kind == "fail_page_alloc") {
    guest_.Write(kInjector + "probability", "0");
    const int64_t left = std::stoll(guest_.Read(kInjector + "times"));
    return {.order = spec_.order, .injected = static_cast<uint64_t>(kInjections - left)};
  }
  if (spec_.kind != "module") {
    return {};
  }
  // A busy guest frees a block now and then, which shows until the module's next sweep.
  std::map<std::string, int64_t> state;
  guest_.WaitUntil(
      [&] {
        state = ParseKeyValues(guest_.Read(kControl + "state"));
        return state["exhausted"] != 0;
      },
      Seconds(1), Seconds(0.01));
  guest_.Write(kControl + "order", "0");
  return {.order = static_cast<int>(state["order"]),
          .exhausted = state["exhausted"] != 0,
          .pinned_pages = static_cast<uint64_t>(state["pinned_pages"])};
}

}  // namespace fraglab
