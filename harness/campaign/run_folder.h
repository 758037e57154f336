// Where a run goes.
#pragma once

#include "util/files.h"

namespace fraglab {

// Git is to ignore a new one. In a kernel tree, each run would otherwise change the source.
void CreateResultsFolder(const fs::path& folder);

// Creates `out`, or if that is empty a new folder under `results`, to which
// `results`/latest then points. An earlier run in `out` is first moved aside, to a subfolder.
// Other files stay, but one that has the name of a run's file is BadInput.
fs::path CreateRunFolder(const fs::path& out, const std::string& started,
                         const fs::path& results = "results");

}  // namespace fraglab
