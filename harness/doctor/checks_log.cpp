#include <fmt/format.h>

#include <algorithm>

#include "doctor/checks.h"
#include "util/process.h"

namespace fraglab::doctor {
namespace {

const std::string kWatch =
    "nstat -az IpOutDiscards IpReasmFails; ip -s link; nfsstat -rc; cat /proc/buddyinfo";

std::string Quote(const Sighting& sighting) {
  return sighting.count == 1 ? sighting.first
                             : fmt::format("{} (the first of {})", sighting.first, sighting.count);
}

void CheckAllocations(const Host& host, Findings& found) {
  // In the order of Path.
  const std::array<Finding, 4> kinds = {{
      {"allocation-failure-send", Severity::kError, "an allocation failed while sending", "",
       "The packet was not sent. On a soft NFS mount that can leave holes, which `fraglab scan` "
       "finds; on a "
       "hard one it stalls. Lower the MTU, or apply the fix series. Below order 4 neither helps: "
       "memory is short.",
       "ip link set ib0 mtu 32000"},
      {"allocation-failure-receive", Severity::kWarning, "an allocation failed while receiving", "",
       "The packet was dropped, and its sender repeats it. This is not the send failure that the "
       "fix series "
       "cures: give atomic allocations a larger reserve.",
       "sysctl vm.min_free_kbytes=$(($(sysctl -n vm.min_free_kbytes) * 2))"},
      {"allocation-failure-other", Severity::kInfo, "an allocation failed that is no large send",
       "",
       "It looks alike, but has another cause: at order 0 memory ran out, and otherwise some other "
       "code asked. "
       "The MTU and the fix series have no bearing on it.",
       "cat /proc/buddyinfo /proc/meminfo"},
      {"allocation-failure-unknown", Severity::kWarning,
       "an allocation failed, and the log does not show whose", "",
       "The lines under \"Call Trace\" tell a send from a look-alike. Pass the whole report.",
       "dmesg | fraglab doctor -"},
  }};
  for (size_t path = 0; path < kinds.size(); ++path) {
    if (const Sighting& sighting = host.log.by_path.at(path); sighting.count > 0) {
      found.push_back(kinds.at(path));
      found.back().evidence = Quote(sighting);
    }
  }
  if (host.log.by_path.at(static_cast<size_t>(Path::kSend)).count == 0) {
    found.push_back({"quiet-log", Severity::kInfo, "a log with no failed send proves nothing",
                     "no allocation failure on the send path",
                     "Since about Linux 3.6 a failed skb allocation is not logged. Watch the "
                     "link's tx_dropped, RPC "
                     "retransmissions, IpOutDiscards (which also counts full send buffers) and the "
                     "free blocks of order 4 and up.",
                     kWatch});
  }
}

void CheckMessages(const Host& host, Findings& found) {
  const LogFacts& log = host.log;
  if (log.nfs_timeouts.count > 0) {
    found.push_back({"nfs-timeouts", Severity::kWarning, "an NFS server did not respond",
                     Quote(log.nfs_timeouts),
                     "\"timed out\" means that a soft mount gave up, and writes may be lost. The "
                     "cause can be this "
                     "client's own failed sends, as well as the link or the server.",
                     kWatch});
  }
  if (log.join_failures.count > 0) {
    found.push_back(
        {"multicast-join-failed", Severity::kWarning, "IPoIB could not join a multicast group",
         Quote(log.join_failures),
         "With status -22 the partition's MTU or rate is more than this port can do, or opensm's "
         "partition "
         "file is empty. On a software adapter, the Ethernet under it has too small an MTU.",
         "saquery -g; ibv_devinfo | grep mtu; cat /etc/opensm/partitions.conf"});
  }
  if (log.small_underlay.count > 0 && !host.known.contains(Topic::kSysfs)) {
    found.push_back({"underlay-mtu", Severity::kError,
                     "port Down: the Ethernet under the adapter has too small an MTU",
                     Quote(log.small_underlay), "A whole InfiniBand packet must fit in one frame.",
                     "ip link set eth0 mtu 9000"});
  }
  if (log.rnr_exceeded.count > 0) {
    found.push_back({"rnr-retry-exceeded", Severity::kWarning,
                     "a peer had posted no receive in time", Quote(log.rnr_exceeded),
                     "On a busy CPU a peer can be late after RDMA CM says ESTABLISHED. Post "
                     "receives before accepting, "
                     "or set rnr_retry_count to 7.",
                     "fraglab run rnr-retry"});
  }
}

void CheckBootOrder(const Host& host, Findings& found) {
  if (const std::optional<EarlyMount>& mount = host.log.early_mount) {
    found.push_back(
        {"mount-before-link", Severity::kWarning,
         fmt::format("a mount was tried {}before {} was ready",
                     mount->seconds ? fmt::format("{:.1f} s ", *mount->seconds) : "", mount->link),
         mount->line,
         "Load the adapter's driver early, after what it needs and before ib_ipoib: list the "
         "modules in this "
         "order in /etc/modules-load.d. Have the mount unit wait for the link.",
         LoadCommand(host) + " && " + ShellWords({"fraglab", "doctor", "--wait", mount->link})});
  }
}

}  // namespace

std::vector<Check> LogChecks() {
  return {{"allocation failures", {Topic::kLog}, CheckAllocations},
          {"NFS timeouts and multicast joins", {Topic::kLog}, CheckMessages},
          {"boot order", {Topic::kLog}, CheckBootOrder}};
}

}  // namespace fraglab::doctor
