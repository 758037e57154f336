#include "kernel/cache_limit.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fts.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "kernel/cache.h"
#include "ownership/cache_entries.h"
#include "util/paths.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

constexpr time_t kNever = std::numeric_limits<time_t>::max();

struct Held {
  fs::path path;
  std::string kind;
  uint64_t bytes = 0;
  time_t used = 0;
};

// Workspaces share their sources through hard links, so each link counts for its share.
Held Measure(const fs::path& path) {
  Held held{path, *path.lexically_relative(CacheDir()).begin()};
  std::string root = path;
  const std::array<char*, 2> roots = {root.data(), nullptr};
  const std::unique_ptr<FTS, int (*)(FTS*)> walk(
      ::fts_open(roots.data(), FTS_PHYSICAL | FTS_NOCHDIR, nullptr), ::fts_close);
  while (const FTSENT* file = walk ? ::fts_read(walk.get()) : nullptr) {
    if (file->fts_info != FTS_F && file->fts_info != FTS_D) {
      continue;
    }
    const struct stat& status = *file->fts_statp;
    const bool folder = file->fts_info == FTS_D;
    held.bytes += status.st_blocks * 512 / (folder ? 1 : std::max<nlink_t>(status.st_nlink, 1));
    if (file->fts_level == 0) {
      held.used = folder ? status.st_mtime : status.st_atime;
    }
  }
  return held;
}

std::vector<Held> MeasureAll() {
  std::vector<Held> all;
  std::ranges::transform(CacheEntries(CacheDir()), std::back_inserter(all), Measure);
  return all;
}

uint64_t Total(const std::vector<Held>& entries) {
  uint64_t bytes = 0;
  for (const Held& entry : entries) {
    bytes += entry.bytes;
  }
  return bytes;
}

// Moved first, so that a kill during the slow removal leaves no half of an entry in place.
void Discard(const std::vector<Held>& entries) {
  const TempDir trash(CacheDir());
  for (size_t i = 0; i < entries.size(); ++i) {
    fs::rename(entries[i].path, trash.path() / std::to_string(i));
    ::rmdir(entries[i].path.parent_path().c_str());  // if that was its last
  }
  fs::remove_all(trash.path());
}

std::vector<Held> Excess(std::vector<Held> entries, uint64_t limit) {
  uint64_t total = Total(entries);
  const auto store = std::ranges::find(entries, "sources", &Held::kind);
  // The store only grows, and every run uses it. It would crowd out all else.
  const bool crowded = total > limit && store != entries.end() && store->bytes > limit / 2;
  const time_t store_used = crowded ? 0 : store != entries.end() ? store->used : kNever;
  for (Held& entry : entries) {
    if (entry.kind == "sources" || entry.kind == "workspaces") {
      entry.used = std::min(entry.used, store_used);
    } else if (entry.kind == "bisect") {
      entry.used = kNever;  // its reports cannot be built again
    }
  }
  // Workspaces name the store's trees, and so go before it.
  std::ranges::stable_sort(entries, {}, [](const Held& entry) {
    return std::pair(entry.used, entry.kind == "sources");
  });
  std::vector<Held> excess;
  for (const Held& entry : entries) {
    if (entry.bytes > 0 && (total > limit || (crowded && entry.used == 0))) {
      total -= entry.bytes;
      excess.push_back(entry);
    }
  }
  return excess;
}

}  // namespace

uint64_t CacheLimit() {
  const std::string text = Environment("FRAGLAB_CACHE_SIZE");
  try {
    const uint64_t limit = ParseSize(text.empty() ? "20G" : text);
    Require(limit >= 1 << 20, fmt::format("{} is below 1M; write it as 20G", text));
    return limit;
  } catch (const Error& error) {
    throw BadInput(fmt::format("FRAGLAB_CACHE_SIZE: {}", error.what()));
  }
}

std::map<std::string, uint64_t> CacheUsage() {
  std::map<std::string, uint64_t> usage;
  for (const Held& entry : MeasureAll()) {
    if (entry.bytes > 0) {
      usage[entry.kind] += entry.bytes;
    }
  }
  return usage;
}

void TrimCache() {
  try {
    const uint64_t limit = CacheLimit();
    const Fd lock = Open(CacheLockPath(), O_RDWR | O_CREAT);
    const fs::path checked = CacheCheckedPath();
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 ||
        (fs::exists(checked) && ReadFile(checked) == std::to_string(limit))) {
      return;
    }
    // Again, as what was shared now counts in full.
    for (std::vector<Held> excess; !(excess = Excess(MeasureAll(), limit)).empty();) {
      Say(fmt::format("the cache is over FRAGLAB_CACHE_SIZE, {}: removing its oldest {}",
                      FormatSize(limit), FormatSize(Total(excess))));
      Discard(excess);
    }
    WriteFile(checked, std::to_string(limit));
  } catch (const std::exception& error) {
    Say(fmt::format("cannot trim the cache: {}", error.what()));
  }
}

uint64_t CleanCache() {
  if (CacheEntries(CacheDir()).empty()) {
    return 0;
  }
  const FileLock lock(CacheLockPath());
  const std::vector<Held> entries = MeasureAll();
  Discard(entries);
  return Total(entries);
}

}  // namespace fraglab
