// The beginning and the end of a command that leaves a run folder.
#pragma once

#include "cli/options.h"

namespace fraglab {

// With its time, command line and seed.
Run BeginRun(const Session& session);

// Throws what CreateRunFolder would, so that nobody waits for a build to hear it.
void CheckOutFolder(const Session& session);

// Git is to ignore a new one. In a kernel tree, each run would otherwise change the source.
void CreateResultsFolder(const fs::path& folder);

// Creates `out`, or if that is empty a new folder under `results`, to which
// `results`/latest then points. An earlier run in `out` is first moved aside, to a subfolder.
// Other files stay, but one that has the name of a run's file is BadInput.
fs::path CreateRunFolder(const fs::path& out, const std::string& started,
                         const fs::path& results = "results");

// Writes the run's reports, prints its closing table or its JSON, and returns its exit code.
ExitCode Conclude(const Run& run, const fs::path& run_dir, bool json);

}  // namespace fraglab
