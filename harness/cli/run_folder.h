// The beginning and the end of a command that leaves a run folder.
#pragma once

#include "cli/options.h"

namespace fraglab {

// With its time, command line and seed.
Run BeginRun(const Session& session);

// Git is to ignore a new one. In a kernel tree, each run would otherwise change the source.
void CreateResultsFolder(const fs::path& folder);

// Creates `out`, or if that is empty a new folder under `results`, to which
// `results`/latest then points. A folder that holds anything but an earlier run
// is fine; an earlier run is first moved aside, to a subfolder.
fs::path CreateRunFolder(const fs::path& out, const std::string& started,
                         const fs::path& results = "results");

// Writes the run's reports, prints its closing table or its JSON, and returns its exit code.
ExitCode Conclude(const Run& run, const fs::path& run_dir, bool json);

}  // namespace fraglab
