#pragma once

#include "agent/job.h"

namespace fraglab {

// Sends many UDP datagrams to "address", each made of corked "writes" of the given sizes.
// Returns the median "ticks" of the TSC that one took: instructions, under QEMU's -icount.
nlohmann::json SendCost(const Job& job);

}  // namespace fraglab
