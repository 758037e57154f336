#include "bringup/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "util/regex.h"
#include "util/text.h"

namespace fraglab {
namespace {

// The kernel caps UDP's, and rounds any down to pages or to a power of two.
bool IsTakenAs(uint64_t asked, uint64_t size, Transport transport) {
  asked = std::clamp<uint64_t>(asked, 1024, transport == Transport::kUdp ? 32 << 10 : 1 << 20);
  return size > asked / 2 && size <= std::max<uint64_t>(asked, 4096);
}

// Empty for one that can only be written, such as vm.drop_caches.
std::string SysctlOf(Guest& guest, std::string name) {
  std::ranges::replace(name, '.', '/');
  try {
    return fmt::to_string(fmt::join(Words(guest.Read("/proc/sys/" + name)), " "));
  } catch (const GuestLost&) {
    throw;
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

// Some bound one another, as ipfrag's two thresholds do, so one that is refused is tried again
// last.
void ApplySysctls(Guest& guest, const std::map<std::string, std::string>& sysctls) {
  std::vector<std::vector<std::string>> refused;
  for (const auto& [name, value] : sysctls) {
    const std::vector<std::string> argv = {"sysctl", "-w",
                                           std::string(name).append("=").append(value)};
    if (guest.Capture(argv).status != 0) {
      refused.push_back(argv);
    }
  }
  for (const auto& argv : refused) {
    guest.Run(argv);
  }
}

std::vector<std::string> SettingsNotInForce(const Scenario& scenario, const Topology& guests,
                                            const std::string& mount) {
  std::vector<std::string> unmet;
  const auto note = [&](const std::string& key, const auto& found, const auto& asked) {
    unmet.push_back(fmt::format("{} is {}, and the scenario asks for {}", key, found, asked));
  };
  for (const auto& [role, sysctls] : scenario.sysctls) {
    for (const auto& [name, value] : sysctls) {
      const std::string found = SysctlOf(guests[role], name);
      if (!found.empty() &&
          !(found + " ").starts_with(fmt::format("{} ", fmt::join(Words(value), " ")))) {
        note(fmt::format("the {}'s {}", Name(role), name), found, value);
      }
    }
  }
  if (const int threads = std::stoi(guests[Role::kServer].Read("/proc/fs/nfsd/threads"));
      threads != scenario.exported.threads) {
    note("the number of nfsd threads", threads, scenario.exported.threads);
  }
  for (const auto& [option, asked] :
       {std::pair{"rsize", scenario.mount.rsize}, {"wsize", scenario.mount.wsize}}) {
    uint64_t size = 0;
    PartialMatch(mount, fmt::format(R"(\b{}=(\d+))", option), &size);
    if (asked != 0 && !IsTakenAs(asked, size, scenario.mount.proto)) {
      note(option, size, asked);
    }
  }
  return unmet;
}

}  // namespace fraglab
