// Sparse images of ext4 file systems.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "util/files.h"

namespace fraglab {

// An empty one of this size.
void CreateScratchDisk(const fs::path& image, uint64_t bytes);

// A hash of their content. Throws BadInput if they cannot be read, or are too large to share.
std::string ShareKey(const std::vector<fs::path>& directories);

// One in the cache with a copy of each directory, as /0, /1 and so on, and this program with its
// loader and libraries in /host.
fs::path ShareImage(const std::vector<fs::path>& directories);

}  // namespace fraglab
