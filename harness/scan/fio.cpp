#include "scan/fio.h"

#include <algorithm>
#include <cmath>

#include "scan/runs.h"
#include "scan/shape.h"

namespace fraglab {
namespace {

constexpr std::string_view kFioMagic = "\xca\xac";

}  // namespace

// Of fio's struct verify_header, only the 16-bit magic and the 32-bit length at offset 4 are the
// same in all versions that have this magic.
std::optional<uint64_t> FioBlockSize(const Window& data, uint64_t file_size) {
  constexpr uint64_t kSmallest = 64;
  if (data.bytes.size() < kSmallest || !data.bytes.starts_with(kFioMagic)) {
    return std::nullopt;
  }
  uint64_t block = 0;
  for (size_t at = 7; at >= 4; --at) {
    block = block << 8 | static_cast<unsigned char>(data.bytes[at]);
  }
  const bool fits = block >= kSmallest && data.offset % block == 0 && block <= file_size;
  return fits ? std::optional(block) : std::nullopt;
}

uint64_t FioFile::Least() const {
  return std::min(block_, kLongRun);
}

uint64_t FioFile::BlocksIn(const Damage& run) const {
  return (run.length + kSlack - 1) / block_;
}

bool FioFile::Tears(const Damage& run) const {
  const auto inside = [&](uint64_t at) { return (at + kSlack - 1) % block_ >= kSlack; };
  // fio leaves out a last block that would not fit.
  return inside(run.offset) || (inside(run.end()) && run.end() < reader_.size());
}

// Under bsrange or verify_interval a write has several headers, with one seed at offset 8.
double FioFile::BlocksPerWrite(uint64_t from) {
  const std::string_view bytes = reader_.Read(from, from + Reader::kReadSize).bytes;
  double headers = 0;
  double writes = 0;
  std::string_view last;
  for (size_t at = 0; at + 16 <= bytes.size(); at += block_) {
    if (bytes.substr(at).starts_with(kFioMagic)) {
      const std::string_view seed = bytes.substr(at + 8, 8);
      ++headers;
      writes += seed != last || LeadingZeros(seed) == seed.size() ? 1 : 0;
      last = seed;
    }
  }
  return writes > 0 ? headers / writes : 1;
}

const FioFile::Tally& FioFile::Tallied() {
  if (!tally_) {
    Tally& tally = tally_.emplace();
    uint64_t first_data = 0;
    FindZeroRuns(reader_, Least(), [&](const Damage& run) {
      if (run.offset == 0) {
        first_data = BlocksIn(run) * block_;
      }
      if (Tears(run)) {
        ++tally.torn;
      } else if (BlocksIn(run) > 0) {
        ++tally.gaps;
        tally.empty += static_cast<double>(BlocksIn(run));
      }
    });
    tally.blocks_per_write = BlocksPerWrite(first_data);
  }
  return *tally_;
}

std::optional<Finding> FioFile::Judge(const Damage& run) {
  if (run.length < Least()) {
    return std::nullopt;
  }
  const Tally& tally = Tallied();
  const double blocks =
      std::floor(static_cast<double>(reader_.size()) / static_cast<double>(block_));
  // With a pattern, or compressible buffers, most blocks have zeros of their own.
  if (tally.torn > 2 && 2 * tally.torn > blocks - tally.empty) {
    return std::nullopt;
  }
  if (Tears(run)) {
    return Finding{run, 90, "zeros that tear a block of fio's"};
  }
  if (BlocksIn(run) == 0) {
    return Finding{run, 5, "after fio's last block"};
  }
  if (run.end() == reader_.size() && 4 * run.length > reader_.size()) {
    return Finding{run, 25, "the end of fio's file, like an unfinished write"};
  }
  // A random order leaves each write out with the same chance. That sets how many gaps there are,
  // and how long one can be. Both bounds are halved, since fio's search for a free block clusters.
  const double chance = tally.empty / blocks;
  const double expected_gaps = tally.empty / tally.blocks_per_write * (1 - chance);
  const bool scattered = tally.gaps >= std::max(chance > 0.75 ? 2.0 : 3.0, expected_gaps / 2);
  const double writes = static_cast<double>(BlocksIn(run)) / tally.blocks_per_write;
  if (chance > 0.125 && scattered && blocks * std::pow(chance, writes / 2) > 1e-3) {
    return Finding{run, 25, "fio's blocks are scattered, like an unfinished random write"};
  }
  return Finding{run, 85, "whole blocks missing from fio's file"};
}

}  // namespace fraglab
