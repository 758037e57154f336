// What the checks need of one host.
#pragma once

#include <map>

#include "doctor/host.h"
#include "doctor/host_files.h"
#include "util/files.h"

namespace fraglab::doctor {

using Files = std::map<std::string, std::string>;

// Of all tables together.
inline constexpr size_t kMostTableBytes = 64 << 20;

// Each by its path from the host's root.
struct Snapshot {
  Files tables;
  std::map<std::string, LogFacts> logs;
  // Still to be read into `logs`. That takes libarchive, which the guests lack.
  std::map<std::string, fs::path> log_files;
  std::vector<std::string> unread;  // each with the reason
};

// Only reads, and nothing outside `root`: a symbolic link leads where it would after chroot.
Snapshot TakeSnapshot(const fs::path& root);
// Of this host, with what only system calls tell.
Snapshot TakeLiveSnapshot();

Host HostOf(const Snapshot& snapshot);

}  // namespace fraglab::doctor
