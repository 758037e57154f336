#include "program/bytes.h"

#include <algorithm>
#include <string>

#include "program/step.h"

namespace fraglab::program {
namespace {

constexpr size_t kPiece = 4096;

// How many bytes at the start go on as the first does, up to a piece.
size_t Alike(std::string_view bytes) {
  static const std::string zeros(kPiece, 0);
  const auto first = static_cast<uint8_t>(bytes.front());
  const size_t length = std::min(bytes.size(), kPiece);
  const std::string_view expected =
      first == 0 ? std::string_view(zeros).substr(0, length) : Pattern(first - 1, length);
  // Comparing is much the quicker, and mostly enough.
  return bytes.starts_with(expected) ? length
                                     : std::ranges::mismatch(bytes, expected).in1 - bytes.begin();
}

}  // namespace

std::string_view Pattern(int seed, uint64_t length) {
  static const std::string all = [] {
    std::string bytes;
    bytes.reserve(kLongestCall + kPhases);
    for (int byte = 1; byte <= kPhases; ++byte) {
      bytes += static_cast<char>(byte);
    }
    while (bytes.size() < kLongestCall + kPhases) {
      bytes.append(bytes, 0, kLongestCall + kPhases - bytes.size());
    }
    return bytes;
  }();
  return std::string_view(all).substr(seed, length);
}

int Moved(int value, uint64_t from, uint64_t to) {
  return value < 0 ? value
                   : static_cast<int>((value + from % kPhases + kPhases - to % kPhases) % kPhases);
}

uint8_t ByteOf(int value, uint64_t offset) {
  return value < 0 ? 0 : (value + offset) % kPhases + 1;
}

bool Describe(std::string_view bytes, uint64_t offset, size_t most,
              std::vector<Stretch>& stretches) {
  while (!bytes.empty()) {
    const auto first = static_cast<uint8_t>(bytes.front());
    const int value = first == 0 ? kZero : Moved(first - 1, 0, offset);
    if (stretches.empty() || stretches.back().value != value) {
      if (stretches.size() == most) {
        return false;
      }
      stretches.push_back({0, value});
    }
    const size_t length = Alike(bytes);
    stretches.back().length += length;
    offset += length;
    bytes.remove_prefix(length);
  }
  return true;
}

}  // namespace fraglab::program
