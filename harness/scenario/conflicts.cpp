#include "scenario/conflicts.h"

#include <fmt/format.h>

#include "util/text.h"

namespace fraglab {
namespace {

// What a guest needs for its kernel, root and daemons.
constexpr uint64_t kGuestOverhead = 112 << 20;
// Debian's fio brings the libraries of Ceph and Gluster, and the root is in memory twice at boot.
constexpr uint64_t kFioOverhead = 160 << 20;
// The broadcast group that opensm creates has an MTU of 2048, less IPoIB's header.
constexpr int kDatagramMtu = 2044;

struct Rule {
  bool holds;
  std::string otherwise;
};

using Rules = std::vector<Rule>;

Rules LinkRules(const Scenario& s) {
  const LinkSpec& link = s.link;
  const bool ipoib = link.type == "ipoib";
  return {
      {link.ip != 5, "link.ip is 4 or 6"},
      {!ipoib || link.mode != "datagram" || link.mtu <= kDatagramMtu,
       fmt::format("link.mtu is at most {} in datagram mode", kDatagramMtu)},
      {ipoib || !link.sg, "the ethernet link has no scatter-gather: set link.sg to false"},
      {link.route_mtu == 0 || (link.route_mtu >= 1280 && link.route_mtu <= link.mtu),
       "link.route_mtu is 0, or from 1280 to link.mtu"},
      {ipoib || link.late == "none", "link.late needs the ipoib link"},
      {s.search.from == 0 ||
           (s.search.from >= std::max(1280, link.route_mtu) && s.search.from < link.mtu),
       "search.from is 0, or at least 1280 and link.route_mtu, and below link.mtu"},
      {s.mount.proto != "udp" || s.mount.version == "3", "NFSv4 does not run over UDP"},
      {s.mount.proto != "rdma" || (ipoib && link.sg),
       "NFS over RDMA needs the ipoib link, with scatter-gather"},
  };
}

Rules WorkloadRules(const Scenario& s) {
  const WorkloadSpec& workload = s.workload;
  const bool fio = workload.kind == "fio";
  const uint64_t memory = workload.size + kGuestOverhead + (fio ? kFioOverhead : 0);
  return {
      {s.pressure.kind != "page-cache" || s.pressure.guest == "client",
       "page-cache pressure needs pressure.guest to be the client: only it has a cache to reclaim"},
      {memory <= s.memory,
       fmt::format("a guest keeps the file in memory: a workload.size of {} needs memory of at "
                   "least {}",
                   FormatSize(workload.size), FormatSize(memory))},
      {s.pressure.from < workload.size,
       "pressure.from is not below workload.size, so the pressure would never start"},
      {!fio || (workload.size % 4096 == 0 && s.pressure.from % 4096 == 0),
       "fio needs workload.size and pressure.from to be multiples of 4K"},
      {workload.kind != "command" || !workload.client.empty(),
       "workload.kind 'command' needs workload.client"},
      {workload.kind == "command" || (workload.client + workload.server).empty(),
       "workload.client and workload.server need workload.kind 'command'"},
  };
}

Rules FaultRules(const Scenario& s) {
  Rules rules = {{!s.Resets() || (s.exported.fs == "ext4" && s.workload.kind == "write"),
                  "a reset needs export.fs 'ext4' and workload.kind 'write'"}};
  for (const Fault& fault : s.faults) {
    const bool command = fault.action == "command";
    rules.push_back({!command || !fault.command.empty(), "a [[fault]] has no command"});
    rules.push_back(
        {command || fault.command.empty(), "a [[fault]] has both an action and a command"});
    rules.push_back({!fault.early || (fault.after == 0 && fault.action != "reset"),
                     "an early [[fault]] has no 'after', and is no reset"});
    rules.push_back(
        {fault.action != "reset" || fault.guest == "server", "only the server can be reset"});
  }
  return rules;
}

Rules ExpectationRules(const Scenario& s) {
  Rules rules = {{s.most_refused.empty() || s.expect.contains(s.most_refused),
                  fmt::format("expect.most_refused needs expect.{} too", s.most_refused)}};
  for (const auto& [variant, range] : s.stable_mtu) {
    rules.push_back({s.expect.contains(variant),
                     fmt::format("expect.stable_mtu.{0} needs expect.{0} too", variant)});
  }
  return rules;
}

}  // namespace

std::string Conflict(const Scenario& scenario) {
  for (const Scenario& part : scenario.Parts()) {
    for (const auto rules : {LinkRules, WorkloadRules, FaultRules, ExpectationRules}) {
      for (const Rule& rule : rules(part)) {
        if (!rule.holds) {
          return part.case_name.empty()
                     ? rule.otherwise
                     : fmt::format("case {}: {}", part.case_name, rule.otherwise);
        }
      }
    }
  }
  return "";
}

}  // namespace fraglab
