#pragma once

#include <optional>

#include "integrity/reader.h"
#include "scan/finding.h"

namespace fraglab {

// Gives `sink` the holes and zero runs of `least` bytes or more, in order. By default those are the
// suspects, and any of a page or more. With a good `copy`, which may be null, that decides which
// are damage, and other differences are given too. Of `path`, only the file's name is used.
void Scan(const fs::path& path, Reader& file, Reader* copy, std::optional<uint64_t> least,
          const FindingSink& sink);

}  // namespace fraglab
