// The cable is pulled or put back. That is done from the host, and so at once.

#include "spec/kinds.h"

namespace fraglab {
namespace {

template <bool In>
FaultKind::Done SetCable(const TrialContext& trial, const Fault& /*fault*/) {
  for (const auto& [role, guest] : trial.guests) {
    guest->PlugCable(In);
  }
  return {};
}

}  // namespace

extern const FaultKind kUnplugFault = {.name = "unplug", .inject = SetCable<false>};
extern const FaultKind kPlugFault = {.name = "plug", .inject = SetCable<true>};

}  // namespace fraglab
