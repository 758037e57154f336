// A shell command in one guest.

#include "spec/kinds.h"

namespace fraglab {
namespace {

Rules CommandFaultRules(const Scenario& /*scenario*/, const Fault& fault) {
  return {{!fault.own["fault.command"].empty(), "a [[fault]] has no command"}};
}

FaultKind::Done RunFaultCommand(const TrialContext& trial, const Fault& fault) {
  Guest& guest = *trial.VictimOf(fault).guest;
  const auto job =
      std::make_shared<Pending>(guest.BeginRun({"sh", "-c", fault.own["fault.command"]}));
  return [&guest, job] {
    const bool done = job->Done();
    if (done) {
      guest.FinishRun(*job);
    }
    return done;
  };
}

}  // namespace

const FaultKind kCommandFault = {.name = "command",
                                 .own_keys = {"fault.command"},
                                 .rules = CommandFaultRules,
                                 .inject = RunFaultCommand};

}  // namespace fraglab
