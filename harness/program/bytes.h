// What programs write, and how what they read is described. A write's bytes count from 1 to 255 and
// round again, so each has a *phase*: its value less its offset in the file. Whatever a file holds
// is then a few runs of one phase each, and data in the wrong place has the wrong phase.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace fraglab::program {

inline constexpr int kPhases = 255;
// What else a byte can be.
inline constexpr int kZero = -1;
inline constexpr int kBeyondEnd = -2;

struct Stretch {
  uint64_t length = 0;
  int value = kZero;

  bool operator==(const Stretch&) const = default;
};

// What a call writes, up to kLongestCall. Its first byte is `seed` + 1.
std::string_view Pattern(int seed, uint64_t length);

// Of bytes that had this value at offset `from`, and are now at `to`. A pattern starts at 0.
int Moved(int value, uint64_t from, uint64_t to);

uint8_t ByteOf(int value, uint64_t offset);

// Adds `bytes`, which stood at `offset`. It stops short once there are `most` stretches.
// Returns whether it described all.
bool Describe(std::string_view bytes, uint64_t offset, size_t most,
              std::vector<Stretch>& stretches);

}  // namespace fraglab::program
