#pragma once

#include "kernel/patch.h"

namespace fraglab {

// `path` is a quilt `series` file or its folder, a folder of patch files, a mailbox or a maildir.
// Throws BadInput if the series is empty or ambiguous, or a patch cannot be read.
Series ReadSeries(const fs::path& path);

}  // namespace fraglab
