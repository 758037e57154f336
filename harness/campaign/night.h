// The rounds of a night, or of one shard of it.
#pragma once

#include "campaign/ledger.h"
#include "campaign/slots.h"

namespace fraglab {

struct Shift {
  Night night;
  uint64_t seed = 0;
  unsigned jobs = 1;
  std::optional<Seconds> budget;  // from now. What has begun by then is finished.
  std::string program;
};

using SlotTrial =
    std::function<Trial(const Slot& slot, const Trial& plan, const Scenario& scenario)>;

// Runs what the ledger lacks, round by round. Returns whether the budget left any out.
bool RunRounds(const std::vector<Slot>& slots, const Shift& shift, const SlotTrial& run,
               Ledger& ledger);

}  // namespace fraglab
