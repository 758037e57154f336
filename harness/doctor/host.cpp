#include "doctor/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "util/regex.h"

namespace fraglab::doctor {
namespace {

// Numbers stop here, so that no sum or percentage of them overflows.
constexpr uint64_t kLargest = uint64_t{1} << 48;

bool HasRoom(const std::vector<Share>& shares, const char* noun, Host& host) {
  if (shares.size() < Host::kMostShares) {
    return true;
  }
  const std::string note = fmt::format("only the first {} {} were read", Host::kMostShares, noun);
  if (std::ranges::count(host.unread, note) == 0) {
    host.unread.push_back(note);
  }
  return false;
}

}  // namespace

std::string Share::Transport() const {
  for (const char* name : {"udp", "rdma"}) {
    if (Has(name) || Get("proto").starts_with(name)) {
      return name;
    }
  }
  return "tcp";
}

bool Share::GivesUp() const {
  const bool v4 = Get("vers").starts_with('4') || Get("nfsvers").starts_with('4');
  return Soft() && !Has("ro") && (!v4 || Transport() == "udp");
}

// The kernel's own lines, which have the address, say more than fstab's.
void Host::AddMount(Share mount, bool on_top) {
  known.insert(Topic::kMounts);
  if (const auto same = mount_places.find(mount.target); same != mount_places.end()) {
    if (Share& had = mounts[same->second];
        mount.Has("addr") == had.Has("addr") ? on_top : mount.Has("addr")) {
      had = std::move(mount);
    }
  } else if (HasRoom(mounts, "mounts", *this)) {
    mount_places[mount.target] = mounts.size();
    mounts.push_back(std::move(mount));
  }
}

// An export that is async in one table is so now, or will be at the next `exportfs -r`.
void Host::AddExport(Share share) {
  known.insert(Topic::kExports);
  const std::string key =
      fmt::format("{} {} {} {}", share.source, share.target, share.Has("async"), share.Has("rw"));
  if (!export_places.contains(key) && HasRoom(exports, "exports", *this)) {
    export_places[key] = exports.size();
    exports.push_back(std::move(share));
  }
}

void Host::AddZone(const Zone& zone) {
  known.insert(Topic::kMemory);
  Zone& had = zones.try_emplace({zone.node, zone.name}, zone).first->second;
  if (zone.Free(kCostlyOrder + 1) < had.Free(kCostlyOrder + 1)) {
    had = zone;
  }
}

Port& Host::PortOf(const std::string& adapter, int number) {
  const auto found = std::ranges::find_if(
      ports, [&](const Port& port) { return port.adapter == adapter && port.number == number; });
  return found != ports.end() ? *found : ports.emplace_back(Port{adapter, number});
}

void Host::NoteRelease(const std::string& name) {
  release = name;
  // As distributions name such kernels: 5.14.0-427.el9.aarch64+64k, 6.8.0-31-generic-64k.
  if (int kib = 0; PartialMatch(name, "[+-](16|64)k$", &kib)) {
    NotePageSize(int64_t{kib} << 10);
  }
}

bool Host::KernelIsBefore(int major, int minor) const {
  std::pair<int, int> own;
  return PartialMatch(release.empty() && log.hosts.size() <= 1 ? log.release : release,
                      R"(^(\d{1,3})\.(\d{1,3}))", &own.first, &own.second) &&
         own < std::pair(major, minor);
}

void Host::NotePageSize(int64_t bytes) {
  if (bytes == 16 << 10 || bytes == 64 << 10) {
    page_size = static_cast<int>(bytes);
  }
}

void Host::Add(const std::string& counter, int64_t amount) {
  counters[counter] = std::min<int64_t>(Count(counter) + amount, kLargest);
}

std::string Host::Quote(const std::string& counter) const {
  if (!interval) {
    return fmt::format("{} {} since boot", counter, Count(counter));
  }
  return fmt::format("{} {} in {:g} s ({:.3g}/s)", counter, Count(counter), *interval,
                     static_cast<double>(Count(counter)) / *interval);
}

void Host::Since(const Host& earlier, double seconds) {
  interval = seconds;
  for (auto& [name, value] : counters) {
    // One that went down has been reset.
    if (value >= earlier.Count(name)) {
      value -= earlier.Count(name);
    }
  }
}

int64_t Number(std::string_view text, int base) {
  uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number, base);
  return static_cast<int64_t>(std::min(number, kLargest));
}

std::string Lower(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

}  // namespace fraglab::doctor
