// Requests about a guest's own file systems.
#pragma once

#include "agent/job.h"

namespace fraglab {

// Makes the directory "path", so that it outlives a reset, and removes the tree "last".
nlohmann::json NextDirectory(const Job& job);

// Has the file "path" take all the space of its file system, but for "leave" bytes.
nlohmann::json Fill(const Job& job);

// Events {"name", "data"} with the pieces of each regular file under "path", "most" bytes in all.
// The reply counts the files that are "left_out".
nlohmann::json SendFiles(const Job& job);

}  // namespace fraglab
