// A shell command in one guest.

#include "spec/kinds.h"

namespace fraglab {
namespace {

Rules CommandFaultRules(const Scenario& /*scenario*/, const Fault& fault) {
  return {{!fault.own["fault.command"].empty(), "a [[fault]] has no command"}};
}

void RunFaultCommand(const TrialContext& trial, const Fault& fault) {
  trial.guests[fault.guest].Run({"sh", "-c", fault.own["fault.command"]});
}

}  // namespace

const FaultKind kCommandFault = {.name = "command",
                                 .own_keys = {"fault.command"},
                                 .rules = CommandFaultRules,
                                 .inject = RunFaultCommand};

}  // namespace fraglab
