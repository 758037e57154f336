#include <algorithm>

#include "doctor/checks.h"

namespace fraglab::doctor {
namespace {

// Fewer blocks than this in the other zones last for a few large calls.
constexpr uint64_t kEnoughToFallBackOn = 64;

void CheckZones(const Host& host, Findings& found) {
  int order = kCostlyOrder + 1;
  bool needed = !host.known.contains(Topic::kLinks) && host.page_size == Host().page_size;
  for (const Exposure& exposure : Exposures(host)) {
    if (exposure.result != "safe") {
      order = std::max(order, exposure.order);
      needed = true;
    }
  }
  const uint64_t elsewhere = FreeBlocks(host, order);
  Matcher matcher;
  for (const Zone& zone : SkbZones(host)) {
    if (const std::optional<Match>& match = matcher.Find(Reads::kZone, zone.Shortage(order))) {
      const Rule& rule = *match->rule;
      const std::string fallback =
          elsewhere == 0 ? "" : "; other zones have " + std::to_string(elsewhere) + " such blocks";
      found.push_back({rule.id,
                       needed && elsewhere < kEnoughToFallBackOn ? rule.severity : Severity::kInfo,
                       match->title, zone.Quote() + fallback, Filled(rule.advice, match->values),
                       rule.command});
    }
  }
}

}  // namespace

std::vector<Check> MemoryChecks() {
  return {{"free blocks", {Topic::kMemory}, CheckZones}};
}

}  // namespace fraglab::doctor
