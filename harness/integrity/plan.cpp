#include "integrity/plan.h"

#include <bit>

#include "util/error.h"

namespace fraglab {
namespace {

// A header's flags: the last generation, and above it the chunk size if there are holes.
constexpr int kGenerationBits = 16;
constexpr uint64_t kMaxGenerations = uint64_t{1} << kGenerationBits;
constexpr uint64_t kMaxBuffered = uint64_t{1} << 30;
constexpr uint64_t kMaxWriters = 256;
constexpr int kRounds = 4;

// A Feistel network, repeated until it lands below `count`: a shuffle that can be undone for one
// number at a time.
uint64_t Shuffle(uint64_t number, uint64_t count, uint64_t seed, bool undo) {
  const auto half = (std::bit_width(count) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    for (int i = 0; i < kRounds; ++i) {
      const int round = undo ? kRounds - 1 - i : i;
      const uint64_t kept = round % 2 == 0 ? number & mask : number >> half;
      const uint64_t noise = Mix(Mix(seed + round) ^ kept) & mask;
      number ^= round % 2 == 0 ? noise << half : noise;
    }
  } while (number >= count);
  return number;
}

}  // namespace

WritePlan WritePlan::Of(const BlockHeader& header) {
  WritePlan plan{.file = header.file, .generations = header.flags % kMaxGenerations + 1};
  if (const uint64_t hole_size = header.flags >> kGenerationBits; hole_size != 0) {
    Require(hole_size <= kMaxBuffered, "its blocks have flags that need a newer fraglab");
    plan.holes = true;
    plan.chunk = hole_size;
  }
  return plan;
}

void WritePlan::Validate() const {
  Require(file.size <= INT64_MAX, "--size must be below 8 EiB");
  Require(writers >= 1 && writers <= kMaxWriters, "--writers must be from 1 to 256");
  Require(chunk >= 1, "--chunk must be at least 1 byte");
  Require(chunk <= kMaxBuffered / writers, "--chunk times --writers must be at most 1 GiB");
  Require(generations >= 1 && generations <= kMaxGenerations,
          "--generations must be from 1 to 65536");
  Require(!truncate || generations > 1, "--truncate needs --generations of 2 or more");
  Require(io != Io::kDirect || chunk % kDirectAlignment == 0,
          "--io direct needs a --chunk that is a multiple of 4096");
  if (order == Order::kAppend) {
    Require(writers == 1 && !holes && io != Io::kMmap,
            "--order append goes with neither --writers, --holes nor --io mmap");
    Require(generations == 1 || truncate, "--order append needs --truncate to write again");
  }
}

BlockHeader WritePlan::Header(uint64_t generation) const {
  return {.file = file,
          .generation = generation,
          .flags = (generations - 1) | (holes ? chunk << kGenerationBits : 0)};
}

// The first and last chunks carry the file's identity and size. Before a truncation the holes are
// filled, so that data which comes back from it shows.
bool WritePlan::IsHole(uint64_t index, uint64_t generation) const {
  return holes && index != 0 && index + 1 != Chunks() &&
         (!truncate || generation + 1 == generations) && Mix(Mix(file.seed) ^ index) % 4 == 0;
}

uint64_t WritePlan::ChunkAt(uint64_t position) const {
  return order == Order::kRandom ? Shuffle(position, Chunks(), file.seed, false) : position;
}

uint64_t WritePlan::PositionOf(uint64_t index) const {
  return order == Order::kRandom ? Shuffle(index, Chunks(), file.seed, true) : index;
}

}  // namespace fraglab
