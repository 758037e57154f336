// netem delays and drops what a guest sends.
#include <fmt/format.h>

#include "spec/kinds.h"
#include "util/regex.h"

namespace fraglab {
namespace {

double DelayOf(const Fault& fault) {
  return fault.own.Number("fault.delay_ms", 0, 60000);
}

double LossOf(const Fault& fault) {
  return fault.own.Number("fault.loss", 0, 100);
}

Rules NetemRules(const Scenario& scenario, const Fault& fault) {
  return {{DelayOf(fault) + LossOf(fault) > 0, "'netem' needs fault.delay_ms or fault.loss"},
          {scenario.mount.proto != Transport::kRdma, "RDMA passes netem by"}};
}

std::string Tc(const TrialContext& trial, const Fault& fault, const char* verb,
               const std::vector<std::string>& more) {
  std::string printed;
  for (int port = 0; port < (fault.guest == Role::kServer ? trial.scenario.clients : 1); ++port) {
    std::vector<std::string> argv = {
        "tc", "-s", "qdisc", verb, "dev", trial.scenario.link.kind->Interface(port), "root"};
    argv.insert(argv.end(), more.begin(), more.end());
    printed += trial.VictimOf(fault).guest->Run(argv);
  }
  return printed;
}

FaultKind::Done AddNetem(const TrialContext& trial, const Fault& fault) {
  Tc(trial, fault, "add",
     {"netem", "limit", "10000", "delay", fmt::format("{}ms", DelayOf(fault)), "loss",
      fmt::format("{}%", LossOf(fault))});
  return {};
}

bool RemoveNetem(const TrialContext& trial, const Fault& fault) {
  const bool met = PartialMatch(Tc(trial, fault, "show", {}),
                                LossOf(fault) > 0 ? "dropped [1-9]" : "Sent [1-9]");
  Tc(trial, fault, "del", {});
  return met;
}

}  // namespace

extern const FaultKind kNetemFault = {
    .name = "netem",
    .own_keys = {"fault.delay_ms", "fault.loss"},
    .outage = 45,
    .rules = NetemRules,
    .inject = AddNetem,
    .heal = RemoveNetem,
    .licence = [](const Fault&) { return program::Licence{.resends = true}; }};

}  // namespace fraglab
