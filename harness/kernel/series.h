#pragma once

#include "kernel/patch.h"

namespace fraglab {

// `path` is a quilt `series` file or its folder, a folder of *.patch files, or a mailbox.
// Throws BadInput if the series is empty or a patch cannot be read.
Series ReadSeries(const fs::path& path);

}  // namespace fraglab
