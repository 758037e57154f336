// A snapshot as a gzipped tar file, which unpacked is a folder for --root.
#pragma once

#include "doctor/snapshot.h"
#include "unpack/unpack.h"

namespace fraglab::doctor {

// With only what a check reads, and for its owner alone. Refuses to replace a file.
// Returns the number of files in it. What it has no room for is added to `snapshot.unread`.
size_t WriteBundle(Snapshot& snapshot, const fs::path& path);
// Any tar file of a host's root will do. Throws BadInput.
Snapshot ReadBundle(ByteSource tar, const std::string& name);

// A log of a host, compressed or not. What cannot be read of it is noted as unread.
void AddLog(const std::string& path, const std::function<ByteSource()>& open, Snapshot& snapshot);

}  // namespace fraglab::doctor
