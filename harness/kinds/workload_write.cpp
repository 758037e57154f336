// The client writes self-describing blocks. The truth is the server's own file system, but the
// client's view is read too.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "bringup/link.h"
#include "bringup/nfs.h"
#include "kinds/workloads.h"
#include "spec/kinds.h"

namespace fraglab {
namespace {

class WriteWorkload : public Workload {
 public:
  using Workload::Workload;

  Pending Begin() override {
    nlohmann::json request = PatternRequest(trial_, "write-workload", kMountDir + kFile);
    request["pause_at"] = trial_.scenario.pressure.from;
    return BeginStreaming(trial_, trial_.client(), request, AsReturned);
  }

  void Check() override {
    const std::vector<Damage> damage =
        DamageIn(trial_.server().Call(VerifyRequest(kExportDir), CheckLimit(trial_)));
    trial_.log.Add(trial_.server().name(), event::Verified{damage});
    if (std::ranges::none_of(trial_.scenario.faults,
                             [](const Fault& fault) { return fault.kind->ends_mount; })) {
      ReadBack(damage);
    }
  }

 private:
  nlohmann::json VerifyRequest(const std::string& directory) const {
    return {{"op", "verify"},
            {"path", directory + kFile},
            {"journal", trial_.log.TextOf<event::Returned>(trial_.client().name())}};
  }

  void ReadBack(const std::vector<Damage>& damage) const {
    Guest& client = trial_.client();
    Pending reading = client.Begin(VerifyRequest(kMountDir));
    // What the client has cached takes time to check, and no traffic.
    const WorkloadSpec& spec = trial_.scenario.workload;
    const Seconds patience(5 * spec.stall_seconds + static_cast<double>(spec.size >> 22));
    const auto arrived = [&] {
      return std::stoll(client.Read(TrafficFolder(trial_.scenario) + "rx_bytes"));
    };
    const auto hung = [&](const char* how, Seconds time) {
      trial_.log.Add(
          client.name(),
          event::Hung{fmt::format("reading the file back, the client {} {} s", how, time.count())});
    };
    const Clock& clock = trial_.guests.clock();
    const Seconds began = clock.Now();
    for (int64_t before = arrived(); !client.Await(reading, patience);) {
      if (const int64_t now = arrived(); now - std::exchange(before, now) < kProgressBytes) {
        return hung("got nothing for", patience);
      }
      // Replies that IP drops are sent again for ever.
      if (clock.Now() - began > CheckLimit(trial_)) {
        return hung("had not finished after", CheckLimit(trial_));
      }
    }
    const nlohmann::json reply = client.Finish(reading);
    ClientView view{.error = reply.value("unreadable", "")};
    if (view.error.empty()) {
      const std::vector<Damage> seen = DamageIn(reply);
      view = {true, BytesOnlyIn(seen, damage), BytesOnlyIn(damage, seen)};
    }
    trial_.log.Add(client.name(), event::ReadBack{view});
  }
};

}  // namespace

const WorkloadKind kWriteWorkload = {
    .name = "write", .survives_reset = true, .make = MakeWorkload<WriteWorkload>};

}  // namespace fraglab
