// The server writes self-describing blocks, and what the client is given is checked.
#include <nlohmann/json.hpp>

#include "bringup/nfs.h"
#include "kinds/workloads.h"
#include "spec/kinds.h"

namespace fraglab {
namespace {

// Where the client keeps what it has read.
const std::string kCopy = "/tmp/data";

class ReadWorkload : public Workload {
 public:
  using Workload::Workload;

  Pending Begin() override {
    trial_.server().Call(PatternRequest(trial_, "write-workload", kExportDir + kFile),
                         CheckLimit(trial_));
    nlohmann::json request = PatternRequest(trial_, "read-workload", kMountDir + kFile);
    request.update({{"copy", kCopy}, {"pause_at", trial_.scenario.pressure.from}});
    return BeginStreaming(trial_, trial_.client(), request, AsReturned);
  }

  void Ended(const nlohmann::json& reply) override { failed_ = reply.at("failed"); }

  void Check() override {
    std::vector<Damage> damage =
        DamageIn(trial_.client().Call(PatternRequest(trial_, "verify", kCopy), CheckLimit(trial_)));
    // An early end of the file is damage, unless an error caused it.
    if (failed_ && !damage.empty() && damage.back().kind == DamageKind::kMissing) {
      damage.pop_back();
    }
    trial_.log.Add(trial_.client().name(), event::Verified{damage});
  }

 private:
  bool failed_ = false;
};

}  // namespace

extern const WorkloadKind kReadWorkload = {
    .name = "read", .receiver = Role::kClient, .make = MakeWorkload<ReadWorkload>};

}  // namespace fraglab
