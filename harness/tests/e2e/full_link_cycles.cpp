// Tears IPoIB's connections down under load, where KASAN, lockdep and kmemleak can watch.

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "bringup/link.h"
#include "evidence/console.h"
#include "guest/machines.h"
#include "kernel/cache.h"
#include "scenario/load.h"
#include "trial/testbed.h"

namespace fraglab {
namespace {

constexpr int kCycles = 50;

Pending Repeat(Guest& guest, const std::string& command) {
  return guest.Begin(
      {{"op", "exec"}, {"argv", {"sh", "-c", "until [ -e /tmp/stop ]; do " + command + "; done"}}});
}

bool Flows(Guest& guest) {
  const auto arrived = [&] {
    return std::stoll(guest.Read("/sys/class/net/ib0/statistics/rx_bytes"));
  };
  const int64_t enough = arrived() + (256 << 10);
  return guest.WaitUntil([&] { return arrived() > enough; }, Seconds(20));
}

void CycleUnderLoad(Testbed& testbed, const LinkSpec& link) {
  Pending writes =
      Repeat(testbed.client(), "dd if=/dev/zero of=/mnt/load bs=64k count=16 conv=fsync || exit");
  // TCP backs off. This keeps packets in flight at the moment of each teardown.
  Pending pings = Repeat(
      testbed.client(), "ping -qf -l 2 -s 60000 -w 2 " + Address(link, Role::kServer) + " || true");

  // A cycle counts only if it cut traffic: IPoIB itself can come up deaf until the next one.
  for (int cycle = 0, loaded = 0; loaded < kCycles; ++cycle) {
    ASSERT_LT(cycle - loaded, kCycles / 5) << "the link does not recover";
    loaded += Flows(testbed.server()) ? 1 : 0;
    Guest& guest = cycle % 2 == 0 ? testbed.client() : testbed.server();
    guest.Run({"ip", "link", "set", "ib0", "down"});
    guest.Run({"ip", "link", "set", "ib0", "up"});
    AwaitLink(guest, link);
  }
  testbed.client().Run({"touch", "/tmp/stop"});
  testbed.client().Finish(pings);
  EXPECT_EQ(testbed.client().Finish(writes, Seconds(300)).at("status"), 0);
}

TEST(Link, GoesDownAndUpUnderLoadWithoutAReport) {
  const CacheLock cache;
  const Machine machine =
      PrepareVariants({.kernels = {.variants = {"patched"}, .debug = true}}).at(0).machine;
  const Scenario scenario = LoadScenario("nfsd-read-stall");
  const TempDir logs;
  EXPECT_NO_THROW({
    RealClock clock;
    Testbed testbed(scenario, machine, logs.path(), clock);
    testbed.BringUp();
    CycleUnderLoad(testbed, scenario.link);
    testbed.ScanForLeaks();
  });
  for (const char* log : {"client.log", "server.log"}) {
    for (const KernelReport& report : FindKernelReports(ReadFile(logs.path() / log))) {
      ADD_FAILURE() << log << ": " << report.text;
    }
  }
}

}  // namespace
}  // namespace fraglab
