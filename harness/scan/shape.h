#pragma once

#include "scan/finding.h"
#include "scan/formats.h"

namespace fraglab {

// Ranks a hole or a run of zeros by the kind of file, and by the data at its edges.
Finding JudgeShape(Reader& reader, const FileNature& nature, const Damage& run);

}  // namespace fraglab
