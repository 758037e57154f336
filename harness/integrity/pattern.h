// The content of a test file, as a function of its seed and size. See docs/file-format.md.
#pragma once

#include <cstdint>

namespace fraglab {

struct FileSpec {
  uint64_t seed = 0;
  uint64_t size = 0;

  bool operator==(const FileSpec&) const = default;
};

}  // namespace fraglab
