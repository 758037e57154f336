#pragma once

#include "util/clock.h"
#include "util/files.h"

namespace fraglab::doctor {

// Whether the link exists, is up and has its carrier within `limit`. IPoIB has one only once the
// port is active and the broadcast group joined.
bool WaitForLink(const fs::path& root, const std::string& name, Seconds limit);

}  // namespace fraglab::doctor
