// Patches as `git format-patch` writes them, and as mail programs and list archives save them.
#pragma once

#include "kernel/patch.h"

namespace fraglab {

// The patches in `files`, in the order of their "[PATCH n/N]", then those with no number. Cover
// letters and replies are left out. Throws BadInput that names `source` if a number is missing or
// repeated.
Series ReadMailboxes(const std::vector<fs::path>& files, const fs::path& source);

}  // namespace fraglab
