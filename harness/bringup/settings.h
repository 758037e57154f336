#pragma once

#include "spec/scenario.h"

namespace fraglab {

void ApplySysctls(Guest& guest, const std::map<std::string, std::string>& sysctls);

// Each of the scenario's sysctls, nfsd threads and transfer sizes that the guests do not have, in
// words. `mount` is the client's options, as /proc/mounts has them.
std::vector<std::string> SettingsNotInForce(const Scenario& scenario, const Topology& guests,
                                            const std::string& mount);

}  // namespace fraglab
