#pragma once

#include "util/files.h"
#include "verdict/trends.h"

namespace fraglab {

// Reads the nights that are folders of `dir`, deletes all but the last `keep` of them unless that
// is 0, and writes index.html. Returns them oldest first. Throws BadInput if there is none.
// Nights under way, shards, other runs and whatever cannot be read are left alone.
std::vector<NightSummary> UpdateHistory(const fs::path& dir, size_t keep);

}  // namespace fraglab
