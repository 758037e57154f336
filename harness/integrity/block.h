// One self-describing block of format 1. docs/file-format.md is the specification.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "integrity/pattern.h"

namespace fraglab {

constexpr size_t kBlockSize = 512;
constexpr size_t kHeaderSize = 64;
constexpr size_t kMagicOffset = 8;
constexpr std::string_view kMagic = "FRAGLAB1";  // the last byte is the format's version

// One step of SplitMix64.
constexpr uint64_t Mix(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

struct BlockHeader {
  FileSpec file;
  uint64_t offset = 0;
  uint64_t generation = 0;
  uint64_t flags = 0;

  bool operator==(const BlockHeader&) const = default;
};

// The header at the start of `bytes`, if it is whole and its checksum is right.
std::optional<BlockHeader> DecodeHeader(std::string_view bytes);
// Visits those at any alignment.
void ForEachHeader(std::string_view bytes,
                   const std::function<void(size_t at, const BlockHeader&)>& visit);

// Fills `out` with the bytes that belong at `offset`, for the file, generation and flags of `like`.
// None of them is zero.
void FillBlocks(BlockHeader like, uint64_t offset, std::span<char> out);
// How many of `bytes` are what FillBlocks gives, up to the start of the first block that differs.
size_t MatchBlocks(BlockHeader like, uint64_t offset, std::string_view bytes);

}  // namespace fraglab
