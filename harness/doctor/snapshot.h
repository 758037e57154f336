// The files of a host that the checks need, by their paths from its root. What is no file on a
// live host has the path at which sosreport keeps it.
#pragma once

#include <map>

#include "doctor/host.h"
#include "util/files.h"

namespace fraglab::doctor {

using Snapshot = std::map<std::string, std::string>;

inline constexpr size_t kLargestFile = 8 << 20;
inline const std::string kDmesg = "sos_commands/kernel/dmesg";
inline const std::string kFeatures = "sos_commands/networking/ethtool_-k_";
// Followed by a server's address.
inline const std::string kPathMtu = "fraglab/path_mtu/";

// Only reads. What cannot be read is left out, and of a log file only its end is taken.
Snapshot TakeSnapshot(const fs::path& root);
// Of this host, with what only system calls tell.
Snapshot TakeLiveSnapshot();

// Adds what the snapshot shows.
void ReadSnapshot(const Snapshot& files, Host& host);

}  // namespace fraglab::doctor
