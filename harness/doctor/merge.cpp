#include "doctor/merge.h"

#include <algorithm>
#include <tuple>

#include "util/text.h"

namespace fraglab::doctor {
namespace {

// A value that is not known is its type's default.
template <typename T>
bool Differ(const T& one, const T& other) {
  return one != T() && other != T() && one != other;
}

template <typename T>
void Fill(const T& from, T& into) {
  into = into == T() ? from : into;
}

template <typename Map>
bool AnyPair(const Map& one, const Map& other, const auto& differ) {
  return std::ranges::any_of(one, [&](const auto& item) {
    const auto found = other.find(item.first);
    return found != other.end() && differ(item.second, found->second);
  });
}

bool LinksDiffer(const NetLink& one, const NetLink& other) {
  return Differ(one.mtu, other.mtu) || Differ(one.mode, other.mode) || Differ(one.sg, other.sg) ||
         Differ(one.checksum, other.checksum) || Differ(one.address, other.address) ||
         (one.mtu > 0 && other.mtu > 0 && one.up != other.up);
}

// What is in force may well differ from what is configured.
bool MountsDiffer(const Share& one, const Share& other) {
  const auto gist = [](const Share& mount) {
    return std::tuple(mount.source, mount.Soft(), mount.Transport(), mount.Has("ro"),
                      mount.Get("wsize"), mount.Get("rsize"), mount.Get("clientaddr"));
  };
  return one.Has("addr") == other.Has("addr") && one.listed.empty() == other.listed.empty() &&
         gist(one) != gist(other);
}

bool SamePort(const Port& one, const Port& other) {
  return one.adapter == other.adapter && one.number == other.number;
}

// Known only from a table that lists every counter.
std::optional<bool> HasFixSeries(const Host& host) {
  const bool fixed = host.CountsFallbacks();
  return fixed || host.counters.contains("IpExtInNoRoutes") ? std::optional(fixed) : std::nullopt;
}

void MergeLink(const NetLink& from, NetLink& into) {
  into.ipoib |= from.ipoib;
  into.loopback |= from.loopback;
  into.from_ifconfig |= from.from_ifconfig;
  into.up &= from.up;
  into.carrier &= from.carrier;
  Fill(from.mode, into.mode);
  Fill(from.mtu, into.mtu);
  Fill(from.sg, into.sg);
  Fill(from.checksum, into.checksum);
  Fill(from.address, into.address);
}

void MergeFabric(const Host& from, Host& into) {
  for (const auto& [name, link] : from.links) {
    MergeLink(link, into.links[name]);
  }
  for (const auto& [name, adapter] : from.adapters) {
    for (const auto field : {&Adapter::type, &Adapter::firmware, &Adapter::underlay}) {
      Fill(adapter.*field, into.adapters[name].*field);
    }
    Fill(adapter.send_sges, into.adapters[name].send_sges);
  }
  for (const Port& port : from.ports) {
    if (std::ranges::none_of(into.ports, [&](const Port& had) {
          return SamePort(port, had) && port.state == had.state;
        })) {
      into.ports.push_back(port);
    }
  }
}

// Nothing shows that two files are of one host or one time, so neither's line overrules the
// other's.
void MergeMount(const Share& mount, Host& into) {
  const auto risk = [](const Share& of) {
    return std::tuple(of.Soft(), of.Transport(), of.Has("ro"));
  };
  const auto same = into.mount_places.find(mount.target);
  if (same == into.mount_places.end() || risk(into.mounts[same->second]) == risk(mount)) {
    into.AddMount(mount);
  } else {
    into.mounts.push_back(mount);
  }
}

void Extend(const auto& from, auto& into) {
  into.insert(into.end(), from.begin(), from.end());
}

}  // namespace

bool Contradict(const Host& one, const Host& other) {
  const auto ports_differ = [&](const Port& port) {
    return std::ranges::any_of(other.ports, [&](const Port& twin) {
      return SamePort(port, twin) && port.state != twin.state;
    });
  };
  return AnyPair(one.links, other.links, LinksDiffer) ||
         AnyPair(
             one.mount_places, other.mount_places,
             [&](size_t a, size_t b) { return MountsDiffer(one.mounts[a], other.mounts[b]); }) ||
         AnyPair(
             one.adapters, other.adapters,
             [](const Adapter& a, const Adapter& b) { return Differ(a.firmware, b.firmware); }) ||
         AnyPair(one.sysctls, other.sysctls,
                 [](const std::string& a, const std::string& b) { return Words(a) != Words(b); }) ||
         AnyPair(one.gauges, other.gauges, std::not_equal_to()) ||
         std::ranges::any_of(one.ports, ports_differ) || Differ(one.cpus, other.cpus) ||
         Differ(one.release, other.release) || Differ(HasFixSeries(one), HasFixSeries(other));
}

void Merge(const Host& from, Host& into) {
  into.known.insert(from.known.begin(), from.known.end());
  AppendLog(from.log, into.log);
  MergeFabric(from, into);
  for (const Share& mount : from.mounts) {
    MergeMount(mount, into);
  }
  for (const Share& share : from.exports) {
    into.AddExport(share);
  }
  Extend(from.unread, into.unread);
  Extend(from.driverless, into.driverless);
  Extend(from.interrupts, into.interrupts);
  Extend(from.lost_neighbours, into.lost_neighbours);
  Extend(from.routes, into.routes);
  into.modules.insert(from.modules.begin(), from.modules.end());
  into.module_needs.insert(from.module_needs.begin(), from.module_needs.end());
  into.path_mtus.insert(from.path_mtus.begin(), from.path_mtus.end());
  into.served.insert(from.served.begin(), from.served.end());
  into.sysctls.insert(from.sysctls.begin(), from.sysctls.end());
  into.gauges.insert(from.gauges.begin(), from.gauges.end());
  for (const auto& [name, count] : from.counters) {
    into.counters[name] = std::max(into.Count(name), count);
  }
  for (const auto& [place, zone] : from.zones) {
    into.AddZone(zone);
  }
  Fill(from.release, into.release);
  Fill(from.cpus, into.cpus);
  into.NotePageSize(from.page_size);
  Fill(from.interval, into.interval);
}

}  // namespace fraglab::doctor
