// How much the cache holds, and the two ways in which it shrinks.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace fraglab {

// FRAGLAB_CACHE_SIZE, or 20 GiB. Throws BadInput.
uint64_t CacheLimit();
// Bytes by the cache's top folders: "kernels", "workspaces" and so on.
std::map<std::string, uint64_t> CacheUsage();

// Removes the entries that were used longest ago, until the rest are within the limit. Does nothing
// while anybody holds a CacheLock, and never throws.
void TrimCache();
// Waits until nobody holds a CacheLock, removes what fraglab put in the cache, and returns the
// bytes freed.
uint64_t CleanCache();

}  // namespace fraglab
