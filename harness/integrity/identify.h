// Learns from a file's own blocks what should be in it.
#pragma once

#include <optional>

#include "integrity/plan.h"
#include "integrity/reader.h"

namespace fraglab {

// By a vote of blocks from all over the file, as any one may be lost or another file's. If these
// give nothing the whole file is searched, and nullopt means that it has no valid header.
std::optional<WritePlan> Identify(Reader& reader);

// Whether the file is one of `fraglab write` with nothing else in it: it may have lost data, but
// each byte that is not zero is in its place.
bool HoldsOnlyItsOwnBlocks(Reader& reader);

}  // namespace fraglab
