#include "doctor/exposure.h"

#include <arpa/inet.h>

#include <algorithm>

namespace fraglab::doctor {
namespace {

// What an skb's head holds beside the MTU, on x86-64. Every one ends in 320 bytes of
// skb_shared_info. A datagram has 32 for the link's header and 15 to align, and linearizing a TCP
// segment adds 128 to MAX_TCP_HEADER's 320.
constexpr int kDatagramOverhead = 320 + 47;
constexpr int kSegmentOverhead = 320 + 448;

int OrderOf(const Host& host, int bytes) {
  int order = 0;
  while (host.page_size << order < bytes) {
    ++order;
  }
  return order;
}

std::string ServerOf(const Share& mount) {
  std::string server =
      mount.Has("addr") ? mount.Get("addr") : mount.source.substr(0, mount.source.find(":/"));
  std::erase_if(server, [](char c) { return c == '[' || c == ']'; });
  return server;
}

bool Covers(const Route& route, const std::string& address) {
  if (route.network.size() != address.size() || route.bits > 8 * std::ssize(address)) {
    return false;
  }
  for (int bit = 0; bit < route.bits; ++bit) {
    if (((route.network[bit / 8] ^ address[bit / 8]) >> (7 - bit % 8) & 1) != 0) {
      return false;
    }
  }
  return true;
}

// Empty if the routes do not tell.
std::string LinkTo(const Host& host, const std::string& server) {
  if (server.starts_with("127.") || server == "::1" || server == "localhost") {
    return "lo";
  }
  const bool six = server.find(':') != std::string::npos;
  std::string address(six ? 16 : 4, '\0');
  const Route* best = nullptr;
  if (::inet_pton(six ? AF_INET6 : AF_INET, server.c_str(), address.data()) == 1) {
    for (const Route& route : host.routes) {
      best = Covers(route, address) && (best == nullptr || route.bits > best->bits) ? &route : best;
    }
  }
  return best == nullptr ? "" : best->link;
}

// No link says which adapter it is on, so the one with the fewest counts. 0 if none is known.
int SendSges(const Host& host) {
  int fewest = 0;
  for (const auto& [name, adapter] : host.adapters) {
    const bool other_fabric = std::ranges::any_of(host.ports, [&, &own = name](const Port& port) {
      return port.adapter == own && !port.infiniband;
    });
    if (adapter.send_sges > 0 && !other_fabric) {
      fewest = fewest == 0 ? adapter.send_sges : std::min(fewest, adapter.send_sges);
    }
  }
  return fewest;
}

// Until 5.1 the client gave TCP its pages to share, as nfsd still does.
bool SendsSharedPages(const Host& host, const Exposure& exposure) {
  return exposure.role == "server" || (host.KernelIsBefore(5, 1) && !exposure.mount->Has("ro"));
}

void PredictCostly(const Host& host, const NetLink& link, Exposure& exposure) {
  const bool sg = link.sg.value_or(false);
  const bool udp = exposure.transport == "udp";
  if (!sg) {
    exposure.failure = udp ? "A" : "C";
  } else if (!link.checksum.value_or(false) && !udp && SendsSharedPages(host, exposure)) {
    exposure.failure = "B";
  } else {
    return;
  }
  const int overhead = udp ? kDatagramOverhead : kSegmentOverhead;
  exposure.order = OrderOf(host, exposure.mtu + overhead);
  exposure.safe_mtu = ((host.page_size << kCostlyOrder) - overhead) / 16 * 16;
  exposure.assumed = exposure.assumed || !link.sg;
  exposure.fixed = exposure.failure != "C" && host.CountsFallbacks();
  if (host.known.contains(Topic::kMemory)) {
    exposure.free_blocks = FreeBlocks(host, exposure.order);
  }
  if (exposure.order <= kCostlyOrder) {
    return;
  }
  const bool gives_up = exposure.mount != nullptr && exposure.mount->GivesUp();
  if (!exposure.fixed) {
    exposure.result = gives_up ? "holes" : "stall";
    exposure.result_if_cache_full = udp ? "safe" : exposure.result;
  }
  // With the series, IPoIB has scatter-gather unless somebody turned it off.
  const bool curable = link.ipoib && !host.CountsFallbacks();
  exposure.risks.push_back({exposure.failure, gives_up ? "writes are lost" : "sends stall",
                            exposure.order,
                            udp       ? "2, 3"
                            : sg      ? "1"
                            : curable ? "8, 9"
                                      : "",
                            "MTU " + std::to_string(exposure.safe_mtu), exposure.fixed});
}

void Predict(const Host& host, Exposure& exposure) {
  const NetLink& link = host.links.at(exposure.link);
  const bool fixed = host.CountsFallbacks();
  const bool by_socket = exposure.transport != "rdma";
  if (by_socket && !link.loopback) {
    PredictCostly(host, link, exposure);
  }
  if (by_socket && link.ipoib &&
      (link.mode.empty() ? link.mtu > kLargestOmniPathMtu : link.mode == "connected")) {
    exposure.risks.push_back({"R", "received packets are dropped", 1, "6, 7", "", fixed});
    // A segment has a piece for each page, when only single pages are left, and its headers.
    if (const int sges = SendSges(host);
        link.sg != false && sges > 0 && sges <= std::min(exposure.mtu / host.page_size + 2, 17)) {
      exposure.risks.push_back({"F", "sends stall", 1, "8", "", fixed});
    }
  }
  if (host.page_size > Host().page_size) {
    return;
  }
  const auto whole = [&](const char* size) {
    return !exposure.mount->Has(size) || Number(exposure.mount->Get(size)) >= 1 << 20;
  };
  if (exposure.mount == nullptr) {
    exposure.risks.push_back({"S", "a new connection calls the OOM killer", 1, "12", "", fixed});
  } else if (exposure.transport == "tcp" && !host.KernelIsBefore(4, 20) &&
             (whole("rsize") || whole("wsize"))) {
    exposure.risks.push_back({"S", "unaligned I/O stalls", 1, "11", "rsize, wsize 524288", fixed});
  }
}

void AddClient(const Host& host, const Share& mount, std::vector<Exposure>& exposures) {
  const std::string server = ServerOf(mount);
  Exposure exposure{"client", mount.Transport(), LinkTo(host, server), &mount};
  if (exposure.link.empty()) {
    for (const auto& [name, link] : host.links) {
      if (!link.loopback && link.up && link.mtu > exposure.mtu) {
        exposure.link = name;
        exposure.mtu = link.mtu;
        exposure.assumed = true;
      }
    }
  }
  if (host.links.contains(exposure.link) && host.links.at(exposure.link).mtu > 0) {
    exposure.mtu = host.path_mtus.contains(server) ? host.path_mtus.at(server)
                                                   : host.links.at(exposure.link).mtu;
    Predict(host, exposure);
    exposures.push_back(exposure);
  }
}

}  // namespace

std::string FailureName(const std::string& letter) {
  static const std::map<std::string, std::string> names = {
      {"A", "UDP write loss"}, {"B", "nfsd read stall"}, {"C", "TCP write stall"},
      {"F", "few-SGE stall"},  {"R", "receive stall"},   {"S", "large-RPC stall"}};
  return names.at(letter);
}

std::vector<Exposure> Exposures(const Host& host) {
  std::vector<Exposure> exposures;
  for (const Share& mount : host.mounts) {
    AddClient(host, mount, exposures);
  }
  std::set<std::string> served = host.served;
  if (served.empty() && (!host.exports.empty() || (host.gauges.contains("nfsd.threads") &&
                                                   host.gauges.at("nfsd.threads") > 0))) {
    served = {"tcp"};
  }
  for (const auto& [name, link] : host.links) {
    for (const char* transport : {"tcp", "udp", "rdma"}) {
      if (served.contains(transport) && link.up && link.mtu > 0 &&
          (link.ipoib || HasLargeMtu(host, link))) {
        Predict(host,
                exposures.emplace_back(Exposure{"server", transport, name, nullptr, link.mtu}));
      }
    }
  }
  return exposures;
}

std::vector<Zone> SkbZones(const Host& host) {
  std::vector<Zone> all;
  for (const auto& [place, zone] : host.zones) {
    all.emplace_back(zone).page_size = host.page_size;
  }
  // On some machines all memory is in the DMA zone.
  if (std::ranges::any_of(all, &Zone::ServesSkbs)) {
    std::erase_if(all, std::not_fn(&Zone::ServesSkbs));
  }
  return all;
}

uint64_t FreeBlocks(const Host& host, int order) {
  uint64_t blocks = 0;
  for (const Zone& zone : SkbZones(host)) {
    blocks += zone.Free(order);
  }
  return blocks;
}

bool HasLargeMtu(const Host& host, const NetLink& link) {
  return link.up && !link.loopback && OrderOf(host, link.mtu + kSegmentOverhead) > kCostlyOrder;
}

}  // namespace fraglab::doctor
