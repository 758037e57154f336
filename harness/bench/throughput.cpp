#include <fmt/format.h>

#include "bench/bench.h"
#include "bench/measure.h"
#include "scenario/load.h"
#include "trial/record.h"
#include "trial/schedule.h"
#include "trial/testbed.h"

namespace fraglab {
namespace {

constexpr size_t kTurns = 9;

// A trial without the tracing, whose stack for each failed allocation would be measured too.
Pressure Transfer(const Testbed& testbed, const Scenario& scenario) {
  EventLog log(testbed.guests().clock());
  RunSchedule({scenario, testbed.guests(), log});
  const Trial trial = RecordOf({}, scenario, log.events());
  if (trial.calls.close != "ok" || !trial.damage.empty()) {
    throw HarnessError(scenario.name + " did not deliver its file");
  }
  if (scenario.pressure.kind->traced && !trial.pressure.exhausted) {
    throw HarnessError(scenario.name + " did not stay fragmented");
  }
  return trial.pressure;
}

struct Traffic {
  std::string name;
  std::string scenario;
  std::vector<std::string> settings;
};

const std::vector<Traffic> kTraffic = {
    {"TCP write, on the server", "receive-stall"},
    {"TCP write, on the client", "receive-stall", {"pressure.guest=client"}},
    {"the same with 16 SGEs", "receive-stall", {"pressure.guest=client", "link.max_send_sge=16"}},
    {"TCP read, on the server", "nfsd-read-stall"},
    {"UDP write without SG, on the client", "sparse-write", {"mount.recovery=hard"}},
};

// The pressure lasts from the first byte until close. Order 0 is none.
Scenario WholeFile(const Traffic& traffic, int order) {
  std::vector<std::string> settings = traffic.settings;
  settings.insert(
      settings.end(),
      {"workload.size=16M", "pressure.from=0", "pressure.bytes=64G", "pressure.seconds=600",
       order == 0 ? "pressure.kind=none" : fmt::format("pressure.order={}", order)});
  return LoadScenario(traffic.scenario, settings);
}

// They take turns in one pair of guests, as speed differs more between boots than between them.
std::map<int, std::vector<double>> RatiosByOrder(const Machine& machine, const Traffic& traffic) {
  const Scenario calm = WholeFile(traffic, 0);
  const TempDir logs;
  RealClock clock;
  Testbed testbed(calm, machine, logs.path(), clock);
  testbed.BringUp();
  Transfer(testbed, WholeFile(traffic, 4));  // pays for QEMU's translations and page faults
  std::map<int, std::vector<double>> ratios;
  for (size_t round = 0; round < kTurns; ++round) {
    const double seconds = Transfer(testbed, calm).seconds;
    for (const int order : {4, 1}) {
      ratios[order].push_back(seconds / Transfer(testbed, WholeFile(traffic, order)).seconds);
    }
  }
  return ratios;
}

}  // namespace

void MeasureThroughput() {
  const Machine patched = MachineOf("patched");
  fmt::print("\n{:40} {:22} {}\n", "share of the rate kept under pressure", "order 4", "order 1");
  for (const Traffic& traffic : kTraffic) {
    const auto ratios = RatiosByOrder(patched, traffic);
    fmt::print("{:40} {:22} {}\n", traffic.name, MedianAndRange(ratios.at(4)),
               MedianAndRange(ratios.at(1)));
  }
}

void MeasureWorkarounds() {
  const Machine patched = MachineOf("patched");
  fmt::print("\n{:48} {:>9} {:>14}\n", "tcp-write-stall, up to 15 s of pressure", "link rate",
             "longest stall");
  double unpressured = 0;
  for (const std::string setting :
       {"pressure.kind=none", "pressure.kind=module", "link.route_mtu=32000", "link.route_mtu=3500",
        "sysctl.client.net.ipv4.tcp_mtu_probing=1", "sysctl.client.net.ipv4.tcp_mtu_probing=2",
        "link.sg=true"}) {
    // With more dirty pages, the stall can outlast the pressure.
    const Scenario scenario = LoadScenario(
        "tcp-write-stall", {"workload.size=64M", "pressure.bytes=32M", "pressure.seconds=15",
                            "sysctl.client.vm.dirty_bytes=4194304", setting});
    const TempDir logs;
    RealClock clock;
    Testbed testbed(scenario, patched, logs.path(), clock);
    testbed.BringUp();
    const Pressure pressure = Transfer(testbed, scenario);
    const double rate = static_cast<double>(pressure.bytes_moved) / pressure.seconds;
    unpressured = unpressured == 0 ? rate : unpressured;
    fmt::print("{:48} {:9.2f} {:12.1f} s\n", setting, rate / unpressured, pressure.longest_stall);
  }
}

}  // namespace fraglab
