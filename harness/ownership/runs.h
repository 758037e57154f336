// What in a run folder is fraglab's. Users keep their own files there too.
#pragma once

#include <vector>

#include "ownership/ownership.h"

namespace fraglab {

// The files and directories that an earlier run left in `folder`. Throws BadInput if somebody
// else's has a name that a run needs.
std::vector<fs::path> PartsOfRun(const fs::path& folder);
// Likewise, for the three reports alone.
void RequireReplaceableReports(const fs::path& folder);

// These remove what is ours, and each directory that is then empty.
void RemoveConsoles(const fs::path& folder);
// With the shards and job logs that scripts/slurm-nightly keeps in it.
void RemoveRun(const fs::path& folder);

}  // namespace fraglab
