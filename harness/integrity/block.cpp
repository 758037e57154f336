#include "integrity/block.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace fraglab {
namespace {

static_assert(std::endian::native == std::endian::little, "words are stored as they are in memory");

constexpr size_t kSeedAt = 16;
constexpr size_t kSizeAt = 26;
constexpr size_t kOffsetAt = 36;
constexpr size_t kGenerationAt = 46;
constexpr size_t kFlagsAt = 56;

constexpr uint64_t kLowBits = 0x0101010101010101;
constexpr uint64_t kHighBits = 0x8080808080808080;

// With this table a payload word costs an add and an or, which matters under emulation.
constexpr auto kPayload = [] {
  std::array<uint64_t, (kBlockSize - kHeaderSize) / 8> table{};
  for (size_t i = 0; i < table.size(); ++i) {
    table[i] = Mix(i);
  }
  return table;
}();

[[gnu::always_inline]] inline uint64_t Key(const BlockHeader& header) {
  uint64_t key = Mix(header.file.seed);
  key = Mix(key ^ header.file.size);
  key = Mix(key ^ header.offset);
  key = Mix(key ^ header.generation);
  return Mix(key ^ header.flags);
}

void PutWord(char* out, uint64_t word) {
  std::memcpy(out, &word, sizeof word);
}

uint64_t GetWord(const char* in) {
  uint64_t word = 0;
  std::memcpy(&word, in, sizeof word);
  return word;
}

// The low 56 bits, seven to a byte.
[[gnu::always_inline]] inline void Put56(char* out, uint64_t x) {
  x = (x & 0x000000000fffffff) | (x & 0x00fffffff0000000) << 4;
  x = (x & 0x00003fff00003fff) | (x & 0x0fffc0000fffc000) << 2;
  x = (x & 0x007f007f007f007f) | (x & 0x3f803f803f803f80) << 1;
  PutWord(out, x | kHighBits);
}

[[gnu::always_inline]] inline void Put64(char* out, uint64_t x) {
  Put56(out, x);
  out[8] = static_cast<char>(x >> 56 | 0x80);
  out[9] = static_cast<char>(x >> 63 | 0x80);
}

uint64_t GetNumber(std::string_view digits) {
  uint64_t x = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    x |= static_cast<uint64_t>(digits[i] & 0x7f) << (7 * i);
  }
  return x;
}

void PutHeader(char* out, const BlockHeader& header, uint64_t key) {
  PutWord(out, key | kLowBits);
  std::memcpy(out + kMagicOffset, kMagic.data(), kMagic.size());
  Put64(out + kSeedAt, header.file.seed);
  Put64(out + kSizeAt, header.file.size);
  Put64(out + kOffsetAt, header.offset);
  Put64(out + kGenerationAt, header.generation);
  Put56(out + kFlagsAt, header.flags);
}

void PutBlock(char* out, const BlockHeader& header) {
  const uint64_t key = Key(header);
  PutHeader(out, header, key);
#pragma GCC unroll 56
  for (size_t i = 0; i < kPayload.size(); ++i) {
    PutWord(out + kHeaderSize + 8 * i, (key + kPayload[i]) | kLowBits);
  }
}

// What verification spends its time in. The header's constant fields are encoded once, and the
// payload is compared as it is computed.
// TSan's run-time starts after the clone is chosen.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
[[gnu::target_clones("avx2", "default")]]
#endif
size_t
MatchWholeBlocks(BlockHeader header, std::string_view bytes) {
  std::array<char, kHeaderSize> fixed;
  PutHeader(fixed.data(), header, 0);
  size_t done = 0;
  for (; bytes.size() - done >= kBlockSize; done += kBlockSize, header.offset += kBlockSize) {
    const char* block = &bytes[done];
    const uint64_t key = Key(header);
    std::array<char, 10> offset;
    Put64(offset.data(), header.offset);
    uint64_t difference = GetWord(block) ^ (key | kLowBits);
    for (size_t i = 0; i < kPayload.size(); ++i) {
      difference |= GetWord(block + kHeaderSize + 8 * i) ^ ((key + kPayload[i]) | kLowBits);
    }
    if (difference != 0 || std::memcmp(block + kOffsetAt, offset.data(), offset.size()) != 0 ||
        std::memcmp(block + kMagicOffset, &fixed[kMagicOffset], kOffsetAt - kMagicOffset) != 0 ||
        std::memcmp(block + kGenerationAt, &fixed[kGenerationAt], kHeaderSize - kGenerationAt) !=
            0) {
      break;
    }
  }
  return done;
}

}  // namespace

std::optional<BlockHeader> DecodeHeader(std::string_view bytes) {
  if (bytes.size() < kHeaderSize) {
    return std::nullopt;
  }
  const BlockHeader header{
      .file = {GetNumber(bytes.substr(kSeedAt, 10)), GetNumber(bytes.substr(kSizeAt, 10))},
      .offset = GetNumber(bytes.substr(kOffsetAt, 10)),
      .generation = GetNumber(bytes.substr(kGenerationAt, 10)),
      .flags = GetNumber(bytes.substr(kFlagsAt, 8))};
  std::array<char, kHeaderSize> encoded;
  PutHeader(encoded.data(), header, Key(header));
  if (!bytes.starts_with({encoded.data(), encoded.size()})) {
    return std::nullopt;
  }
  return header;
}

void FillBlocks(BlockHeader like, uint64_t offset, std::span<char> out) {
  while (!out.empty()) {
    const size_t skip = offset % kBlockSize;
    const size_t length = std::min(kBlockSize - skip, out.size());
    like.offset = offset - skip;
    if (length == kBlockSize) {
      PutBlock(out.data(), like);
    } else {
      std::array<char, kBlockSize> block;
      PutBlock(block.data(), like);
      std::memcpy(out.data(), block.data() + skip, length);
    }
    offset += length;
    out = out.subspan(length);
  }
}

size_t MatchBlocks(BlockHeader like, uint64_t offset, std::string_view bytes) {
  size_t done = 0;
  while (true) {
    like.offset = offset + done;
    if (like.offset % kBlockSize == 0) {
      done += MatchWholeBlocks(like, bytes.substr(done));
    }
    const std::string_view part = bytes.substr(done, kBlockSize - (offset + done) % kBlockSize);
    std::array<char, kBlockSize> right;
    FillBlocks(like, offset + done, {right.data(), part.size()});
    if (part.empty() || part != std::string_view(right.data(), part.size())) {
      return done;
    }
    done += part.size();
  }
}

void ForEachHeader(std::string_view bytes,
                   const std::function<void(size_t, const BlockHeader&)>& visit) {
  for (size_t magic = bytes.find(kMagic, kMagicOffset); magic != std::string_view::npos;
       magic = bytes.find(kMagic, magic + 1)) {
    if (const std::optional<BlockHeader> header =
            DecodeHeader(bytes.substr(magic - kMagicOffset))) {
      visit(magic - kMagicOffset, *header);
    }
  }
}

}  // namespace fraglab
