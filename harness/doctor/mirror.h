#pragma once

#include "doctor/host.h"

namespace fraglab::doctor {

// A scenario file with the link and mount of the host's gravest exposure, and the outcome that is
// predicted for it. Throws BadInput if no link with NFS on it is known.
std::string MirrorScenario(const Host& host);

}  // namespace fraglab::doctor
