#pragma once

#include "result/run.h"

namespace fraglab {

// What a reader must know of a night beside its verdicts, a sentence each: that it is a shard,
// that time ran out, harness errors, and what was skipped.
std::vector<std::string> NightNotes(const Run& run);

}  // namespace fraglab
