#include "trial/link.h"

#include <fmt/format.h>
#include <net/if_arp.h>
#include <nlohmann/json.hpp>

#include "util/text.h"

namespace fraglab {
namespace {

// Room for InfiniBand's largest packet. At 1500, IPoIB cannot join its broadcast group.
constexpr const char* kCableMtu = "9000";

std::string Attribute(Guest& guest, const LinkSpec& link, const std::string& name) {
  return std::string(Trim(guest.Read(fmt::format("/sys/class/net/{}/{}", Interface(link), name))));
}

// With what `fraglab doctor` finds in the guest.
Error LinkFailure(Guest& guest, const std::string& symptom) {
  const std::string trouble = guest.Call({{"op", "doctor"}}).at("link_trouble");
  return HarnessError(trouble.empty() ? symptom : symptom + ": " + trouble);
}

void CreateIpoib(Guest& guest, const LinkSpec& link) {
  // 6.12's rxe asks for crc32 by name, so modules.dep does not know of it. 7.3 has no such module.
  guest.Capture({"modprobe", "crc32_generic"});
  std::vector<std::string> rxe = {"modprobe", "rdma_rxe", "ib_mode=1"};
  if (!link.sg) {
    // IPoIB turns scatter-gather on whenever the adapter has more than one send SGE.
    rxe.emplace_back("max_send_sge=1");
  }
  guest.Run(rxe);
  // The cable carries InfiniBand alone.
  guest.Write("/proc/sys/net/ipv6/conf/eth0/disable_ipv6", "1");
  guest.Run({"ip", "link", "set", "eth0", "mtu", kCableMtu, "up"});
  guest.Run({"rdma", "link", "add", "rxe0", "type", "rxe", "netdev", "eth0"});
  // After the adapter's driver, so that ib0 is there when this returns.
  guest.Run({"modprobe", "ib_ipoib"});
  guest.Write("/sys/class/net/ib0/mode", link.mode + "\n");
}

std::string Describe(const Link& link) {
  return fmt::format("{} {}, MTU {}, scatter-gather {}", link.type, link.mode, link.mtu,
                     link.sg ? "on" : "off");
}

}  // namespace

std::string Interface(const LinkSpec& link) {
  return link.type == "ipoib" ? "ib0" : "eth0";
}

std::string Address(const LinkSpec& link, const std::string& guest) {
  return fmt::format("{}{}", link.ip == 6 ? "2001:db8::" : "192.0.2.", guest == "server" ? 1 : 2);
}

void BringUpLink(Guest& guest, const LinkSpec& link) {
  const std::string interface = Interface(link);
  if (link.type == "ipoib") {
    CreateIpoib(guest, link);
  }
  guest.Write(fmt::format("/proc/sys/net/ipv6/conf/{}/accept_dad", interface), "0");
  guest.Run({"ip", "link", "set", "lo", "up"});
  guest.Run({"ip", "link", "set", interface, "mtu", fmt::to_string(link.mtu), "up"});
  guest.Run({"ip", "address", "add", Address(link, guest.name()) + (link.ip == 6 ? "/64" : "/24"),
             "dev", interface});
  if (link.route_mtu != 0) {
    guest.Run({"ip", "route", "add", Address(link, guest.name() == "server" ? "client" : "server"),
               "dev", interface, "mtu", fmt::to_string(link.route_mtu)});
  }
}

void StartSubnetManager(Guest& guest) {
  guest.Run(
      {"opensm", "--daemon", "--pidfile", "/run/opensm.pid", "--log_file", "/var/log/opensm.log"});
}

void AwaitLink(Guest& guest, const LinkSpec& link, Seconds limit) {
  if (!guest.WaitUntil([&] { return Attribute(guest, link, "carrier") == "1"; }, limit)) {
    throw LinkFailure(guest, fmt::format("the {}'s {} has no carrier after {} s", guest.name(),
                                         Interface(link), limit.count()));
  }
}

Link ReadLink(Guest& guest, const LinkSpec& link) {
  const bool ipoib = std::stoi(Attribute(guest, link, "type")) == ARPHRD_INFINIBAND;
  const std::string features = guest.Run({"ethtool", "-k", Interface(link)});
  Link found = {.type = ipoib ? "ipoib" : "ethernet",
                .mode = ipoib ? Attribute(guest, link, "mode") : "",
                .mtu = std::stoi(Attribute(guest, link, "mtu")),
                .sg = features.find("tx-scatter-gather: on") != std::string::npos};
  const Link wanted = {link.type, link.type == "ipoib" ? link.mode : "", link.mtu, link.sg};
  if (found != wanted) {
    throw HarnessError(fmt::format("the {}'s link is {}, but the scenario asks for {}", guest.name(),
                                 Describe(found), Describe(wanted)));
  }
  return found;
}

std::map<std::string, int64_t> ReadLinkCounters(Guest& guest, const LinkSpec& link) {
  return {{"tx_dropped", std::stoll(Attribute(guest, link, "statistics/tx_dropped"))},
          {"carrier_changes", std::stoll(Attribute(guest, link, "carrier_changes"))}};
}

std::string TrafficFolder(const Scenario& scenario) {
  // RDMA passes IPoIB by, but not the cable.
  return fmt::format("/sys/class/net/{}/statistics/",
                     scenario.mount.proto == "rdma" ? "eth0" : Interface(scenario.link));
}

}  // namespace fraglab
