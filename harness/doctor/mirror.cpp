#include "doctor/mirror.h"

#include <fmt/format.h>

#include <algorithm>

#include "doctor/exposure.h"
#include "util/error.h"

namespace fraglab::doctor {
namespace {

int Gravity(const Exposure& exposure) {
  return 2 * (exposure.result == "holes"   ? 3
              : exposure.result == "stall" ? 2
              : exposure.fixed             ? 1
                                           : 0) +
         (exposure.transport == "tcp" ? 1 : 0);
}

// The rig's Ethernet has no scatter-gather, so IPoIB stands in for one that has.
std::string LinkTable(const NetLink& link, const Exposure& exposure, bool ipv6) {
  const bool sg = link.sg.value_or(false) || exposure.transport == "rdma";
  const bool datagram = link.mode == "datagram";
  return fmt::format("[link]\ntype = \"{}\"\nmode = \"{}\"\nmtu = {}\nsg = {}\nip = {}\n",
                     link.ipoib || sg ? "ipoib" : "ethernet", datagram ? "datagram" : "connected",
                     std::clamp(exposure.mtu, 1280, datagram ? 2044 : 65520), sg, ipv6 ? 6 : 4);
}

std::string MountTable(const Share& mount, const std::string& transport) {
  const std::string version = mount.Has("nfsvers") ? mount.Get("nfsvers") : mount.Get("vers");
  std::string table = fmt::format("[mount]\nversion = \"{}\"\nproto = \"{}\"\nrecovery = \"{}\"\n",
                                  !version.starts_with('4') || transport == "udp" ? "3"
                                  : version == "4.2"                              ? "4.2"
                                                                                  : "4.1",
                                  transport,
                                  mount.Has("softerr") ? "softerr"
                                  : mount.Soft()       ? "soft"
                                                       : "hard");
  for (const char* option : {"rsize", "wsize"}) {
    table +=
        fmt::format("{} = {}\n", option, std::min<int64_t>(Number(mount.Get(option)), 1 << 20));
  }
  if (mount.Soft() || transport == "udp") {
    table +=
        "# Shorter than the host's may be, so that seconds of pressure do what minutes do "
        "there.\ntimeo = 10\nretrans = 1\n";
  }
  return table;
}

}  // namespace

std::string MirrorScenario(const Host& host) {
  std::vector<Exposure> exposures = Exposures(host);
  std::erase_if(exposures,
                [&](const Exposure& exposure) { return host.links.at(exposure.link).loopback; });
  Require(
      !exposures.empty(),
      "there is nothing to mirror: the input shows no link together with an NFS mount or export");
  Exposure worst = *std::ranges::max_element(exposures, {}, Gravity);
  // In the guests' kernels only nfsd still sends the pages that need that copy.
  if (worst.failure == "B") {
    worst.role = "server";
    worst.mount = nullptr;
  }
  const bool client = worst.mount != nullptr;
  const Share mount = client ? *worst.mount : Share();
  const bool fails = worst.order > kCostlyOrder;
  const char* stock = !fails ? "clean" : mount.GivesUp() ? "corrupt" : "stalled";
  return fmt::format(
      R"(description = "The link and NFS {role} of a host that fraglab doctor examined"

{link}
{mount}
[workload]
kind = "{kind}"

[pressure]
kind = "module"
guest = "{role}"
from = "6M"
seconds = {seconds}

[sysctl.client]
"vm.dirty_background_bytes" = 1048576

[evidence]
allocation_failures = {evidence}

[expect]
stock = "{stock}"
patched = "{patched}"
)",
      fmt::arg("role", worst.role),
      fmt::arg("link",
               LinkTable(host.links.at(worst.link), worst, mount.Get("proto").ends_with('6'))),
      fmt::arg("mount", MountTable(mount, worst.transport)),
      fmt::arg("kind", client ? "write" : "read"),
      fmt::arg("seconds", mount.Soft() && worst.transport == "tcp" ? 12 : 5),
      fmt::arg("evidence", fails ? 1 : 0), fmt::arg("stock", stock),
      fmt::arg("patched", worst.failure == "C" ? stock : "clean"));
}

}  // namespace fraglab::doctor
