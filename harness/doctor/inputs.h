// Bundles, and the loose files that people bring.
#pragma once

#include "doctor/snapshot.h"

namespace fraglab::doctor {

// A gzipped tar file, which unpacked is a folder for --root. Refuses to replace a file.
void WriteBundle(const Snapshot& files, const fs::path& path);
// A folder, or a bundle. Throws BadInput, as does ReadInput.
Snapshot LoadRoot(const fs::path& path);

// Adds a log, tables or a bundle, compressed or not; "-" is stdin. One that is not recognised goes
// into host.unread. Returns whether it was.
bool ReadInput(const std::string& name, Host& host);

}  // namespace fraglab::doctor
