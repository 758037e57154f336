// What a trial sets up, does and expects. docs/scenarios.md describes each key.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "result/run.h"

namespace fraglab {

struct LinkSpec {
  std::string type = "ipoib";
  std::string mode = "connected";
  int mtu = 65520;
  bool sg = true;
  int ip = 4;
  int route_mtu = 0;  // 0: the link's
  std::string late = "none";
  double late_seconds = 8;
};

struct MountSpec {
  static constexpr int kLongestTimeo = 6000;

  std::string proto = "tcp";
  std::string recovery = "hard";
  uint64_t rsize = 0;  // 0 leaves it to the kernel
  uint64_t wsize = 0;
  int timeo = 600;
  int retrans = 2;
  std::string version = "3";
  bool wait = true;  // for the link
};

struct ExportSpec {
  std::string fs = "tmpfs";
  bool sync = true;
  int threads = 4;
};

struct WorkloadSpec {
  std::string kind = "write";
  uint64_t size = 24 << 20;
  uint64_t chunk = 64 << 10;
  double stall_seconds = 3;
  double timeout = 90;
  std::string client;  // shell commands, for the kind "command"
  std::string server;
};

struct PressureSpec {
  std::string kind = "none";
  std::string guest = "client";
  int order = 4;
  uint64_t from = 0;
  uint64_t bytes = 8 << 20;
  double seconds = 5;
};

struct Fault {
  std::string guest = "server";
  double after = 0;
  std::string command;
  std::string action = "command";
  bool early = false;  // while the workload waits for the pressure
};

// For the largest stable MTU, from `from` up to the link's.
struct SearchSpec {
  int from = 0;  // 0: no search
  int step = 16;
};

struct Scenario {
  std::string name;
  std::string source;  // the name or path by which the user asked for it
  std::string description;
  uint64_t memory = 256 << 20;
  LinkSpec link;
  MountSpec mount;
  WorkloadSpec workload;
  PressureSpec pressure;
  std::vector<Fault> faults;
  std::map<std::string, std::map<std::string, std::string>> sysctls;  // by guest
  std::map<std::string, Outcome> expect;                              // by variant
  std::string most_refused;  // the variant that is to have the most RPC sends refused
  ExportSpec exported;
  SearchSpec search;
  int trials = 5;
  std::string fate;                               // that all lost bytes are to have
  std::map<std::string, std::string> stable_mtu;  // by variant, as "LOW-HIGH"
  // What a trial must show to count: failed allocations on the send path, and growth of counters.
  int least_failures = 1;
  std::map<std::string, int> evidence;
  std::string case_name;
  std::vector<Scenario> cases;  // each is whole, with the keys that it shares

  // What runs: the cases, or else the scenario itself.
  std::span<const Scenario> Parts() const { return cases.empty() ? std::span(this, 1) : cases; }
  bool Resets() const { return std::ranges::count(faults, "reset", &Fault::action) > 0; }
};

}  // namespace fraglab
