#include "integrity/classify.h"

#include <algorithm>
#include <array>
#include <string>

namespace fraglab {
namespace {

// The shortest match with another block's content that is taken for a copy of it.
constexpr size_t kShortestCopy = 16;

// Marks the bytes of `around` that continue the data whose header is at index `at`.
void MarkCopy(const Window& around, size_t at, const BlockHeader& header, DamageKind kind,
              std::vector<DamageKind>& kinds) {
  const size_t first = at - std::min<uint64_t>(at, header.offset);
  std::string source(around.bytes.size(), '\0');
  FillBlocks(header, header.offset - (at - first), std::span(source).subspan(first));
  size_t matched = 0;
  for (size_t i = first; i < source.size(); ++i) {
    matched = around.bytes[i] == source[i] ? matched + 1 : 0;
    if (matched == kShortestCopy) {
      std::fill_n(&kinds[i + 1 - matched], matched, kind);
    } else if (matched > kShortestCopy) {
      kinds[i] = kind;
    }
  }
}

// What each byte of `around` is if it is wrong and not zero. Headers are sought at every
// alignment, because a misassembled datagram shifts data by any amount.
std::vector<DamageKind> Origins(const BlockHeader& own, const Expected& expected,
                                const Window& around) {
  std::vector<DamageKind> kinds(around.bytes.size(), DamageKind::kGarbled);
  ForEachHeader(around.bytes, [&](size_t at, const BlockHeader& header) {
    if (header.file != own.file || header.flags != own.flags) {
      MarkCopy(around, at, header, DamageKind::kForeign, kinds);
    } else if (header.offset != around.offset + at) {
      MarkCopy(around, at, header, DamageKind::kMisplaced, kinds);
    } else if (header.generation != expected.generation) {
      const bool older = header.generation < expected.generation;
      MarkCopy(around, at, header, older ? DamageKind::kStale : DamageKind::kForeign, kinds);
    }
  });
  return kinds;
}

// `block` is at most one block, and not as expected.
void ClassifyBlock(const BlockHeader& own, const Expected& expected, const Window& window,
                   const Window& block, DamageRanges& ranges) {
  const size_t size = block.bytes.size();
  const bool planned = block.offset < own.file.size;
  if (LeadingZeros(block.bytes) == size) {
    ranges.Add({block.offset, size, DamageKind::kZeros, expected.fate});
    return;
  }
  std::array<char, kBlockSize> right{};
  if (expected.content == Expected::Content::kData) {
    FillBlocks(own, block.offset, {right.data(), size});
  }
  const Window around = window.Slice(block.offset - std::min<uint64_t>(block.offset, kContext),
                                     block.end() + kContext);
  const std::vector<DamageKind> origins = Origins(own, expected, around);
  for (size_t i = 0; i < size; ++i) {
    const uint64_t offset = block.offset + i;
    const char byte = block.bytes[i];
    if (!planned || byte != right[i]) {
      ranges.Add({offset, 1, byte == '\0' ? DamageKind::kZeros : origins[offset - around.offset],
                  expected.fate});
    }
  }
}

}  // namespace

void Classify(const WritePlan& plan, const Expected& expected, const Window& window, uint64_t begin,
              DamageRanges& ranges) {
  const BlockHeader own = plan.Header(expected.generation);
  while (true) {
    const std::string_view rest = window.Slice(begin, expected.end).bytes;
    if (expected.content == Expected::Content::kZeros) {
      begin += LeadingZeros(rest);
    } else if (begin < plan.file.size) {
      begin += MatchBlocks(own, begin, rest);
    }
    if (begin == expected.end) {
      return;
    }
    const uint64_t next = std::min(expected.end, begin - begin % kBlockSize + kBlockSize);
    ClassifyBlock(own, expected, window, window.Slice(begin, next), ranges);
    begin = next;
  }
}

}  // namespace fraglab
