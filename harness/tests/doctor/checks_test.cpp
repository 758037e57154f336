#include "doctor/snapshot.h"
#include "doctor/tables.h"
#include "intake/bundle.h"
#include "tests/doctor/reading.h"
#include "util/process.h"

namespace fraglab::doctor {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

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
    {"short-timeout", "s:/x /x nfs proto=tcp,timeo=14\n", "s:/x /x nfs proto=tcp,timeo=150\n"},
    {"soft-mount", "a:/x /x nfs4 hard,addr=1.2.3.4 0 0\nb:/y /x nfs soft,addr=1.2.3.5 0 0\n",
     "b:/y /x nfs soft,addr=1.2.3.5 0 0\na:/x /x nfs4 hard,addr=1.2.3.4 0 0\n"},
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
     "4: ib0: <UP> mtu 9000 qdisc mq\n ipoib pkey 0xffff mode datagram addrgenmode eui64\n "
     "link/infiniband " +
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

TEST(Bundle, ASosreportIsReadAsAFolderOrAnArchive) {
  const TempDir dir;
  const fs::path root = dir.path() / "sosreport-n1-2026-01-02-abcdefg";
  const Files files = {
      {"sys/class/net/ib0/flags", "0x1003\n"},
      {"proc/modules", "ib_ipoib 1 0 - Live 0x0\nmlx4_ib 1 0 - Live 0x0\n"},
      {"proc/fs/nfsd/portlist", "tcp 2049\n"},
      {"sos_commands/networking/ip_-s_-d_link",
       "4: ib0: <UP> mtu 65520 qdisc mq\n ipoib pkey 0xffff mode connected\n link/infiniband " +
           std::string(59, '0') + "\n"},
      {"sos_commands/infiniband/ibstat", Ibstat("3.5.0", "Active")},
      {"sos_commands/logs/journalctl_--no-pager_--boot",
       "Aug 24 10:00:00 n1 kernel: nfs: server s not responding, timed out\n"}};
  for (const auto& [path, content] : files) {
    fs::create_directories((root / path).parent_path());
    WriteFile(root / path, content);
  }
  fraglab::Check({{"tar", "-C", dir.path().string(), "-cJf", (dir.path() / "sos.tar.xz").string(),
                   root.filename().string()}});
  for (const fs::path& input : {root, dir.path() / "sos.tar.xz"}) {
    EXPECT_EQ(Troubles(ReadInput(input).host), "exposed-stall nfs-timeouts") << input;
  }
}

std::string TroublesOfPorts(const std::vector<std::array<std::string, 3>>& ports, Files files) {
  for (const auto& [adapter, state, layer] : ports) {
    files["sys/class/infiniband/" + adapter + "/ports/1/state"] = state;
    files["sys/class/infiniband/" + adapter + "/ports/1/link_layer"] = layer;
  }
  files["sys/class/net/lo/type"] = "772";
  return Troubles(HostOf({files}));
}

Files Link(const std::string& name, int mtu, bool carrier) {
  const std::string dir = "sys/class/net/" + name;
  return {{dir + "/mode", "datagram"},
          {dir + "/mtu", std::to_string(mtu)},
          {dir + "/flags", "0x1003"},
          {dir + "/carrier", carrier ? "1" : "0"}};
}

TEST(Checks, ASparePortHidesNoDeadLinkAndItsOwnLinkIsNoFault) {
  const std::vector<std::array<std::string, 3>> ports = {{"mlx5_0", "4: ACTIVE", "InfiniBand"},
                                                         {"mlx5_1", "1: DOWN", "InfiniBand"}};
  EXPECT_EQ(TroublesOfPorts(ports, Link("ib0", 2044, false)), "no-carrier");
  Files both = Link("ib0", 2044, true);
  both.merge(Link("ib1", 2044, false));
  EXPECT_EQ(TroublesOfPorts(ports, both), "");
}

TEST(Checks, OtherFabricsAreJudgedAsWhatTheyAre) {
  const Files large = Link("ib0", 10236, true);
  EXPECT_EQ(TroublesOfPorts({{"hfi1_0", "4: ACTIVE", "InfiniBand"}}, large), "");
  EXPECT_EQ(TroublesOfPorts({{"mlx5_0", "4: ACTIVE", "InfiniBand"}}, large), "mode-mtu");
  EXPECT_EQ(TroublesOfPorts({{"rdmap0s6", "4: ACTIVE", "Unknown"}}, {}), "");
  EXPECT_EQ(TroublesOfPorts({{"mlx5_0", "4: ACTIVE", "InfiniBand"}}, {}), "ipoib-missing");
  EXPECT_THAT(
      Found(Pasted("CA 'hfi1_0'\n\tPort 1:\n\t\tState: Initializing\n"), "no-subnet-manager")
          .command,
      HasSubstr("opafm"));
}

}  // namespace
}  // namespace fraglab::doctor
