// A guest's disks: the export's, and the one with what the host shares.
#pragma once

#include "spec/scenario.h"

namespace fraglab {

inline const std::string kOutputDir = "/output";

// The name, such as "vda", of the one with this serial number. It loads their drivers.
std::string FindDisk(Guest& guest, const std::string& serial);

bool WantsShares(const Scenario& scenario);

// Puts each shared directory in its place and fraglab on the PATH, and makes kOutputDir.
void MountShares(Guest& guest, const Scenario& scenario);

}  // namespace fraglab
