#include "scenario/conflicts.h"

#include <fmt/format.h>

#include "kinds/faults.h"
#include "kinds/tables.h"
#include "util/text.h"

namespace fraglab {
namespace {

// What a guest needs for its kernel, root and daemons.
constexpr uint64_t kGuestOverhead = 112 << 20;

void Append(const Rules& more, Rules& rules) {
  rules.insert(rules.end(), more.begin(), more.end());
}

// That the keys of the other kinds are not set.
template <typename Kind>
Rules ForeignKeys(const Kind& chosen, std::span<const Kind* const> all, const OwnKeys& own,
                  const char* selector) {
  Rules rules;
  for (const Kind* kind : all) {
    for (const std::string& key : kind->own_keys) {
      rules.push_back({own[key].empty() || std::ranges::count(chosen.own_keys, key) > 0,
                       fmt::format("{} needs {} '{}'", key, selector, kind->name)});
    }
  }
  return rules;
}

template <typename Kind>
Rules RulesOfKind(const Kind& chosen, std::span<const Kind* const> all, const char* selector,
                  const Scenario& s) {
  Rules rules = chosen.rules != nullptr ? chosen.rules(s) : Rules();
  Append(ForeignKeys(chosen, all, s.own, selector), rules);
  return rules;
}

Rules LinkRules(const Scenario& s) {
  const LinkSpec& link = s.link;
  Rules rules = link.kind->rules(s);
  Append({{link.ip != 5, "link.ip is 4 or 6"},
          {link.route_mtu == 0 || (link.route_mtu >= 1280 && link.route_mtu <= link.mtu),
           "link.route_mtu is 0, or from 1280 to link.mtu"},
          {s.search.from == 0 ||
               (s.search.from >= std::max(1280, link.route_mtu) && s.search.from < link.mtu),
           "search.from is 0, or at least 1280 and link.route_mtu, and below link.mtu"},
          {s.mount.proto != Transport::kUdp || s.mount.version == NfsVersion::k3,
           "NFSv4 does not run over UDP"},
          {s.mount.proto != Transport::kRdma || (link.kind->infiniband && link.sg),
           "NFS over RDMA needs the ipoib link, with scatter-gather"},
          {link.sg || link.max_send_sge == 1 || link.max_send_sge == LinkSpec::kMostSendSges,
           "link.max_send_sge is for an adapter with scatter-gather: set link.sg to true"}},
         rules);
  return rules;
}

Rules WorkloadRules(const Scenario& s) {
  const WorkloadSpec& workload = s.workload;
  const uint64_t memory = workload.size + kGuestOverhead + workload.kind->root_memory;
  Rules rules = {
      {memory <= s.memory,
       fmt::format("a guest keeps the file in memory: a workload.size of {} needs memory of at "
                   "least {}",
                   FormatSize(workload.size), FormatSize(memory))},
      {s.exported.size == 0 || s.exported.size >= 8 << 20, "export.size is 0, or at least 8M"},
      {s.exported.lease == 0 || s.exported.lease >= 10, "export.lease is 0, or at least 10"},
      {s.pressure.from < workload.size,
       "pressure.from is not below workload.size, so the pressure would never start"}};
  Append(RulesOfKind(*workload.kind, WorkloadKinds(), "workload.kind", s), rules);
  Append(RulesOfKind(*s.pressure.kind, PressureKinds(), "pressure.kind", s), rules);
  return rules;
}

Rules FaultRules(const Scenario& s) {
  Rules rules = {
      {!Reboots(s, Role::kServer) || !Reboots(s, Role::kClient),
       "a cable outlasts reboots at one of its ends only: reboot the server, or clients"}};
  for (const Fault& fault : s.faults) {
    Append(RulesOf(s, fault), rules);
    Append(ForeignKeys(*fault.kind, FaultKinds(), fault.own, "fault.action"), rules);
    rules.push_back({fault.kind->heal != nullptr ? fault.seconds > 0 || fault.kind->may_stay
                                                 : fault.seconds == 0,
                     fmt::format("the fault '{}' {} fault.seconds", fault.kind->name,
                                 fault.seconds > 0 ? "has no" : "needs")});
    rules.push_back({!fault.early || (fault.after == 0 && !fault.kind->follows_workload),
                     "an early [[fault]] has no 'after', and is no reset"});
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

// A kind's own keys are read only now.
Rules Checked(Rules (*rules)(const Scenario&), const Scenario& part) {
  try {
    return rules(part);
  } catch (const Error& error) {
    return {{false, error.what()}};
  }
}

}  // namespace

std::string Conflict(const Scenario& scenario) {
  // The rest is judged together with what is drawn.
  if (std::ranges::any_of(scenario.Parts(),
                          [](const Scenario& part) { return part.hunt.seconds > 0; })) {
    return scenario.cases.empty() && scenario.faults.empty() && scenario.search.from == 0
               ? ""
               : "a hunt has no [[case]], [[fault]] or search";
  }
  for (const Scenario& part : scenario.Parts()) {
    for (const auto rules : {LinkRules, WorkloadRules, FaultRules, ExpectationRules}) {
      for (const Rule& rule : Checked(rules, part)) {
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
