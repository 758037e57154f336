// What in the cache's directory is fraglab's. XDG_CACHE_HOME can point at anything, and a checkout
// of this project has the very name of the cache.
#pragma once

#include <vector>

#include "util/files.h"

namespace fraglab {

bool IsCacheEntry(const fs::path& cache, const fs::path& path);
// Each is ours with all that it holds. The cache's own lock is not among them.
std::vector<fs::path> CacheEntries(const fs::path& cache);

}  // namespace fraglab
