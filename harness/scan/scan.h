#pragma once

#include <optional>

#include "integrity/reader.h"
#include "scan/finding.h"

namespace fraglab {

// Gives `sink` the holes and zero runs of `least` bytes or more, in order. By default that is any
// length where a zero has no place, and a page elsewhere. With a good `copy`, which may be null,
// that decides which are damage, and other differences are given too.
void Scan(Reader& file, Reader* copy, std::optional<uint64_t> least, const FindingSink& sink);

}  // namespace fraglab
