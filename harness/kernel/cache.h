// The cache's rules: entries appear whole or not at all, and none vanishes under a run.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "util/files.h"
#include "util/lock.h"

namespace fraglab {

// Hold one for as long as files of the cache are in use. Any number may exist at once, and
// the last to end brings the cache within its limit.
class CacheLock {
 public:
  CacheLock();
  CacheLock(const CacheLock&) = delete;
  CacheLock& operator=(const CacheLock&) = delete;
  ~CacheLock();

 private:
  std::optional<FileLock> lock_;
};

// What CacheLock locks. Whoever removes entries must hold it alone.
fs::path CacheLockPath();
// Exists from a check of the cache's limit until the next entry is made.
fs::path CacheCheckedPath();

// Keeps the entry from being among the first that the cache's limit removes.
void NoteUse(const fs::path& entry);

// Unless the folder `entry` exists, has `fill` make its content in an empty
// draft, which then takes its name. Of several callers at once, one fills it.
void Produce(const fs::path& entry, const std::function<void(const fs::path& draft)>& fill);

// For a folder in which entries pile up. Returns whether `entry` exists. Once it does, it stays for
// as long as this process lives.
bool UseRecent(const fs::path& entry);
// UseRecent and Produce. Of the entries that no process uses, only the `keep` latest stay.
void ProduceRecent(const fs::path& entry, size_t keep,
                   const std::function<void(const fs::path& draft)>& fill);

// Throws a HarnessError unless the cache's file system has `bytes` free.
void RequireSpace(uint64_t bytes, const std::string& purpose);

}  // namespace fraglab
