// Brings about each fault in real guests, and has doctor name it.

#include "bringup/link.h"
#include "bringup/nfs.h"
#include "scenario/load.h"
#include "tests/e2e/doctor.h"
#include "tests/util/errors.h"

namespace fraglab {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(DoctorInGuests, DatagramModeIsHealthyUntilTheExportIsAsync) {
  Testbed& testbed = Boot({.link = {.mode = LinkMode::kDatagram, .mtu = 2044}});
  testbed.BringUp();
  testbed.client().Run({"dd", "if=/dev/zero", "of=/mnt/file", "bs=1M", "count=4", "conv=fsync"});
  EXPECT_THAT(Troubles(testbed.client()), IsEmpty());
  // The guest runs no nfsdcld, and its kernel says so.
  EXPECT_THAT(Troubles(testbed.server()), ElementsAre("nfsd-client-tracking"));
  EXPECT_THAT(Diagnosis(testbed.server())["unchecked"].dump(), "[]");

  testbed.server().Run({"exportfs", "-o", "rw,async,fsid=1", "192.0.2.3:" + kExportDir});
  EXPECT_THAT(Troubles(testbed.server()), ElementsAre("nfsd-client-tracking", "async-export"));
}

TEST_F(DoctorInGuests, ATaskThatWaitsForASilentServerAndItsReturn) {
  Testbed& testbed = Boot(LoadScenario("sparse-write", {"mount.recovery=hard", "link.sg=true"}));
  testbed.BringUp();
  Guest& client = testbed.client();
  const auto finding = [&](const std::string& id) {
    const nlohmann::json findings = Diagnosis(client)["findings"];
    const auto found = std::find_if(findings.begin(), findings.end(),
                                    [&](const auto& f) { return f["id"] == id; });
    return found == findings.end() ? "" : found->dump();
  };
  const auto shows = [&](const std::string& id, const std::string& words) {
    return client.WaitUntil([&] { return finding(id).find(words) != std::string::npos; },
                            Seconds(60));
  };
  testbed.server().Run({"ip", "route", "add", "blackhole", "192.0.2.2"});
  client.Run({"sh", "-c", "mkdir /mnt/new >/dev/null 2>&1 &"});
  ASSERT_TRUE(shows("nfs-timeouts", "does not show it ending"));
  client.Write("/proc/sysrq-trigger", "w");
  EXPECT_THAT(finding("hung-on-server"), HasSubstr("task mkdir hangs"));

  testbed.server().Run({"ip", "route", "del", "blackhole", "192.0.2.2"});
  EXPECT_TRUE(shows("nfs-timeouts", "it ended after"));
  EXPECT_EQ(Diagnosis(client)["unknown_messages"].dump(), "[]");
}

TEST_F(DoctorInGuests, ASoftUdpMountWithoutSgAndThenFragmentedMemory) {
  Testbed& testbed = Boot(LoadScenario("sparse-write"));
  testbed.BringUp();
  EXPECT_THAT(Troubles(testbed.client()), ElementsAre("exposed-holes", "soft-mount", "udp-mount"));
  const nlohmann::json exposure = Diagnosis(testbed.client())["exposures"].at(0);
  EXPECT_EQ(exposure["assumed"], false);
  EXPECT_GT(exposure["free_blocks"], 0);

  EventLog log(testbed.guests().clock());
  scenario_.pressure.kind->apply({scenario_, testbed.guests(), log});
  // A block that comes free shows until the fragmenter's next sweep.
  EXPECT_TRUE(testbed.client().WaitUntil(
      [&] { return std::ranges::count(Troubles(testbed.client()), "memory-fragmented") > 0; },
      Seconds(10)));
  // Only the kernel's dump of its free lists has a zone's reserve.
  EXPECT_TRUE(testbed.client().WaitUntil(
      [&] {
        testbed.client().Write("/proc/sysrq-trigger", "m");
        return Diagnosis(testbed.client()).dump().find(" free, reserve ") != std::string::npos;
      },
      Seconds(10)));

  testbed.client().Run({"ip", "route", "add", "192.0.2.1", "dev", "ib0", "mtu", "32400"});
  EXPECT_EQ(Diagnosis(testbed.client())["exposures"].at(0)["result"], "safe");
}

TEST_F(DoctorInGuests, EachStepOfALateBringUp) {
  Testbed& testbed = Boot({.link = {.mode = LinkMode::kDatagram, .mtu = 2044}});
  Guest& client = testbed.client();
  client.Run({"modprobe", "ib_ipoib"});
  EXPECT_THAT(Troubles(client), ElementsAre("driver-missing"));

  BringUpLink(client, Role::kClient, scenario_.link);
  BringUpLink(testbed.server(), Role::kServer, scenario_.link);
  const auto await = [&] { AwaitLink(client, scenario_.link, Seconds(0.5)); };
  EXPECT_THAT(await, Fails(ExitCode::kHarnessError, "port in Init: no subnet manager"));
  EXPECT_THAT(Troubles(client), ElementsAre("no-subnet-manager"));

  client.Run({"ip", "link", "set", "eth0", "mtu", "1500"});
  EXPECT_THAT(await, Fails(ExitCode::kHarnessError, "eth0 has MTU 1500"));
  EXPECT_THAT(Troubles(client), ElementsAre("underlay-mtu"));
  client.Run({"ip", "link", "set", "eth0", "mtu", "9000"});

  // The guest has no syslog, and its kernel no longer says when a link is ready. So mount's own
  // message goes to the kernel's log, and the test writes what `doctor --wait` would.
  StartNfsServer(testbed.server(), scenario_);
  const Output mount = client.Capture(
      {"mount", "-t", "nfs", "-o", "vers=3,nolock,addr=192.0.2.1", "192.0.2.1:/export", "/mnt"});
  ASSERT_NE(mount.status, 0);
  client.Write("/dev/kmsg", mount.err);
  StartSubnetManager(testbed.server());
  AwaitLink(client, scenario_.link);
  client.Write("/dev/kmsg", "ib0: link becomes ready\n");
  EXPECT_THAT(Troubles(client), Contains("mount-before-link"));
  EXPECT_THAT(Diagnosis(client).dump(),
              testing::AllOf(HasSubstr(" s before ib0 was ready"), HasSubstr("rdma_rxe ib_ipoib")));
}

}  // namespace
}  // namespace fraglab
