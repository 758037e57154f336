#include "kernel/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "kernel/cache_limit.h"
#include "ownership/cache_entries.h"
#include "util/interrupt.h"
#include "util/paths.h"
#include "util/text.h"

namespace fraglab {
namespace {

// It holds copies of private trees. A cache that is another user's stays as they have set it.
void KeepPrivate() {
  std::error_code not_the_owner;
  fs::permissions(CacheDir(), fs::perms::group_all | fs::perms::others_all,
                  fs::perm_options::remove, not_the_owner);
}

// Without this, a power cut could leave an entry that has its name but not its data.
void Flush(const fs::path& root) {
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (fs::is_regular_file(entry.symlink_status()) && ::fsync(Open(entry, O_RDONLY).get()) != 0) {
      throw SystemError("cannot write " + entry.path().string());
    }
  }
}

fs::path UseLock(const fs::path& entry) {
  return entry.string() + ".use";
}

void MarkInUse(const fs::path& entry) {
  static std::mutex mutex;
  static std::map<fs::path, FileLock> in_use;
  const std::scoped_lock guard(mutex);
  in_use.try_emplace(entry, UseLock(entry), FileLock::Mode::kShared);
}

void Prune(const fs::path& folder, size_t keep) {
  // Or a thread would report its sibling as another fraglab.
  static std::mutex mutex;
  const std::scoped_lock guard(mutex);
  const FileLock lock(folder / "prune.lock");
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.path().has_extension() && IsCacheEntry(folder.parent_path(), entry)) {
      entries.emplace_back(entry.last_write_time(), entry.path());
    }
  }
  std::ranges::sort(entries, std::greater());
  for (size_t i = keep; i < entries.size(); ++i) {
    const Fd use = Open(UseLock(entries[i].second), O_RDWR | O_CREAT);
    if (::flock(use.get(), LOCK_EX | LOCK_NB) == 0) {
      // Moved first, so that a kill leaves no half of it.
      fs::remove_all(folder / "prune.trash");
      fs::rename(entries[i].second, folder / "prune.trash");
      fs::remove_all(folder / "prune.trash");
    }
  }
}

}  // namespace

CacheLock::CacheLock() {
  CacheLimit();  // throws now if it is ill-formed
  lock_.emplace(CacheLockPath(), FileLock::Mode::kShared).ShareWithChildren();
  KeepPrivate();
}

CacheLock::~CacheLock() {
  lock_.reset();
  if (!Interrupted()) {
    TrimCache();
  }
}

fs::path CacheLockPath() {
  return CacheDir() / "lock";
}

fs::path CacheCheckedPath() {
  return CacheDir() / "within-limit";
}

void NoteUse(const fs::path& entry) {
  std::error_code not_the_owner;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), not_the_owner);
}

void Produce(const fs::path& entry, const std::function<void(const fs::path&)>& fill) {
  if (fs::exists(entry)) {
    return;
  }
  const FileLock lock(entry.string() + ".lock");
  lock.ShareWithChildren();
  if (fs::exists(entry)) {
    return;
  }
  const fs::path draft = entry.string() + ".draft";
  fs::remove(CacheCheckedPath());
  fs::remove_all(draft);
  fs::create_directory(draft);
  try {
    fill(draft);
    Flush(draft);
    fs::rename(draft, entry);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw;
  }
}

bool UseRecent(const fs::path& entry) {
  MarkInUse(entry);
  const bool known = fs::exists(entry);
  if (known) {
    NoteUse(entry);
  }
  return known;
}

void ProduceRecent(const fs::path& entry, size_t keep,
                   const std::function<void(const fs::path&)>& fill) {
  if (!UseRecent(entry)) {
    Produce(entry, fill);
    Prune(entry.parent_path(), keep);
  }
}

void RequireSpace(uint64_t bytes, const std::string& purpose) {
  const uint64_t available = fs::space(CacheDir()).available;
  if (available < bytes) {
    throw HarnessError(
        fmt::format("not enough disk space: {} needs {} in {}, which has {} free. "
                    "Run `fraglab clean`, or point XDG_CACHE_HOME at a larger disk",
                    purpose, FormatSize(bytes), CacheDir().string(), FormatSize(available)));
  }
}

}  // namespace fraglab
