// The kernel's NFS server in one guest, and its client in the others.
#pragma once

#include "spec/scenario.h"

namespace fraglab {

inline const std::string kExportDir = "/export";
inline const std::string kMountDir = "/mnt";

// The file system itself, which StartNfsServer also mounts.
void MountExport(Guest& server, const ExportSpec& spec);
void StartNfsServer(Guest& server, const Scenario& scenario);
// The last step of that.
void StartNfsd(Guest& server, const Scenario& scenario);
// Returns the options that the client's kernel settled on.
std::string MountNfs(Guest& client, const Scenario& scenario, int cable = 0);

}  // namespace fraglab
