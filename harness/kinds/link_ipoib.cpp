// ib_ipoib over rxe, to which the rig series gives an InfiniBand link.
#include <fmt/format.h>

#include "spec/kinds.h"

namespace fraglab {
namespace {

// Room for InfiniBand's largest packet. At 1500, IPoIB cannot join its broadcast group.
constexpr const char* kCableMtu = "9000";

// The broadcast group that opensm creates has an MTU of 2048, less IPoIB's header.
constexpr int kDatagramMtu = 2044;

Rules IpoibRules(const Scenario& scenario) {
  return {{scenario.link.mode != LinkMode::kDatagram || scenario.link.mtu <= kDatagramMtu,
           fmt::format("link.mtu is at most {} in datagram mode", kDatagramMtu)}};
}

void CreateIpoib(Guest& guest, const LinkSpec& link, int port) {
  const std::string cable = fmt::format("eth{}", port);
  const std::string interface = link.kind->Interface(port);
  // 6.12's rxe asks for crc32 by name, so modules.dep does not know of it. 7.3 has no such module.
  guest.Capture({"modprobe", "crc32_generic"});
  const int sges = link.sg ? link.max_send_sge : 1;
  guest.Run({"modprobe", "rdma_rxe", "ib_mode=1", fmt::format("max_send_sge={}", sges)});
  // A module loads although it does not know a parameter.
  if (guest.Read("/sys/module/rdma_rxe/parameters/max_send_sge") != fmt::format("{}\n", sges)) {
    throw HarnessError(
        fmt::format("the {}'s adapter does not have {} send SGEs", guest.name(), sges));
  }
  // The cable carries InfiniBand alone.
  guest.Write("/proc/sys/net/ipv6/conf/" + cable + "/disable_ipv6", "1");
  guest.Run({"ip", "link", "set", cable, "mtu", kCableMtu, "up"});
  guest.Run({"rdma", "link", "add", fmt::format("rxe{}", port), "type", "rxe", "netdev", cable});
  // After the adapter's driver, so that the interface is there when this returns.
  guest.Run({"modprobe", "ib_ipoib"});
  guest.Write("/sys/class/net/" + interface + "/mode", fmt::format("{}\n", Name(link.mode)));
  if (!link.sg) {
    // One SGE turns it off on stock. The series leaves that to ethtool.
    guest.Run({"ethtool", "-K", interface, "sg", "off"});
  }
}

}  // namespace

const LinkKind kIpoibLink = {.name = "ipoib",
                             .prefix = "ib",
                             .infiniband = true,
                             .rules = IpoibRules,
                             .create = CreateIpoib};

}  // namespace fraglab
