// sunrpc's own injector breaks connections as requests pass, in a client or in the server.
#include "kinds/injector.h"
#include "spec/kinds.h"

namespace fraglab {
namespace {

Rules DisconnectRules(const Scenario& scenario, const Fault& fault) {
  return {{scenario.mount.proto != Transport::kUdp, "UDP has no connection to break"},
          {PercentOf(fault) > 0, "fault.percent is above 0"}};
}

FaultKind::Done BreakConnections(const TrialContext& trial, const Fault& fault) {
  const Injector injector(*trial.VictimOf(fault).guest, "fail_sunrpc");
  injector.Set("ignore-cache-wait", "Y");
  injector.Start(PercentOf(fault));
  return {};
}

bool SpareConnections(const TrialContext& trial, const Fault& fault) {
  return Injector(*trial.VictimOf(fault).guest, "fail_sunrpc").Stop() > 0;
}

}  // namespace

extern const FaultKind kDisconnectFault = {
    .name = "disconnect",
    .own_keys = {"fault.percent"},
    .outage = 45,
    .rules = DisconnectRules,
    .inject = BreakConnections,
    .heal = SpareConnections,
    .licence = [](const Fault&) { return program::Licence{.resends = true}; }};

}  // namespace fraglab
