// Where the bytes at a run's edges prove nothing, the file's other zero runs may.
#pragma once

#include <optional>
#include <vector>

#include "integrity/reader.h"
#include "scan/finding.h"

namespace fraglab {

class Contrast {
 public:
  // The shortest run that can stand out.
  static constexpr uint64_t kLeast = 16;

  explicit Contrast(Reader& reader) : reader_(reader) {}

  // A finding if `run` has the shape of a loss, and the file's own runs are all far shorter.
  std::optional<Finding> Judge(const Damage& run);

 private:
  // Of the pages that have data, in a part of the file.
  struct Sample {
    uint64_t begin = 0;
    uint64_t longest = 0;           // run within a page
    std::vector<uint64_t> margins;  // for each, the longer of the runs at its start and end

    bool IsDwarfedBy(const Damage& run) const;
  };

  Sample Take(uint64_t begin, uint64_t end);
  bool IsAlone(const Damage& run);
  bool EndsInPadding();

  Reader& reader_;
  std::optional<Sample> whole_;
  std::optional<Sample> nearby_;
};

}  // namespace fraglab
