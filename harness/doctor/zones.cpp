#include "doctor/zones.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "doctor/lines.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

// The default reserve of a host with 16 GiB. It serves where the input does not give the zone's.
constexpr uint64_t kUsualReserve = 16 << 20;
constexpr size_t kMostOrders = 20;

}  // namespace

uint64_t Zone::Free(int order) const {
  uint64_t count = 0;
  for (size_t larger = order; larger < blocks.size(); ++larger) {
    count += blocks[larger] << (larger - order);
  }
  return count;
}

bool Zone::ServesSkbs() const {
  return name == "Normal" || name == "DMA32" || (name == "DMA" && FreeBytes() > 16 << 20);
}

std::string Zone::Shortage(int order) const {
  const bool full = FreeBytes() < reserve.value_or(kUsualReserve);
  // Below its reserve a zone gives nothing, whatever it has.
  if (Free(order) > 0 && (!full || (!reserve && order > 0))) {
    return "";
  }
  return fmt::format("{} {} {} {}", full ? "full" : "fragmented", order, node, name);
}

std::string Zone::Quote() const {
  return fmt::format("node {}, zone {}: {} free{}; blocks by order: {}{}", node, name,
                     FormatSize(FreeBytes()), reserve ? ", reserve " + FormatSize(*reserve) : "",
                     fmt::join(blocks, " "),
                     atomic_bytes > 0 ? ", less those kept for atomic allocations" : "");
}

std::optional<Zone> ReadFreeLists(std::string_view line) {
  static const RE2 whole(R"(^(?:Node(\d{1,4}))?([A-Za-z]+(?:32)?):((?:\d+\*\d+kB(?:\(\w*\))?)+)=)");
  static const RE2 list(R"((\d{1,12})\*(\d{1,8})kB(?:\((\w*)\))?)");
  Zone zone;
  std::string node;
  std::string lists;
  if (!PartialMatch(Squeezed(line), whole, &node, &zone.name, &lists)) {
    return std::nullopt;
  }
  zone.node = node.empty() ? 0 : std::stoi(node);
  re2::StringPiece rest = lists;
  uint64_t count = 0;
  uint64_t kib = 0;
  for (std::string types;
       zone.blocks.size() < kMostOrders && RE2::Consume(&rest, list, &count, &kib, &types);) {
    zone.page_size = zone.blocks.empty() ? kib << 10 : zone.page_size;
    // Blocks of CMA, of the high-order atomic reserve or in isolation are not for everyone.
    const bool reserved = !types.empty() && types.find_first_not_of("CHI") == std::string::npos;
    zone.atomic_bytes += types == "H" && !zone.blocks.empty() ? count * kib << 10 : 0;
    zone.blocks.push_back(reserved && !zone.blocks.empty() ? 0 : count);
  }
  return zone;
}

std::optional<Zone> ReadWatermarks(std::string_view line) {
  static const RE2 marks(R"(^(?:Node(\d{1,4}))?([A-Za-z]+(?:32)?)free:\S*?min:(\d{1,12})kB)");
  Zone zone;
  std::string node;
  uint64_t kib = 0;
  if (!PartialMatch(Squeezed(line), marks, &node, &zone.name, &kib)) {
    return std::nullopt;
  }
  zone.node = node.empty() ? 0 : std::stoi(node);
  zone.reserve = kib << 10;
  return zone;
}

}  // namespace fraglab::doctor
