#pragma once

#include <optional>

#include "integrity/reader.h"
#include "scan/finding.h"

namespace fraglab {

// The block size, if `data` starts a block that fio wrote with a verify header.
std::optional<uint64_t> FioBlockSize(const Window& data, uint64_t file_size);

// A file of such blocks. fio writes each whole, and often in random order.
class FioFile {
 public:
  FioFile(Reader& reader, uint64_t block) : reader_(reader), block_(block) {}

  // Nothing if the run may be part of the blocks' content. The first verdict reads the file again.
  std::optional<Finding> Judge(const Damage& run);

 private:
  struct Tally {
    double gaps = 0;   // runs of whole blocks
    double empty = 0;  // the blocks in them
    double torn = 0;   // other runs
    double blocks_per_write = 1;
  };

  uint64_t Least() const;
  uint64_t BlocksIn(const Damage& run) const;
  bool Tears(const Damage& run) const;
  double BlocksPerWrite(uint64_t from);
  const Tally& Tallied();

  Reader& reader_;
  uint64_t block_;
  std::optional<Tally> tally_;
};

}  // namespace fraglab
