#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "doctor/checks.h"
#include "util/process.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

// The least that carries the rig's InfiniBand packets.
constexpr int kLeastUnderlayMtu = 2180;
constexpr int kLargestDatagramMtu = 4092;

bool HasIpoib(const Host& host) {
  return std::ranges::any_of(host.links, [](const auto& item) { return item.second.ipoib; });
}

// It has an InfiniBand link layer, but a manager and tools of its own.
bool IsOmniPath(const std::string& adapter) {
  return adapter.starts_with("hfi1");
}

bool MayBeOmniPath(const Host& host, const NetLink& link) {
  return host.modules.contains("hfi1") ||
         std::ranges::any_of(host.adapters,
                             [](const auto& item) { return IsOmniPath(item.first); }) ||
         (host.adapters.empty() && (link.mtu == 8188 || link.mtu == kLargestOmniPathMtu));
}

// Whether a port that is not active accounts for a link with no carrier. That port has a finding,
// but if it is down beside an active one, only as a spare.
bool APortIsToBlame(const Host& host, const std::string& name) {
  const auto ports = [&](std::string_view state) {
    return std::ranges::count_if(
        host.ports, [&](const Port& port) { return port.infiniband && port.state == state; });
  };
  const auto links = [&](bool carrier) {
    return std::ranges::count_if(host.links, [&](const auto& item) {
      return item.second.ipoib && item.second.up && item.second.carrier == carrier &&
             item.first.find('.') == std::string::npos;
    });
  };
  if (ports("init") + ports("armed") > 0 || ports("active") == 0) {
    return ports("init") + ports("armed") + ports("down") > 0;
  }
  const auto parent = host.links.find(name.substr(0, name.find('.')));
  const bool routed = std::ranges::any_of(host.routes, [&](const Route& route) {
    return route.link == name && route.network.size() == 4;
  });
  return !routed && (parent == host.links.end() || !parent->second.carrier) && ports("down") > 0 &&
         links(true) >= ports("active") && links(false) <= ports("down");
}

void CheckDrivers(const Host& host, Findings& found) {
  const bool wanted = host.modules.contains("ib_ipoib") && !HasIpoib(host) && host.adapters.empty();
  const auto port = std::ranges::find_if(host.ports, &Port::infiniband);
  if (!host.driverless.empty() || (host.known.contains(Topic::kSysfs) && wanted)) {
    found.push_back(
        {"driver-missing", Severity::kError, "no driver has taken the InfiniBand adapter",
         wanted ? "ib_ipoib is loaded, and /sys/class/infiniband has no adapter"
                : fmt::format("no driver for PCI device {}", fmt::join(host.driverless, ", ")),
         "Load the adapter's driver; `lspci -k` names it.", LoadCommand(host)});
  } else if (port != host.ports.end() && !HasIpoib(host) && !host.modules.contains("ib_ipoib")) {
    found.push_back({"ipoib-missing", Severity::kWarning, "ib_ipoib is not loaded",
                     port->adapter + " is there, and no IPoIB link",
                     "Without it there is no ib0, and no IP over this adapter.",
                     "modprobe ib_ipoib"});
  } else if (host.known.contains(Topic::kSysfs) && host.adapters.empty() && !HasIpoib(host)) {
    found.push_back({"no-adapter", Severity::kInfo, "this host shows no InfiniBand adapter",
                     "/sys/class/infiniband has none", "If it should have one, load its driver.",
                     LoadCommand(host)});
  }
}

Finding PortDown(const Host& host, const Port& port, const std::string& evidence) {
  const std::string& underlay = host.adapters.at(port.adapter).underlay;
  if (host.links.contains(underlay) && host.links.at(underlay).mtu < kLeastUnderlayMtu) {
    return {"underlay-mtu",
            Severity::kError,
            "port Down: the Ethernet under the adapter has too small an MTU",
            fmt::format("{}; {} has MTU {}", evidence, underlay, host.links.at(underlay).mtu),
            fmt::format("A whole InfiniBand packet must fit in one frame, which takes {}.",
                        kLeastUnderlayMtu),
            ShellWords({"ip", "link", "set", underlay, "mtu", "9000"})};
  }
  // An adapter's second port is often spare.
  const bool spare = std::ranges::any_of(
      host.ports, [](const Port& other) { return other.infiniband && other.state == "active"; });
  return {"port-down",
          spare ? Severity::kInfo : Severity::kError,
          "port Down: no cable, or nothing at its other end",
          evidence,
          "Check the cable and the switch's port, and that this port is enabled.",
          IsOmniPath(port.adapter) ? "opainfo"
                                   : ShellWords({"ibportstate", "-C", port.adapter, "-D", "0",
                                                 std::to_string(port.number), "enable"})};
}

void CheckPorts(const Host& host, Findings& found) {
  for (const Port& port : host.ports) {
    const std::string evidence =
        fmt::format("{} port {}: state {}{}{}", port.adapter, port.number, port.state,
                    port.physical.empty() ? "" : ", physical state ", port.physical);
    if (!port.infiniband) {
      continue;
    }
    const bool opa = IsOmniPath(port.adapter);
    if (port.state == "init") {
      found.push_back({"no-subnet-manager", Severity::kError, "port in Init: no subnet manager",
                       evidence,
                       std::string("The cable is good, but nothing has configured the port. Run ") +
                           (opa ? "Omni-Path's fabric manager" : "a subnet manager") +
                           " on one node or switch.",
                       opa ? "systemctl enable --now opafm" : "systemctl enable --now opensm"});
    } else if (port.state == "armed") {
      found.push_back({"port-armed", Severity::kWarning,
                       "port in Armed: the subnet manager has not finished", evidence,
                       "If it stays so, the subnet manager's log says why.",
                       opa ? "opainfo; journalctl -u opafm" : "sminfo; tail /var/log/opensm*.log"});
    } else if (port.state == "down") {
      found.push_back(PortDown(host, port, evidence));
    }
  }
}

void CheckLinks(const Host& host, Findings& found) {
  for (const auto& [name, link] : host.links) {
    if (!link.ipoib) {
      continue;
    }
    const std::string evidence = fmt::format("{} {}, MTU {}", name, link.mode, link.mtu);
    const bool opa = MayBeOmniPath(host, link);
    if (link.mode == "datagram" && link.mtu > (opa ? kLargestOmniPathMtu : kLargestDatagramMtu)) {
      found.push_back({"mode-mtu", Severity::kWarning,
                       "the MTU is more than datagram mode can carry", evidence,
                       "A datagram is one packet: 2044 bytes, 4092 on a 4 KiB fabric, and up to "
                       "10236 on Omni-Path.",
                       ShellWords({"ip", "link", "set", name, "mtu", "2044"})});
    } else if (link.mode == "connected" && link.mtu > 0 && link.mtu <= kLargestDatagramMtu) {
      found.push_back(
          {"mode-mtu", Severity::kInfo, "connected mode gains nothing at this MTU", evidence,
           "Datagram mode carries as much, and has the adapter's offloads. Or raise the MTU to "
           "32000.",
           ShellWords({"ip", "link", "set", name, "type", "ipoib", "mode", "datagram"})});
    }
    if (link.up && !link.carrier && !APortIsToBlame(host, name)) {
      found.push_back(
          {"no-carrier", Severity::kWarning, name + " is up, but has no carrier", evidence,
           "Its port is not active, or it has not joined the broadcast group of its partition.",
           opa ? "opainfo; opashowmc" : "ibstat; saquery -g"});
    }
    if (link.address.empty() ? link.from_ifconfig : link.address.size() != 20 * 3 - 1) {
      found.push_back({"hardware-address",
                       link.address.empty() ? Severity::kInfo : Severity::kWarning,
                       name + "'s hardware address is not shown whole",
                       link.address.empty() ? "ifconfig's output" : link.address,
                       "It has 20 bytes: flags, a QP number and the port's GID. ifconfig cuts it "
                       "short, and gets some wrong.",
                       ShellWords({"ip", "link", "show", name})});
    }
  }
}

void CheckNeighbours(const Host& host, Findings& found) {
  if (!host.lost_neighbours.empty()) {
    found.push_back(
        {"neighbour-unresolved", Severity::kWarning, "an IPoIB neighbour does not answer",
         fmt::format("{}", fmt::join(host.lost_neighbours, ", ")),
         "It is down, in another partition, or one of you has not joined the broadcast group.",
         "ip neighbour; saquery -m"});
  }
}

void CheckErrorCounters(const Host& host, Findings& found) {
  static const RE2 error(
      R"((.+)/(\d+)\.(?:symbol_error|link_error_recovery|link_downed|port_rcv_errors|port_xmit_discards)"
      R"(|local_link_integrity_errors|excessive_buffer_overrun_errors|retry_exceeded_err)"
      R"(|retry_rnr_exceeded_err|rnr_nak_retry_err))");
  for (const auto& [name, count] : host.counters) {
    // A few come with any boot or moved cable.
    const Severity severity = host.interval || count > 10 ? Severity::kWarning : Severity::kInfo;
    const std::string link = name.substr(0, name.rfind('.'));
    if (std::string adapter, port; count > 0 && FullMatch(name, error, &adapter, &port)) {
      found.push_back({"port-errors", severity, "a port counts errors", host.Quote(name),
                       "If it grows, reseat or replace the cable. Discards mean congestion, and "
                       "retries a peer that does not answer. "
                       "--interval shows whether it does.",
                       IsOmniPath(adapter) ? "opapmaquery"
                                           : ShellWords({"perfquery", "-C", adapter, "-P", port})});
    } else if (count > 0 && name.ends_with(".tx_dropped") && host.links.contains(link) &&
               host.links.at(link).ipoib) {
      const bool large = HasLargeMtu(host, host.links.at(link));
      found.push_back(
          {"tx-dropped", large || host.interval ? severity : Severity::kInfo,
           link + " has dropped packets on sending", host.Quote(name),
           "At a large MTU this is the only trace of failures B, C and F. It also counts packets "
           "to a "
           "neighbour that is not there.",
           large ? ShellWords({"ip", "link", "set", link, "mtu", "32000"}) : "ip neighbour"});
    }
  }
}

void CheckFirmware(const Host& host, Findings& found) {
  using Version = std::array<int, 3>;
  for (const auto& [name, adapter] : host.adapters) {
    Version has = {};
    if ((!name.starts_with("mthca") && !PartialMatch(adapter.type, "MT23108|MT25208")) ||
        !PartialMatch(adapter.firmware, R"(^(\d{1,4})\.(\d{1,4})\.(\d{1,4}))", &has[0], &has[1],
                      &has[2]) ||
        (has[0] != 3 && has[0] != 4 && !adapter.type.starts_with("MT23108"))) {
      continue;
    }
    // The PCI-X adapters have version 3, and those for PCI Express 4.
    const bool express = has[0] == 4;
    const Version least = express ? Version{4, 5, 3} : Version{3, 2, 0};
    const Version broken = express ? Version{4, 6, 1} : Version{3, 3, 1};
    const Version good = express ? Version{4, 6, 2} : Version{3, 3, 2};
    if (has < good) {
      const bool bad = has < least || has == broken;
      found.push_back({bad ? "firmware-bad" : "firmware-old",
                       bad ? Severity::kError : Severity::kInfo,
                       has == broken ? "this firmware mishandles completion queues"
                       : bad         ? "this firmware is too old for the driver"
                                     : "this firmware cannot use MSI-X",
                       fmt::format("{} {} has firmware {}", name, adapter.type, adapter.firmware),
                       fmt::format("Update it to {} or later.", fmt::join(good, ".")),
                       ShellWords({"mstflint", "-d", name, "-i", "FIRMWARE.bin", "burn"})});
    }
  }
}

void CheckInterrupts(const Host& host, Findings& found) {
  std::set<ptrdiff_t> cpus;
  size_t busy = 0;
  for (const Interrupt& interrupt : host.interrupts) {
    if (!interrupt.msi) {
      found.push_back(
          {"legacy-interrupt", Severity::kWarning, "the adapter does not use MSI-X", interrupt.line,
           "A shared line costs throughput. Check that the kernel's command line has no pci=nomsi, "
           "and the driver's option.",
           interrupt.line.find("mthca") != std::string::npos ? "modprobe ib_mthca msi_x=1"
                                                             : "modprobe mlx4_core msi_x=1"});
    }
    if (const auto most = std::ranges::max_element(interrupt.by_cpu); *most >= 1000) {
      cpus.insert(most - interrupt.by_cpu.begin());
      ++busy;
    }
  }
  if (host.cpus > 1 && cpus.size() == 1) {
    found.push_back(
        {"interrupt-placement", busy > 2 ? Severity::kWarning : Severity::kInfo,
         "one CPU takes the adapter's interrupts",
         fmt::format("{} on CPU {} of {}", Counted(busy, "busy vector"), *cpus.begin(), host.cpus),
         "Spread them, and keep the workload off a CPU that takes them.",
         "systemctl enable --now irqbalance"});
  }
}

}  // namespace

std::string LoadCommand(const Host& host) {
  std::vector<std::string> drivers = {"ib_mthca", "mlx4_ib", "mlx5_ib",
                                      "ib_qib",   "hfi1",    "rdma_rxe"};
  const auto in_use = [&](const std::string& driver) {
    const std::string family = driver.starts_with("ib_") ? driver.substr(3) : driver.substr(0, 4);
    return host.modules.contains(driver) || host.modules.contains(family + "_core") ||
           std::ranges::any_of(host.adapters,
                               [&](const auto& item) { return item.first.starts_with(family); });
  };
  // With no sign of which it is, one that the kernel has will do if it has no other.
  const bool known = std::ranges::any_of(drivers, in_use);
  std::erase_if(drivers, [&](const std::string& name) {
    return known ? !in_use(name) : !host.module_needs.contains(name);
  });
  if (!known && drivers.size() != 1) {
    drivers = {"DRIVER"};
  }
  drivers.emplace_back("ib_ipoib");
  std::vector<std::string> argv = {"modprobe", "-a"};
  for (const std::string& driver : drivers) {
    std::vector<std::string> order = host.module_needs.contains(driver)
                                         ? host.module_needs.at(driver)
                                         : std::vector<std::string>();
    order.push_back(driver);
    std::ranges::copy_if(order, std::back_inserter(argv), [&](const std::string& name) {
      return std::ranges::count(argv, name) == 0;
    });
  }
  return ShellWords(argv);
}

std::vector<Check> FabricChecks() {
  return {{"drivers", {Topic::kPorts, Topic::kModules}, CheckDrivers},
          {"port state and subnet manager", {Topic::kPorts}, CheckPorts},
          {"mode, MTU and hardware address", {Topic::kLinks}, CheckLinks},
          {"neighbours", {Topic::kNeighbours}, CheckNeighbours},
          {"error counters", {Topic::kDeviceCounters}, CheckErrorCounters},
          {"firmware", {Topic::kPorts}, CheckFirmware},
          {"MSI-X and interrupt placement", {Topic::kInterrupts}, CheckInterrupts}};
}

}  // namespace fraglab::doctor
