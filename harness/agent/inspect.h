#pragma once

#include "agent/job.h"

namespace fraglab {

// The state of a guest that may be stuck, as texts by their headings. It reads /proc, /sys and
// netlink, and starts no process, so single pages are all that it needs.
nlohmann::json Inspect(const Job& job);

}  // namespace fraglab
