#include "bringup/link.h"

#include <fmt/format.h>
#include <net/if_arp.h>
#include <nlohmann/json.hpp>

#include "util/text.h"

namespace fraglab {
namespace {

std::string Attribute(Guest& guest, const LinkSpec& link, const std::string& name, int port = 0) {
  return std::string(
      Trim(guest.Read(fmt::format("/sys/class/net/{}/{}", link.kind->Interface(port), name))));
}

// With what `fraglab doctor` finds in the guest.
Error LinkFailure(Guest& guest, const std::string& symptom) {
  const std::string trouble = guest.Call({{"op", "doctor"}}).at("link_trouble");
  return HarnessError(trouble.empty() ? symptom : symptom + ": " + trouble);
}

std::string Describe(const Link& link) {
  return fmt::format("{} {}, MTU {}, scatter-gather {}", link.type, link.mode, link.mtu,
                     link.sg ? "on" : "off");
}

}  // namespace

std::string Address(const LinkSpec& link, Role role, int cable) {
  // The ranges for documentation, and one for benchmarks.
  constexpr std::array kNetworks = {"192.0.2.", "198.51.100.", "203.0.113.", "198.18.0."};
  constexpr std::array kNetworks6 = {"2001:db8::", "2001:db8:1::", "2001:db8:2::", "2001:db8:3::"};
  return fmt::format("{}{}", (link.ip == 6 ? kNetworks6 : kNetworks).at(cable),
                     role == Role::kServer ? 1 : 2);
}

void BringUpLink(Guest& guest, Role role, const LinkSpec& link, int cable) {
  const int port = role == Role::kServer ? cable : 0;
  const std::string interface = link.kind->Interface(port);
  link.kind->create(guest, link, port);
  guest.Write(fmt::format("/proc/sys/net/ipv6/conf/{}/accept_dad", interface), "0");
  guest.Run({"ip", "link", "set", "lo", "up"});
  guest.Run({"ip", "link", "set", interface, "mtu", fmt::to_string(link.mtu), "up"});
  guest.Run({"ip", "address", "add", Address(link, role, cable) + (link.ip == 6 ? "/64" : "/24"),
             "dev", interface});
  if (link.route_mtu != 0) {
    guest.Run({"ip", "route", "add",
               Address(link, role == Role::kServer ? Role::kClient : Role::kServer, cable), "dev",
               interface, "mtu", fmt::to_string(link.route_mtu)});
  }
}

void StartSubnetManager(Guest& guest, int ports) {
  for (int port = 0; port < ports; ++port) {
    const std::string name = port == 0 ? "opensm" : fmt::format("opensm{}", port + 1);
    // The port's GUID is the second half of its GID.
    std::string guid = guest.Read(fmt::format("/sys/class/infiniband/rxe{}/ports/1/gids/0", port));
    std::erase_if(guid, [](char c) { return c == ':' || c == '\n'; });
    guest.Run({"env", "OSM_CACHE_DIR=/var/cache/" + name, "opensm", "--daemon", "--guid",
               "0x" + guid.substr(16), "--pidfile", "/run/" + name + ".pid", "--log_file",
               "/var/log/" + name + ".log"});
  }
}

bool HasCarrier(Guest& guest, const LinkSpec& link) {
  return guest.Capture({"cat", "/sys/class/net/" + link.kind->Interface() + "/carrier"}).out ==
         "1\n";
}

void AwaitLink(Guest& guest, const LinkSpec& link, Seconds limit, int port) {
  if (!guest.WaitUntil([&] { return Attribute(guest, link, "carrier", port) == "1"; }, limit)) {
    throw LinkFailure(guest, fmt::format("the {}'s {} has no carrier after {} s", guest.name(),
                                         link.kind->Interface(port), limit.count()));
  }
}

Link ReadLink(Guest& guest, const LinkSpec& link) {
  const bool ipoib = std::stoi(Attribute(guest, link, "type")) == ARPHRD_INFINIBAND;
  const std::string features = guest.Run({"ethtool", "-k", link.kind->Interface()});
  Link found = {.type = ipoib ? "ipoib" : "ethernet",
                .mode = ipoib ? Attribute(guest, link, "mode") : "",
                .mtu = std::stoi(Attribute(guest, link, "mtu")),
                .sg = features.find("tx-scatter-gather: on") != std::string::npos};
  // With one SGE it is up to the kernel.
  const bool sg = link.sg && (link.max_send_sge > 1 || found.sg);
  const Link wanted = {link.kind->name, std::string(link.kind->infiniband ? Name(link.mode) : ""),
                       link.mtu, sg};
  if (found != wanted) {
    throw HarnessError(fmt::format("the {}'s link is {}, but the scenario asks for {}",
                                   guest.name(), Describe(found), Describe(wanted)));
  }
  return found;
}

std::map<std::string, int64_t> ReadLinkCounters(Guest& guest, const LinkSpec& link) {
  return {{"tx_dropped", std::stoll(Attribute(guest, link, "statistics/tx_dropped"))},
          {"rx_dropped", std::stoll(Attribute(guest, link, "statistics/rx_dropped"))},
          {"carrier_changes", std::stoll(Attribute(guest, link, "carrier_changes"))}};
}

std::string TrafficFolder(const Scenario& scenario) {
  // RDMA passes IPoIB by, but not the cable.
  return fmt::format("/sys/class/net/{}/statistics/", scenario.mount.proto == Transport::kRdma
                                                          ? "eth0"
                                                          : scenario.link.kind->Interface());
}

}  // namespace fraglab
