// Instructions for each datagram, counted with QEMU's -icount.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <numeric>

#include "bench/bench.h"
#include "bench/measure.h"
#include "bringup/link.h"
#include "guest/qemu_guest.h"
#include "util/regex.h"

namespace fraglab {
namespace {

using Counts = std::map<std::string, double>;

struct Send {
  std::string name;
  std::string sg;
  std::vector<size_t> writes;
};

const std::vector<Send> kSends = {
    {"64 B, SG", "on", {64}},
    {"1400 B, SG", "on", {1400}},
    {"NFS WRITE corked, SG", "on", {148, 32768, 4}},
    {"64 B, no SG", "off", {64}},
    {"64 B corked, no SG", "off", {32, 32}},
    {"NFS WRITE corked, no SG", "off", {148, 32768, 4}},
};

// An allocation costs more for each time that a free block is split for it, and that depends on
// what earlier ones left. Taking the least over several layouts compares like with like.
// It also leaves out the rounds that a timer interrupt fell into.
double LeastOverLayouts(Guest& guest, const std::function<double(int layout)>& count) {
  double least = std::numeric_limits<double>::max();
  for (int layout = 0; layout < 6; ++layout) {
    guest.Call({{"op", "perturb"}, {"seed", layout}});
    least = std::min(least, count(layout));
  }
  return least;
}

// From the first send() to the return of the last, through a device that discards its packets.
Counts CountSends(Guest& guest) {
  guest.Run({"ip", "link", "add", "sink", "mtu", "65520", "up", "type", "dummy"});
  guest.Run({"ip", "address", "add", "192.0.2.1/24", "dev", "sink"});
  guest.Run({"ip", "address", "add", "2001:db8::1/64", "dev", "sink", "nodad"});
  Counts counts;
  for (const Send& send : kSends) {
    guest.Run({"ethtool", "-K", "sink", "sg", send.sg});
    for (const std::string address : {"192.0.2.2", "2001:db8::2"}) {
      const auto count = [&](int layout) {
        return guest
            .Call({{"op", "send-cost"},
                   {"address", address},
                   {"writes", send.writes},
                   {"held", layout}})
            .at("ticks");
      };
      counts[(address.starts_with("192") ? "IPv4, " : "IPv6, ") + send.name] =
          LeastOverLayouts(guest, count);
    }
  }
  return counts;
}

// Both ends are in one guest, as a counting guest's clock does not wait for another.
constexpr const char* kTwoPorts = R"(
modprobe crc32_generic || true
modprobe rdma_rxe ib_mode=1
ip link add cable0 mtu 9000 type veth peer name cable1 mtu 9000
for n in 0 1; do
  ip link set cable$n addrgenmode none
  ip link set cable$n up
  rdma link add rxe$n type rxe netdev cable$n
done
modprobe ib_ipoib
echo connected | tee /sys/class/net/ib[01]/mode
ip netns add peer
ip link set ib1 netns peer
ip address add 192.0.2.1/24 dev ib0
ip link set ib0 mtu 65520 up
ip -n peer address add 192.0.2.2/24 dev ib1
ip -n peer link set ib1 mtu 65520 up
cd /sys/kernel/tracing
echo x86-tsc > trace_clock
echo 'vec == 3' > events/irq/softirq_entry/filter
echo 1 | tee events/irq/softirq_entry/enable events/napi/napi_poll/enable
)";

// From the start of the receive softirq to the end of ib0's poll, where that took one packet.
double MeanPoll(const std::string& trace) {
  static const RE2 kPoll(
      R"((\d+): softirq_entry: .*\n.* (\d+): napi_poll: .* for device ib0 work 1 )");
  std::vector<double> ticks;
  re2::StringPiece rest = PieceOf(trace);
  for (int64_t from = 0, to = 0; RE2::FindAndConsume(&rest, kPoll, &from, &to);) {
    ticks.push_back(static_cast<double>(to - from));
  }
  if (ticks.size() < 50) {
    throw HarnessError(fmt::format("the trace has only {} polls of ib0", ticks.size()));
  }
  return std::round(std::reduce(ticks.begin(), ticks.end()) / static_cast<double>(ticks.size()));
}

// IPoIB's poll, which takes the packet as far as its socket, and recv(). The work of the adapter,
// which here is software, is left out.
Counts CountReceives(Guest& guest) {
  guest.Run({"sh", "-ec", kTwoPorts});
  StartSubnetManager(guest);
  guest.Run({"ping", "-c", "1", "-w", "60", "-s", "60000", "192.0.2.2"});
  Counts counts;
  for (const int size : {64, 1400, 32920, 65000}) {
    counts[fmt::format("{:5} B", size)] = LeastOverLayouts(guest, [&](int /*layout*/) {
      guest.Write("/sys/kernel/tracing/trace", "\n");
      const double call = guest
                              .Call({{"op", "receive-cost"},
                                     {"address", "192.0.2.1"},
                                     {"namespace", "/run/netns/peer"},
                                     {"size", size}})
                              .at("ticks");
      return call + MeanPoll(guest.Read("/sys/kernel/tracing/trace"));
    });
  }
  return counts;
}

// Stock is counted again with more memory, to show what a change of layout alone does.
void CompareCounts(const std::string& title, Counts (*count)(Guest&)) {
  const auto on = [&](const std::string& variant, uint64_t memory) {
    const TempDir dir;
    QemuGuest guest({.name = "bench",
                     .machine = MachineOf(variant).Counting(),
                     .memory = memory,
                     .sockets = dir.path(),
                     .console_log = dir.path() / "console"});
    return count(guest);
  };
  const Counts stock = on("stock", 256 << 20);
  const Counts again = on("stock", 300 << 20);
  const Counts patched = on("patched", 256 << 20);
  fmt::print("\n{:32} {:>8} {:>8} {:>7} {:>12}\n", title, "stock", "patched", "ratio",
             "stock again");
  for (const auto& [name, before] : stock) {
    fmt::print("{:32} {:8} {:8} {:7.4f} {:12.4f}\n", name, before, patched.at(name),
               patched.at(name) / before, again.at(name) / before);
  }
}

}  // namespace

void MeasureSendCost() {
  CompareCounts("instructions a UDP send", CountSends);
}

void MeasureReceiveCost() {
  CompareCounts("instructions an IPoIB receive", CountReceives);
}

}  // namespace fraglab
