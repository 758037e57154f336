#include "doctor/exposure.h"

#include <gmock/gmock.h>

#include "doctor/mirror.h"
#include "doctor/snapshot.h"

namespace fraglab::doctor {
namespace {

using testing::ElementsAre;

Files Node(const std::string& options, bool sg) {
  return {
      {"sys/class/net/ib0/type", "32\n"},
      {"sys/class/net/ib0/mode", "connected\n"},
      {"sys/class/net/ib0/mtu", "65520\n"},
      {"sys/class/net/eth0/mtu", "1500\n"},
      {kFeatures + "ib0", std::string("Features for ib0:\ntx-checksumming: off\nscatter-gather: ") +
                              (sg ? "on" : "off")},
      {"proc/net/route",
       "eth0 00000000 0100000A 0003 0 0 0 00000000 0 0 0\nib0 000200C0 00000000 0001 0 0 0 "
       "00FFFFFF 0 0 0\n"},
      {"proc/mounts", "s:/x /x nfs addr=192.0.2.1," + options + " 0 0\n"}};
}

std::vector<std::string> Predictions(Files files, const Files& changes = {}) {
  for (const auto& [path, content] : changes) {
    files[path] = content;
  }
  const Host host = HostOf({files});
  std::vector<std::string> rows;
  for (const Exposure& exposure : Exposures(host)) {
    rows.push_back(exposure.result + " " + exposure.failure + std::to_string(exposure.order));
  }
  return rows;
}

TEST(Exposure, FollowsTheLinkTheMountAndTheKernel) {
  const Files exposed = Node("soft,udp", false);
  EXPECT_THAT(Predictions(exposed), ElementsAre("holes A5"));
  EXPECT_THAT(Predictions(Node("hard,udp", false)), ElementsAre("stall A5"));
  EXPECT_THAT(Predictions(Node("hard", false)), ElementsAre("stall C5"));
  EXPECT_THAT(Predictions(Node("soft,vers=3", false)), ElementsAre("holes C5"));
  EXPECT_THAT(Predictions(Node("soft,vers=4.2", false)), ElementsAre("stall C5"));
  EXPECT_THAT(Predictions(Node("soft,udp", true)), ElementsAre("safe 0"));
  EXPECT_THAT(Predictions(Node("proto=rdma", false)), ElementsAre("safe 0"));
  EXPECT_THAT(Predictions(Node("soft,udp,addr=10.1.1.1", false)), ElementsAre("safe A0"));
  EXPECT_THAT(Predictions(Node("hard", true), {{"proc/fs/nfsd/portlist", "tcp 2049\n"}}),
              ElementsAre("safe 0", "stall B5"));
  EXPECT_THAT(Predictions(exposed, {{"sys/class/net/ib0/mtu", "32400"}}), ElementsAre("safe A3"));
  EXPECT_THAT(Predictions(exposed, {{kPathMtu + "192.0.2.1", "32416"}}), ElementsAre("holes A4"));
  const Files series = {{"proc/net/netstat", "IpExt: OutAllocFallbacks\nIpExt: 0\n"}};
  EXPECT_THAT(Predictions(exposed, series), ElementsAre("safe A5"));
  EXPECT_THAT(Predictions(Node("hard", false), series), ElementsAre("stall C5"));
}

TEST(Exposure, OrdersFollowTheSizeOfAPage) {
  const auto order = [](const std::string& path, const std::string& text) {
    return Exposures(HostOf({{{"sys/class/net/ib0/mtu", "65520"},
                              {"sys/class/net/ib0/flags", "0x1003"},
                              {"proc/mounts", "s:/x /x nfs rw,soft,proto=udp 0 0\n"},
                              {path, text}}}))
        .at(0)
        .order;
  };
  const std::string release = "proc/sys/kernel/osrelease";
  const std::string huge = "sys/kernel/mm/transparent_hugepage/hpage_pmd_size";
  EXPECT_EQ(order(release, "5.14.0-427.el9.aarch64\n"), 5);
  EXPECT_EQ(order(release, "5.14.0-427.el9.aarch64+64k\n"), 1);
  EXPECT_EQ(order(huge, "2097152\n"), 5);
  EXPECT_EQ(order(huge, "33554432\n"), 3);
  EXPECT_EQ(order(huge, "536870912\n"), 1);
  EXPECT_EQ(order(kPageSize, "16384"), 3);
}

// The letters of what can be met, each with its patches.
std::string Risks(Files files, const Files& changes = {}) {
  for (const auto& [path, content] : changes) {
    files[path] = content;
  }
  const Host host = HostOf({files});
  const std::vector<Exposure> exposures = Exposures(host);
  std::string risks;
  for (const Risk& risk : exposures.back().risks) {
    risks += risk.failure + "(" + (risk.fixed ? "fixed" : risk.patches) + ")";
  }
  return risks;
}

TEST(Exposure, EachKnownFailureComesWithWhatRemovesIt) {
  const Files tcp = Node("hard,wsize=524288,rsize=524288", true);
  EXPECT_EQ(Risks(tcp), "R(6, 7)");
  EXPECT_EQ(Risks(Node("hard", true)), "R(6, 7)S(11)");
  EXPECT_EQ(Risks(Node("soft,udp", false)), "A(2, 3)R(6, 7)");
  EXPECT_EQ(Risks(Node("proto=rdma", false)), "");
  EXPECT_EQ(Risks(tcp, {{"proc/fs/nfsd/portlist", "tcp 2049\n"}}), "B(1)R(6, 7)S(12)");
  EXPECT_EQ(Risks(tcp, {{"proc/net/netstat", "IpExt: OutAllocFallbacks\nIpExt: 0\n"}}), "R(fixed)");
  EXPECT_EQ(Risks(tcp, {{"sys/class/net/ib0/mode", "datagram"}, {"sys/class/net/ib0/mtu", "2044"}}),
            "");
  const auto sges = [](const std::string& count) {
    return Files{{"sos_commands/infiniband/ibv_devinfo_-v",
                  "hca_id:\tmlx4_0\n\tfw_ver:\t2.42.5000\n\tmax_sge:\t" + count + "\n"}};
  };
  EXPECT_EQ(Risks(tcp, sges("4")), "R(6, 7)F(8)");
  EXPECT_EQ(Risks(tcp, sges("32")), "R(6, 7)");
}

TEST(Exposure, AnOldClientSharesItsPagesAsNfsdDoes) {
  const Files node = Node("soft,vers=3", true);
  const std::string release = "proc/sys/kernel/osrelease";
  EXPECT_THAT(Predictions(node, {{release, "3.10.0-1160.el7.x86_64"}}), ElementsAre("holes B5"));
  EXPECT_THAT(Predictions(node, {{release, "5.14.0-427.el9.x86_64"}}), ElementsAre("safe 0"));
  Files old = node;
  old[release] = "3.10.0";
  EXPECT_THAT(MirrorScenario(HostOf({old})), testing::HasSubstr("guest = \"server\""));
}

}  // namespace
}  // namespace fraglab::doctor
