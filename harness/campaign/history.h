#pragma once

#include "util/files.h"
#include "verdict/trends.h"

namespace fraglab {

// Reads the nights that are folders of `dir`, and writes index.html. Returns them oldest first,
// and throws BadInput if there is none. One that cannot be read is there as inconclusive.
// Unless `keep` is 0, it deletes a plan's earlier nights. Shards and other runs are left alone.
std::vector<NightSummary> UpdateHistory(const fs::path& dir, size_t keep);

}  // namespace fraglab
