#pragma once

#include "agent/job.h"

namespace fraglab {

// Also counts as entropy, so that nothing waits for that.
void ReseedKernel(uint64_t seed);

// {"seed"}: gives a restored guest what a boot of its own would: new random numbers, and free lists
// and slabs that are in another state.
nlohmann::json Perturb(const Job& job);

}  // namespace fraglab
