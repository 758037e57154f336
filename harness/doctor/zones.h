// A zone's free lists, from /proc/buddyinfo or from the dump that follows a failed allocation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fraglab::doctor {

// The allocator works hard for blocks up to this order, and gives up on larger ones.
inline constexpr int kCostlyOrder = 3;

struct Zone {
  int node = 0;
  std::string name;
  std::vector<uint64_t> blocks;  // by order
  uint64_t page_size = 4096;
  uint64_t atomic_bytes = 0;        // free, but in blocks that are kept for atomic allocations
  std::optional<uint64_t> reserve;  // the min watermark, in bytes

  // Those of the order, with larger ones split.
  uint64_t Free(int order) const;
  uint64_t FreeBytes() const { return Free(0) * page_size + atomic_bytes; }
  // An skb cannot come from HighMem or Movable, nor count on the 16 MiB of x86's DMA zone.
  bool ServesSkbs() const;
  // For the rules that read a zone: "fragmented" or "full", the order, the node and the zone.
  // Empty if it has such a block to give.
  std::string Shortage(int order) const;
  std::string Quote() const;
};

// "Node 0 Normal: 24*4kB (UME) 18*8kB ... = 240kB". One that is cut short is none.
std::optional<Zone> ReadFreeLists(std::string_view line);
// "Node 0 Normal free:240kB min:67000kB ...", which has no blocks.
std::optional<Zone> ReadWatermarks(std::string_view line);

}  // namespace fraglab::doctor
