#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "doctor/checks.h"
#include "util/process.h"
#include "util/text.h"

namespace fraglab::doctor {
namespace {

std::string Evidence(const Host& host, const Exposure& exposure) {
  const NetLink& link = host.links.at(exposure.link);
  const auto state = [](const std::optional<bool>& on) {
    return !on ? "unknown" : *on ? "on" : "off";
  };
  return fmt::format(
      "{}; {}{}{}, MTU {}, scatter-gather {}, checksum offload {}{}",
      exposure.mount != nullptr ? exposure.mount->line : "nfsd serves " + exposure.transport,
      exposure.link, link.mode.empty() ? "" : " ", link.mode, exposure.mtu, state(link.sg),
      state(link.checksum),
      exposure.free_blocks
          ? fmt::format("; {} free blocks of order {} now", *exposure.free_blocks, exposure.order)
          : "");
}

std::string Cure(const Exposure& exposure) {
  const std::string& patches = exposure.risks.at(0).patches;
  if (exposure.failure == "C") {
    return patches.empty() ? "The fix series does not cover this failure: turn scatter-gather on, "
                             "if the link has it."
                           : "Patches 8 and 9 of the fix series cure it, unless ethtool has turned "
                             "scatter-gather off.";
  }
  return fmt::format("The fix series cures it at any MTU ({} {}).",
                     patches.size() > 2 ? "patches" : "patch", patches);
}

Finding Exposed(const Host& host, const Exposure& exposure) {
  const bool holes = exposure.result == "holes";
  const std::string who = exposure.mount != nullptr
                              ? "writes to " + exposure.mount->target
                              : fmt::format("nfsd's replies over {}", exposure.transport);
  return {holes ? "exposed-holes" : "exposed-stall", holes ? Severity::kError : Severity::kWarning,
          fmt::format("{} {} when memory is fragmented ({})", who,
                      holes ? "are lost, leaving holes," : "stall", FailureName(exposure.failure)),
          Evidence(host, exposure),
          fmt::format(
              "Each send needs a free block of order {}. The largest safe MTU is {}. {}{}{}{}",
              exposure.order, exposure.safe_mtu, Cure(exposure),
              exposure.failure == "B" && exposure.mount != nullptr
                  ? " A client is exposed before Linux 5.1, unless its vendor has taken that "
                    "release's way of sending pages."
                  : "",
              holes ? " A hard mount would stall instead, and lose nothing." : "",
              exposure.assumed
                  ? " This assumes the worst of what the input lacks: the route, or `ethtool -k`."
                  : ""),
          // The lower of the two limits, which serves TCP too.
          ShellWords({"ip", "link", "set", exposure.link, "mtu", "32000"})};
}

void CheckExposure(const Host& host, Findings& found) {
  std::set<std::string> used;
  for (const Exposure& exposure : Exposures(host)) {
    used.insert(exposure.link);
    if (exposure.result != "safe") {
      found.push_back(Exposed(host, exposure));
    } else if (exposure.fixed && exposure.order > kCostlyOrder) {
      found.push_back(
          {"exposure-fixed", Severity::kInfo,
           fmt::format("the {} would apply on {}, but this kernel has the fix series",
                       FailureName(exposure.failure), exposure.link),
           Evidence(host, exposure),
           "The series is known by its counter, which also tells how often it was needed.",
           "nstat -az IpExtOutAllocFallbacks"});
    }
  }
  for (const auto& [name, link] : host.links) {
    if (HasLargeMtu(host, link) && link.ipoib && !used.contains(name)) {
      found.push_back(
          {"large-mtu", host.known.contains(Topic::kMounts) ? Severity::kInfo : Severity::kWarning,
           name + " has an MTU at which NFS can be exposed, but no mount or export is known on it",
           fmt::format("{} {}, MTU {}", name, link.mode, link.mtu),
           "With scatter-gather a server's reads can stall; without it, so can any send. 32000 is "
           "safe.",
           ShellWords({"ip", "link", "set", name, "mtu", "32000"})});
    }
  }
}

}  // namespace

std::vector<Check> ExposureChecks() {
  return {{"exposure to fragmented memory", {Topic::kLinks}, CheckExposure}};
}

}  // namespace fraglab::doctor
