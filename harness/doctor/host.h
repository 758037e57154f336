// All that is known of a host. What could not be read is absent, never a default.
#pragma once

#include <map>
#include <set>

#include "doctor/log_facts.h"
#include "doctor/zones.h"

namespace fraglab::doctor {

// What a check can depend on. With kSysfs, the links and adapters are all there are.
enum class Topic {
  kLog,
  kSysfs,
  kDeviceCounters,
  kLinks,
  kPorts,
  kModules,
  kInterrupts,
  kNeighbours,
  kMounts,
  kExports,
  kMemory,
  kIpCounters,
  kNfsd,
  kNfsClient,
  kSysctls
};

// In datagram mode.
inline constexpr int kLargestOmniPathMtu = 10236;

struct NetLink {
  bool ipoib = false;
  bool loopback = false;
  bool up = true;
  bool carrier = true;
  std::string mode;
  int mtu = 0;
  std::optional<bool> sg;
  std::optional<bool> checksum;
  std::string address;
  bool from_ifconfig = false;  // which cannot show the address
};

struct Port {
  std::string adapter;
  int number = 1;
  std::string state;  // in lower case: down, init, armed or active
  std::string physical;
  bool infiniband = true;
};

struct Adapter {
  std::string type;
  std::string firmware;
  std::string underlay;  // of a software adapter
  int send_sges = 0;
};

// A line of /proc/mounts or fstab, or one client's part of a line of exports.
struct Share {
  std::string source;
  std::string target;
  std::map<std::string, std::string> options;
  std::string line;
  std::string listed;  // a mount's options as they were written, if that is all of them
  std::string type;    // of a mount: nfs or nfs4
  std::string file;    // that has an export, if that is known

  bool Has(const std::string& option) const { return options.contains(option); }
  std::string Get(const std::string& option) const { return Has(option) ? options.at(option) : ""; }
  // Of a mount: tcp, udp or rdma.
  std::string Transport() const;
  // Whether a WRITE that cannot be sent ends in an error. NFSv4 waits while it is connected.
  bool GivesUp() const;
  bool Soft() const { return Has("soft") || Has("softerr"); }
};

struct Route {
  std::string network;  // its bytes
  int bits = 0;
  std::string link;
};

struct Interrupt {
  std::string line;
  bool msi = false;
  std::vector<uint64_t> by_cpu;
};

struct Host {
  static constexpr size_t kMostShares = 50'000;

  std::string origin;  // the input that it came from
  std::set<Topic> known;
  std::vector<std::string> unread;  // what was given and not read, each with the reason
  LogFacts log;
  std::map<std::string, NetLink> links;
  std::map<std::string, Adapter> adapters;
  std::vector<Port> ports;
  std::vector<std::string> driverless;  // InfiniBand devices on the PCI bus
  std::set<std::string> modules;
  std::map<std::string, std::vector<std::string>> module_needs;  // each in the order of loading
  std::vector<Interrupt> interrupts;                             // of adapters
  std::vector<std::string> lost_neighbours;                      // as "ADDRESS on LINK"
  std::vector<Route> routes;
  std::map<std::string, int> path_mtus;  // by server
  std::vector<Share> mounts;
  std::vector<Share> exports;
  std::map<std::string, size_t> mount_places;         // in `mounts`, by target
  std::map<std::string, size_t> export_places;        // in `exports`, by what a check reads
  std::set<std::string> served;                       // the transports on which nfsd listens
  std::map<std::pair<int, std::string>, Zone> zones;  // by node and name
  std::string release;                                // of the kernel
  int cpus = 0;
  int page_size = 4096;  // unless the input shows a larger one
  std::map<std::string, std::string> sysctls;
  std::map<std::string, int64_t> gauges;
  // nstat's names, "nfsd.rc.hits", "ib0.tx_dropped" and the like. Since boot, or over `interval`.
  std::map<std::string, int64_t> counters;
  std::optional<double> interval;

  int64_t Count(const std::string& name) const {
    return counters.contains(name) ? counters.at(name) : 0;
  }
  // Past kMostShares, these note that the rest was not read.
  // A mount that a table lists again is `on_top` of the other, and hides it.
  void AddMount(Share mount, bool on_top = false);
  void AddExport(Share share);
  // Of two samples of a zone, the worse holds.
  void AddZone(const Zone& zone);
  Port& PortOf(const std::string& adapter, int number);
  void NoteRelease(const std::string& name);
  // Only a kernel with the fix series does.
  bool CountsFallbacks() const { return counters.contains("IpExtOutAllocFallbacks"); }
  // False if the release is not known.
  bool KernelIsBefore(int major, int minor) const;
  // Passes over what is no size of a page.
  void NotePageSize(int64_t bytes);
  void Add(const std::string& counter, int64_t amount);
  // "IpReasmFails 12 since boot", or with its rate.
  std::string Quote(const std::string& counter) const;
  // Makes the counters their growth since `earlier`.
  void Since(const Host& earlier, double seconds);
};

// A whole number at the start of `text`, or else 0.
int64_t Number(std::string_view text, int base = 10);
std::string Lower(std::string_view text);

}  // namespace fraglab::doctor
