// Hosts' roots, bundles, and the loose files that people bring. These throw BadInput.
#pragma once

#include "doctor/snapshot.h"

namespace fraglab::doctor {

struct Input {
  fs::path path;
  bool whole_host = false;  // a root or a bundle
  Host host;
};

// A folder, or a bundle. With no path, this host.
Snapshot LoadRoot(const fs::path& path);

// A log, tables, a bundle or a root, compressed or not; "-" is stdin. One that is not recognised
// is noted as unread.
Input ReadInput(const std::string& name);

}  // namespace fraglab::doctor
