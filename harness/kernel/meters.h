// How far the long steps of a build have come. All are estimates.
#pragma once

#include "kernel/kbuild.h"
#include "util/progress.h"

namespace fraglab {

// Of a step that is about to put `bytes` on the cache's file system.
Meter DiskMeter(uint64_t bytes);
// Of make in `sources`, which are brought up to date after the file `start` was written.
Meter BuildMeter(const fs::path& sources, const fs::path& start, const fs::path& log);

}  // namespace fraglab
