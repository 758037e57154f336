#pragma once

#include "scan/finding.h"
#include "scan/formats.h"

namespace fraglab {

inline constexpr uint64_t kPage = 4096;
// Zeros of the data's own that may touch a run.
inline constexpr uint64_t kSlack = 8;
// From this length, the data around a run can show that it is text, whatever the rest of the file.
inline constexpr uint64_t kLongRun = 512;

// Whether it is at an end of the file, and nearly all of it.
bool LooksPreallocated(const Damage& run, uint64_t size);

// Ranks a hole or a run of zeros by the kind of file, and by the data at its edges. A `brief` run
// is below the length that was asked for, and so is suspect only in text.
Finding JudgeShape(Reader& reader, const FileNature& nature, const Damage& run, bool brief);

}  // namespace fraglab
