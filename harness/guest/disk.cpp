#include "guest/disk.h"

#include <fmt/format.h>

#include "util/process.h"

namespace fraglab {

void CreateScratchDisk(const fs::path& image, uint64_t bytes) {
  // An ordinary user's PATH lacks sbin.
  Check({{"/sbin/mke2fs", "-q", "-t", "ext4", "-b", "4096", "-O", "^metadata_csum", image,
          fmt::format("{}M", 64 + (bytes >> 19))}});
}

}  // namespace fraglab
