#pragma once

#include "result/run.h"
#include "util/files.h"

namespace fraglab {

inline constexpr uint64_t kMostShards = 10000;

// Why the two cannot be parts of one night; empty if they can.
std::string Mismatch(const Run& first, const Run& second);

// One night from the folders of its shards. It says if any is missing or unfinished. Throws
// BadInput for a shard that is there twice, or is of another night.
Run JoinShards(const std::vector<fs::path>& shards);
// Copies their trials and consoles to `out`, and returns the night as it is judged there.
Run WriteMerged(const Run& joined, const std::vector<fs::path>& shards, const fs::path& out);

}  // namespace fraglab
