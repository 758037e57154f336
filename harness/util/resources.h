// What this process may use, which under Slurm or in a container is less than the host has.
#pragma once

#include <cstdint>

#include "util/files.h"

namespace fraglab {

// The least that the CPU affinity and the cgroups' quotas allow, and at least 1.
unsigned UsableCores();
// In bytes: the least of MemAvailable and what each cgroup's limit leaves. Page cache is free.
uint64_t UsableMemory();

// For tests, with the proc and sys in `root`. A quota is in whole cores, and UINT64_MAX is none.
uint64_t CoreQuota(const fs::path& root);
uint64_t UsableMemory(const fs::path& root);

}  // namespace fraglab
