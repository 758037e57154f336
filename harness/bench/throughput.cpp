#include <fmt/format.h>

#include "bench/bench.h"
#include "bench/measure.h"
#include "scenario/load.h"
#include "trial/record.h"
#include "trial/schedule.h"
#include "trial/testbed.h"

namespace fraglab {
namespace {

constexpr size_t kPairs = 9;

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

// The pressure lasts from the first byte until close.
Scenario WholeFile(const std::string& name, const std::string& pressure) {
  return LoadScenario(name, {"workload.size=32M", "pressure.kind=" + pressure, "pressure.from=0",
                             "pressure.bytes=64G", "pressure.seconds=600"});
}

// The two take turns in one pair of guests, as speed differs more between boots than between them.
std::vector<double> Ratios(const Machine& machine, const std::string& name) {
  const Scenario calm = WholeFile(name, "none");
  const Scenario pressed = WholeFile(name, "module");
  const TempDir logs;
  RealClock clock;
  Testbed testbed(calm, machine, logs.path(), clock);
  testbed.BringUp();
  Transfer(testbed, pressed);  // pays for QEMU's translations and page faults
  std::vector<double> ratios;
  while (ratios.size() < kPairs) {
    const double seconds = Transfer(testbed, calm).seconds;
    ratios.push_back(seconds / Transfer(testbed, pressed).seconds);
  }
  return ratios;
}

}  // namespace

void MeasureThroughput() {
  const Machine patched = MachineOf("patched");
  fmt::print("\npatched, under pressure against without: median (range)\n");
  for (const std::string name : {"sparse-write", "nfsd-read-stall"}) {
    fmt::print("{:18} {}\n", name, MedianAndRange(Ratios(patched, name)));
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
    const Scenario scenario =
        LoadScenario("tcp-write-stall",
                     {"workload.size=64M", "pressure.bytes=32M", "pressure.seconds=15", setting});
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
