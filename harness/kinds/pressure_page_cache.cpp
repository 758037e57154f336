// The client's memory is full of page cache.
#include <fmt/format.h>

#include "bringup/nfs.h"
#include "evidence/counters.h"
#include "spec/kinds.h"
#include "util/text.h"

namespace fraglab {
namespace {

const std::string kBallast = "/ballast";

Rules PageCacheRules(const Scenario& scenario) {
  return {{scenario.pressure.guest == Role::kClient,
           "page-cache pressure needs pressure.guest to be the client: only it has a cache to "
           "reclaim"}};
}

uint64_t ReclaimedPages(Guest& guest) {
  return ParseKeyValues(guest.Read("/proc/vmstat"))["pgsteal_file"];
}

// Guests have no disk, so the only pages that reclaim can drop are those of NFS files. The
// file is one hole, which costs the server nothing.
PressureKind::Release FillPageCache(const TrialContext& trial) {
  Guest& client = trial.client();
  trial.server().Run({"truncate", "-s", "1024G", kExportDir + kBallast});
  const std::string input = "if=" + kMountDir + kBallast;
  int piece = 0;
  const auto read_on = [&] {
    client.Run(
        {"dd", input, "of=/dev/null", "bs=1M", "count=16", "skip=" + std::to_string(16 * piece++)});
    return ReclaimedPages(client) > 0;
  };
  if (!client.WaitUntil(read_on, Seconds(trial.scenario.workload.timeout), Seconds(0))) {
    throw HarnessError("the client's page cache was not full within workload.timeout");
  }
  return [&client, before = ReclaimedPages(client)] {
    const uint64_t reclaimed = ReclaimedPages(client) - before;
    client.Write("/proc/sys/vm/drop_caches", "1");
    return Pressure{.reclaimed_pages = reclaimed};
  };
}

// An allocation that may sleep can get past this pressure without failing.
PressureKind::Assessment AssessReclaim(const Scenario& /*scenario*/, const Trial& trial) {
  if (trial.pressure.reclaimed_pages == 0) {
    return {false, "no page was reclaimed"};
  }
  return {true, fmt::format("{} moved while {} pages were reclaimed, with {} failed allocations",
                            FormatSize(trial.pressure.bytes_moved), trial.pressure.reclaimed_pages,
                            trial.allocation_failures)};
}

}  // namespace

extern const PressureKind kPageCachePressure = {
    .name = "page-cache", .rules = PageCacheRules, .apply = FillPageCache, .assess = AssessReclaim};

}  // namespace fraglab
