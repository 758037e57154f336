#pragma once

#include "integrity/damage.h"
#include "integrity/reader.h"

namespace fraglab {

// Gives `sink` each run of `least` bytes or more that reads as zeros. One that has a hole in it is
// a hole: a file system with large blocks stores a loss as zeros, a hole, and more zeros.
// For a run that has the last byte of a page, `least_at_boundary` bytes are enough.
void FindZeroRuns(Reader& reader, uint64_t least, const DamageSink& sink,
                  uint64_t least_at_boundary = UINT64_MAX);

}  // namespace fraglab
