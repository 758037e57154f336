#include "trial/schedule.h"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "trial/link.h"
#include "trial/pressure.h"

namespace fraglab {
namespace {

// Less than this is keep-alives and retries of small packets, not progress.
constexpr int64_t kProgressBytes = 128 << 10;
constexpr Seconds kSampleInterval(0.1);

// Runs each of the scenario's faults, but for a reset, when its time has come.
class Faults {
 public:
  Faults(Rig& rig, const std::vector<Fault>& faults) : rig_(rig), waiting_(faults) {
    std::erase_if(waiting_, [](const Fault& fault) { return fault.action == "reset"; });
  }

  // Returns whether all have run.
  bool RunDue(bool only_early = false) {
    std::erase_if(waiting_, [&](const Fault& fault) {
      const bool due = only_early ? fault.early : clock_.Elapsed() >= Seconds(fault.after);
      if (due && fault.action == "command") {
        rig_.guest(fault.guest).Run({"sh", "-c", fault.command});
      } else if (due) {
        rig_.client().PlugCable(fault.action == "plug");
        rig_.server().PlugCable(fault.action == "plug");
      }
      return due;
    });
    clock_ = only_early ? Stopwatch() : clock_;
    return waiting_.empty();
  }

 private:
  Rig& rig_;
  std::vector<Fault> waiting_;
  Stopwatch clock_;
};

// What nfsd has been given to write.
int64_t StoredBytes(Guest& server) {
  int64_t bytes = 0;
  RE2::PartialMatch(server.Read("/proc/net/rpc/nfsd"), R"((?m)^io \d+ (\d+))", &bytes);
  return bytes;
}

// Keeps the pressure on until enough bytes have arrived despite it, or its time is up.
Pressure HoldPressure(Rig& rig, const Scenario& scenario, MemoryPressure& applied,
                      const Pending& workload, Faults& faults) {
  Guest& receiver = scenario.workload.kind == "read" ? rig.client() : rig.server();
  const auto arrived = [&] {
    return std::stoll(receiver.Read(TrafficFolder(scenario) + "rx_bytes"));
  };
  const int64_t start = arrived();
  // Over UDP, whole WRITEs can cross the link again and again, only for IP to drop them.
  const bool datagrams = scenario.mount.proto == "udp" && &receiver == &rig.server();
  int64_t mark = datagrams ? StoredBytes(receiver) : 0;
  rig.client().Call({{"op", "resume"}});

  const Stopwatch held;
  int64_t moved = 0;
  Stopwatch since_mark;
  Seconds longest_stall(0);
  const auto enough = [&] {
    faults.RunDue();
    moved = arrived() - start;
    if (const int64_t progress = datagrams ? StoredBytes(receiver) : moved;
        progress - mark >= kProgressBytes) {
      mark = progress;
      since_mark = {};
    }
    longest_stall = std::max(longest_stall, since_mark.Elapsed());
    return workload.Done() || std::cmp_greater_equal(moved, scenario.pressure.bytes);
  };
  rig.client().WaitUntil(enough, Seconds(scenario.pressure.seconds), kSampleInterval);

  const Seconds duration = held.Elapsed();
  Pressure pressure = applied.Release();
  pressure.seconds = duration.count();
  pressure.bytes_moved = moved;
  pressure.longest_stall = longest_stall.count();
  return pressure;
}

}  // namespace

bool RunSchedule(Rig& rig, const Scenario& scenario, Workload& workload, Trial& trial) {
  Guest& client = rig.client();
  const Seconds limit(scenario.workload.timeout);
  Pending running = workload.Begin();
  Pending paused = client.Begin({{"op", "await-pause"}});
  if (!client.WaitUntil([&] { return paused.Done() || running.Done(); }, limit, Seconds(0.01)) ||
      running.Done()) {
    throw HarnessError(running.Done()
                         ? "the workload ended before the pressure began: " +
                               client.Finish(running).dump()
                         : "the workload did not reach pressure.from within workload.timeout");
  }

  MemoryPressure applied(rig, scenario);
  const Seconds from = rig.Elapsed();
  Faults faults(rig, scenario.faults);
  faults.RunDue(/*only_early=*/true);
  trial.pressure = HoldPressure(rig, scenario, applied, running, faults);
  trial.pressure.from = from.count();
  trial.pressure.to = rig.Elapsed().count();
  client.WaitUntil([&] { return faults.RunDue() && running.Done(); }, limit);
  if (!faults.RunDue()) {
    throw HarnessError("a fault was not due within workload.timeout");
  }
  if (!running.Done()) {
    return false;
  }
  const nlohmann::json reply = client.Finish(running);
  workload.Record(reply);
  if (trial.file_size > 0) {
    trial.throughput = std::round(static_cast<double>(trial.file_size - scenario.pressure.from) /
                                  reply.at("seconds").get<double>());
  }
  return true;
}

}  // namespace fraglab
