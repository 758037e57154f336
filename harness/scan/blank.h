#pragma once

#include "scan/finding.h"
#include "util/files.h"

namespace fraglab {

// Ranks a file that is one `run` of zeros. Only its name and size can tell lost from preallocated.
Finding JudgeBlank(const fs::path& path, const Damage& run);

}  // namespace fraglab
