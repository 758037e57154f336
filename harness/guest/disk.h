// Sparse images of ext4 file systems.
#pragma once

#include <cstdint>
#include <vector>

#include "util/files.h"

namespace fraglab {

// An empty one of this size.
void CreateScratchDisk(const fs::path& image, uint64_t bytes);

// One in the cache with a copy of each directory, as /0, /1 and so on, and this program with its
// loader and libraries in /host.
fs::path ShareImage(const std::vector<fs::path>& directories);

}  // namespace fraglab
