// run.json. docs/results.md describes the format.
#pragma once

#include <string>

#include "result/run.h"
#include "util/files.h"

namespace fraglab {

// Bytes that are not UTF-8 become U+FFFD.
std::string ToJson(const Run& run);

// Missing keys keep their defaults and unknown keys are ignored. Anything else that
// is wrong is a BadInput that names the file and the key.
Run LoadRun(const fs::path& run_folder);

// The same for one trial, as a night keeps each.
std::string TrialJson(const Trial& trial);
Trial LoadTrial(const fs::path& file);

}  // namespace fraglab
