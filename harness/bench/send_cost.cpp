#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "bench/bench.h"
#include "bench/measure.h"
#include "guest/qemu_guest.h"

namespace fraglab {
namespace {

struct Send {
  std::string name;
  std::string sg;
  std::vector<size_t> writes;
};

const std::vector<Send> kSends = {
    {"64 B, SG", "on", {64}},
    {"1400 B, SG", "on", {1400}},
    {"64 B, no SG", "off", {64}},
    {"64 B corked, no SG", "off", {32, 32}},
    {"NFS WRITE corked, no SG", "off", {148, 32768, 4}},
};

// From the first send() to the return of the last, through a device that discards its packets.
std::map<std::string, double> Count(const Machine& machine) {
  const TempDir dir;
  QemuGuest guest({.name = "bench",
                   .machine = machine.Counting(),
                   .sockets = dir.path(),
                   .console_log = dir.path() / "console"});
  guest.Run({"ip", "link", "add", "sink", "mtu", "65520", "up", "type", "dummy"});
  guest.Run({"ip", "address", "add", "192.0.2.1/24", "dev", "sink"});
  guest.Run({"ip", "address", "add", "2001:db8::1/64", "dev", "sink", "nodad"});
  std::map<std::string, double> counts;
  for (const auto& [name, sg, writes] : kSends) {
    guest.Run({"ethtool", "-K", "sink", "sg", sg});
    for (const auto& [family, address] :
         {std::pair{"IPv4", "192.0.2.2"}, {"IPv6", "2001:db8::2"}}) {
      counts[fmt::format("{}, {}", family, name)] =
          guest.Call({{"op", "send-cost"}, {"address", address}, {"writes", writes}}).at("ticks");
    }
  }
  return counts;
}

}  // namespace

void MeasureSendCost() {
  const auto before = Count(MachineOf("stock"));
  const auto after = Count(MachineOf("patched"));
  fmt::print("\n{:32} {:>8} {:>8} {:>7}\n", "instructions a UDP datagram", "stock", "patched",
             "ratio");
  for (const auto& [name, count] : before) {
    fmt::print("{:32} {:8} {:8} {:7.4f}\n", name, count, after.at(name), after.at(name) / count);
  }
}

}  // namespace fraglab
