#pragma once

#include <cstdint>

#include "util/files.h"

namespace fraglab {

// Makes a sparse image of an empty ext4 file system with room for `bytes`.
void CreateScratchDisk(const fs::path& image, uint64_t bytes);

}  // namespace fraglab
