// Which inputs are of one host. One host's facts must never make another look well.
#pragma once

#include "intake/inputs.h"

namespace fraglab::doctor {

// Each root or bundle is a host. Loose files are of one host, or of the only root, unless they
// contradict each other. The order of `inputs` has no bearing.
std::vector<Host> HostsOf(std::vector<Input> inputs);

}  // namespace fraglab::doctor
