#include <gmock/gmock.h>

#include "doctor/diagnosis.h"
#include "doctor/exposure.h"
#include "doctor/snapshot.h"
#include "doctor/tables.h"
#include "intake/bundle.h"
#include "intake/inputs.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Host Pasted(const std::string& text) {
  const TempDir dir;
  WriteFile(dir.path() / "paste", text);
  Host host = ReadInput(dir.path() / "paste").host;
  EXPECT_THAT(host.unread, IsEmpty()) << text;
  return host;
}

// The ids of the errors and warnings.
std::string Troubles(const Host& host) {
  std::string ids;
  for (const Finding& finding : Diagnose(host).findings) {
    EXPECT_FALSE(finding.evidence.empty() || finding.advice.empty() || finding.command.empty())
        << finding.id;
    ids += finding.severity == Severity::kInfo ? "" : (ids.empty() ? "" : " ") + finding.id;
  }
  return ids;
}

std::string Ibstat(const std::string& firmware, const std::string& state) {
  return "CA 'mthca0'\n\tCA type: MT23108\n\tFirmware version: " + firmware +
         "\n\tPort 1:\n\t\tState: " + state + "\n";
}

const std::string kSnmp = "Ip: Forwarding ReasmTimeout ReasmOKs ReasmFails\nIp: 2 0 1000 ";
const std::string kMountstats =
    "device s:/x mounted on /x with fstype nfs statvers=1.1\n\topts:\trw,hard,proto=tcp\n";
const std::string kPools =
    "# pool packets-arrived sockets-enqueued threads-woken threads-timedout\n";

// Each sick text, and a healthy one that differs little.
const std::vector<std::array<std::string, 3>> kTexts = {
    {"no-subnet-manager", Ibstat("3.5.0", "Initializing"), Ibstat("3.5.0", "Active")},
    {"port-down", Ibstat("3.5.0", "Down"),
     Ibstat("3.5.0", "Down") + "\tPort 2:\n\t\tState: Active\n"},
    {"port-armed", "Infiniband device 'mlx5_0' port 1 status:\n\tstate:\t\t 3: ARMED\n",
     "Infiniband device 'mlx5_0' port 1 status:\n\tstate:\t\t 1: DOWN\n\tlink_layer:\t Ethernet\n"},
    {"firmware-bad", Ibstat("3.3.1", "Active"), Ibstat("3.3.2", "Active")},
    {"firmware-bad", Ibstat("3.1.0", "Active"), Ibstat("3.10.0", "Active")},
    {"soft-mount udp-mount", "s:/x /x NFS Soft,proto=udp 0 0\n",
     "# s:/x /x nfs soft,udp 0 0\ns:/x /x nfs soft,hard,intr 0 0\n"},
    {"soft-mount", "s:/x on /x type nfs4 (rw,softerr,mountproto=udp)\n",
     "s:/x on /x type nfs (ro,soft)\n"},
    {"soft-mount", "s:/x /x nfs defaults 0 0\ns:/x /x nfs rw,soft,addr=1.2.3.4 0 0\n",
     "s:/x /x nfs _netdev,rsize=64k 0 0\n"},
    {"exposed-holes soft-mount udp-mount",
     "4: ib0: <UP> mtu 65520 qdisc mq\ns:/x /x nfs _netdev,soft,udp\n",
     "4: ib0: <UP> mtu 9000 qdisc mq\ns:/x /x nfs hard\n"},
    {"exposed-stall", "4: ib0: <UP> mtu 65520 qdisc mq\ns:/x /x nfs hard\nPAGESIZE   4096\n",
     "4: ib0: <UP> mtu 65520 qdisc mq\ns:/x /x nfs hard\nPAGESIZE   16384\n"},
    {"no-carrier", "4: ib0: <NO-CARRIER,UP> mtu 2044 qdisc mq\n",
     "4: ib0: <NO-CARRIER> mtu 2044 qdisc mq\n"},
    {"small-transfer-size", "s:/x /x nfs wsize=8192\n", "s:/x /x nfs wsize=32768\n"},
    {"async-export", "/srv a(rw,sync) \\\n  b(rw,async)\n",
     "/srv a(rw) b(ro,async) # c(rw,async)\n"},
    {"async-export", "/srv -async,rw a\n", "/srv -async a(rw,sync)\n"},
    {"async-export", "/a/long/path\n\t\t10.0.0.0/8(async,wdelay,rw)\n",
     "/srv\n\t<world>(sync,rw)\n"},
    {"memory-fragmented",
     "Node 0, zone DMA 1 1 1 1 1 1 1 1 1 1 3\nNode 0, zone Normal 9000 800 70 6 0 0 0 0 0 0 0 \n",
     "Node 0, zone Normal 9 8 7 6 0 0 0 0 0 0 0 0 0 0\nNode 1, zone Normal 9 8 7 6 0 0 0 0 0 0 0 0 "
     "0 1\n"},
    {"reassembly-failures", kSnmp + "50\n", kSnmp + "0\n"},
    {"udp-buffer-overflow", "UdpRcvbufErrors   500   0.0\n", "UdpRcvbufErrors   0   0.0\n"},
    {"ipfrag-limit-low", "net.ipv4.ipfrag_high_thresh=524288\n",
     "net.ipv4.ipfrag_high_thresh = 4194304\n"},
    {"tcp-option-off", "net.ipv4.tcp_timestamps = 0\n", "net.ipv4.tcp_timestamps = 1 # keep on\n"},
    {"socket-buffers-small", "net.ipv4.tcp_rmem = 4096 87380 262144\n",
     "net.ipv4.tcp_rmem = 4096 87380 6291456\n"},
    {"nfsd-queueing", "th 8 120 1.5 0.2\n", "th 8 0 0.000 0.000\nwdeleg_getattr 0\n"},
    {"nfsd-queueing", kPools + "0 9000 5000 900 0\n", kPools + "0 9000 5000 4900 0\n"},
    {"reply-cache-hits", "rc 50 1000 9\n", "rc 5 100000 9\n"},
    {"rpc-retransmissions", "rpc 1000 50 0\n", "rpc 100000 50 0\n"},
    {"rpc-retransmissions", kMountstats + "\tWRITE: 10 12 1 0 0 0 0 0\n",
     kMountstats + "\tWRITE: 10 10 0 0 0 0 0 0 0\n"},
    {"legacy-interrupt", "  CPU0 CPU1\n 17: 5 5 IO-APIC 17-fasteoi ib_mthca\n",
     "  CPU0 CPU1\n 17: 5 5 PCI-MSI-edge mlx4-1\n"},
    {"interrupt-placement",
     "CPU0 CPU1\n1: 5000 0 MSI mlx5_0\n2: 5000 0 MSI mlx5_1\n3: 5000 0 MSI mlx5_2\n",
     "CPU0 CPU1\n1: 5000 0 MSI mlx5_0\n2: 0 5000 MSI mlx5_1\n3: 5000 0 MSI mlx5_2\n"},
    {"neighbour-unresolved", "10.0.0.2 dev ib0  FAILED\n", "10.0.0.2 dev eth0  FAILED\n"},
    {"mode-mtu",
     "4: ib0: <UP> mtu 9000 qdisc mq\n ipoib pkey 0xffff mode datagram\n link/infiniband " +
         std::string(59, '0'),
     "4: ib0: <UP> mtu 2044 qdisc mq\n ipoib pkey 0xffff mode datagram\n link/infiniband " +
         std::string(59, '0')},
    {"large-mtu", "ib0 Link encap:InfiniBand  HWaddr 80:00\n UP MTU:65520\n",
     "ib0 Link encap:InfiniBand  HWaddr 80:00\n UP MTU:32000\n"},
    {"multicast-join-failed", "ib0: multicast join failed for ff12:401b::1, status -22\n",
     "[    1.000000] ib0: mtu > 2044 will cause multicast packet drops.\n"},
    {"nfs-timeouts", "nfs: server s not responding, timed out\n",
     "[    1.000000] nfs: server s OK\n"},
};

TEST(Checks, EachFaultIsNamedAndOnlyWhenItIsThere) {
  for (const auto& [ids, sick, healthy] : kTexts) {
    EXPECT_EQ(Troubles(Pasted(sick)), ids) << sick;
    EXPECT_EQ(Troubles(Pasted(healthy)), "") << healthy;
    std::string quoted = "\xef\xbb\xbfHere is what I get:\r\n\r\n";
    for (const std::string_view line : Lines(sick)) {
      quoted.append("> ").append(line).append("\r\n");
    }
    EXPECT_EQ(Troubles(Pasted(quoted)), ids) << quoted;
  }
}

TEST(Checks, WhatTheInputLacksIsListedAsUnchecked) {
  const Diagnosis nothing = Diagnose({});
  EXPECT_THAT(nothing.findings, IsEmpty());
  EXPECT_THAT(nothing.unchecked, Contains(testing::Field(&Unchecked::subject, "exports")));
  EXPECT_EQ(Diagnose(Pasted("/srv a(rw)\n")).unchecked.size(), nothing.unchecked.size() - 1);
}

TEST(Checks, AnIntervalJudgesGrowthAndNotTotals) {
  Host still = Pasted(kSnmp + "50\n");
  still.Since(Pasted(kSnmp + "50\n"), 10);
  EXPECT_EQ(Troubles(still), "");
  Host growing = Pasted(kSnmp + "55\n");
  growing.Since(Pasted(kSnmp + "50\n"), 10);
  EXPECT_THAT(Diagnose(growing).findings.at(0).evidence,
              HasSubstr("IpReasmFails 5 in 10 s (0.5/s)"));
}

TEST(Checks, ModulesAreLoadedAfterWhatTheyNeed) {
  EXPECT_EQ(
      LoadCommand(Pasted("Module  Size  Used by\nmlx4_core 1000 0\n"
                         "k/ib_ipoib.ko.xz: k/ib_cm.ko.xz k/ib_core.ko.xz\n"
                         "k/mlx5_ib.ko.xz: k/mlx5_core.ko.xz\n"
                         "k/mlx4_ib.ko.xz: k/ib_uverbs.ko.xz k/mlx4_core.ko.xz k/ib_core.ko.xz\n")),
      "modprobe -a ib_core mlx4_core ib_uverbs mlx4_ib ib_cm ib_ipoib");
}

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

TEST(Bundle, HoldsWhatTheFolderDid) {
  Files files = {{"sys/class/net/lo/type", "772\n"},
                 {"sys/bus/pci/devices/a/class", "0x020700\n"},
                 {"sys/bus/pci/devices/b/class", "0x020700\n"},
                 {"sys/bus/pci/devices/b/driver/.", ""},
                 {"sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error", "99\n"}};
  const TempDir dir;
  const fs::path root = dir.path() / "a [root]*";
  for (const auto& [path, content] : files) {
    fs::create_directories((root / path).parent_path());
    if (!content.empty()) {
      WriteFile(root / path, content);
    }
  }
  ASSERT_EQ(LoadRoot(root).tables, files);
  Snapshot snapshot{files};
  WriteBundle(snapshot, dir.path() / "bundle");
  EXPECT_EQ(LoadRoot(dir.path() / "bundle").tables, files);
  EXPECT_EQ(Troubles(HostOf({files})), "driver-missing port-errors");
  EXPECT_EQ(Diagnose(HostOf({files})).findings[0].evidence, "no driver for PCI device a");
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

}  // namespace
}  // namespace fraglab::doctor
