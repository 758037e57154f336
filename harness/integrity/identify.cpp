#include "integrity/identify.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace fraglab {
namespace {

constexpr uint64_t kProbes = 256;

class Vote {
 public:
  explicit Vote(uint64_t size) : size_(size) {}

  void Count(const Window& window) {
    ForEachHeader(window.bytes, [&](size_t at, const BlockHeader& header) {
      auto& [fits, in_place, all] = votes_[{header.file.seed, header.file.size, header.flags}];
      fits = header.file.size == size_;
      in_place += header.offset == window.offset + at ? 1 : 0;
      ++all;
    });
  }

  std::optional<WritePlan> Winner() const {
    if (votes_.empty()) {
      return std::nullopt;
    }
    const auto [seed, size, flags] =
        std::ranges::max_element(votes_, {}, [](const auto& entry) { return entry.second; })->first;
    return WritePlan::Of({.file = {seed, size}, .flags = flags});
  }

 private:
  uint64_t size_;
  std::map<std::tuple<uint64_t, uint64_t, uint64_t>, std::tuple<bool, uint64_t, uint64_t>> votes_;
};

bool IsWhatIsLeftOf(const BlockHeader& header, uint64_t offset, std::string_view block) {
  std::array<char, kBlockSize> right;
  FillBlocks(header, offset, {right.data(), block.size()});
  return std::equal(block.begin(), block.end(), right.begin(),
                    [](char found, char written) { return found == written || found == '\0'; });
}

}  // namespace

std::optional<WritePlan> Identify(Reader& reader) {
  Vote vote(reader.size());
  const uint64_t stride = (reader.size() / kBlockSize / kProbes + 1) * kBlockSize;
  for (uint64_t at = reader.NextData(0); at < reader.size(); at = reader.NextData(at + stride)) {
    vote.Count(reader.Read(at, at + kBlockSize));
  }
  for (uint64_t at = reader.NextData(0); at < reader.size() && !vote.Winner();
       at = reader.NextData(at + Reader::kReadSize)) {
    vote.Count(reader.Read(at, at + Reader::kReadSize + kHeaderSize));
  }
  return vote.Winner();
}

bool HoldsOnlyItsOwnBlocks(Reader& reader) {
  // Of the last block that had one. Blocks of an interrupted write differ in their generation.
  std::optional<BlockHeader> own;
  for (uint64_t at = reader.NextData(0); at < reader.size();
       at = reader.NextData(at + Reader::kReadSize)) {
    const Window window = reader.Read(at, at + Reader::kReadSize);
    if (!own) {
      ForEachHeader(window.bytes, [&](size_t, const BlockHeader& header) { own = header; });
    }
    for (uint64_t offset = at; offset < window.end(); offset += kBlockSize) {
      const std::string_view block = window.Slice(offset, offset + kBlockSize).bytes;
      if (LeadingZeros(block) == block.size()) {
        continue;
      }
      if (!own || own->file.size < reader.size()) {
        return false;
      }
      if (const auto header = DecodeHeader(block); header && header->file == own->file) {
        own = header;
      }
      if (!IsWhatIsLeftOf(*own, offset, block)) {
        return false;
      }
    }
  }
  return own.has_value();
}

}  // namespace fraglab
