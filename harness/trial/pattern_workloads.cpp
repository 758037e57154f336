#include "trial/pattern_workloads.h"

#include <nlohmann/json.hpp>

#include "trial/nfs.h"

namespace fraglab {
namespace {

using nlohmann::json;

// Where the client keeps what it has read, or the journal of what it has written.
const std::string kCopy = "/tmp/data";
const std::string kJournal = "/tmp/journal";

json Request(const char* op, const std::string& path, const Scenario& scenario,
             const Trial& trial) {
  return {{"op", op},
          {"path", path},
          {"seed", trial.seed},
          {"size", trial.file_size},
          {"chunk", scenario.workload.chunk}};
}

json VerifyRequest(const std::string& folder) {
  return {{"op", "verify"}, {"path", folder + kFile}, {"journal", kJournal}};
}

}  // namespace

Pending WriteWorkload::Begin() {
  json request = Request("write-workload", kMountDir + kFile, scenario_, trial_);
  request.update({{"journal", kJournal}, {"pause_at", scenario_.pressure.from}});
  return rig_.client().Begin(request);
}

void WriteWorkload::Record(const json& reply) {
  trial_.calls = {reply.at("write"), reply.at("fsync"), reply.at("close")};
}

void WriteWorkload::Check() {
  rig_.server().Write(kJournal, rig_.client().Read(kJournal));
  RecordDamage(rig_.server().Call(VerifyRequest(kExportDir), CheckLimit()));
  if (!scenario_.Resets()) {
    CompareClientView();
  }
}

void WriteWorkload::CompareClientView() {
  const json reply = rig_.client().Call(VerifyRequest(kMountDir), CheckLimit());
  if (reply.contains("unreadable")) {
    trial_.client_view.error = reply["unreadable"];
    return;
  }
  const std::vector<Damage> seen = DamageIn(reply);
  trial_.client_view = {.checked = true,
                        .only_client = BytesOnlyIn(seen, trial_.damage),
                        .only_server = BytesOnlyIn(trial_.damage, seen)};
}

Pending ReadWorkload::Begin() {
  rig_.server().Call(Request("write-workload", kExportDir + kFile, scenario_, trial_),
                     Seconds(scenario_.workload.timeout));
  json request = Request("read-workload", kMountDir + kFile, scenario_, trial_);
  request.update({{"copy", kCopy}, {"pause_at", scenario_.pressure.from}});
  return rig_.client().Begin(request);
}

void ReadWorkload::Record(const json& reply) {
  trial_.calls = {.close = reply.at("close"), .read = reply.at("read")};
  failed_ = reply.contains("failed_at");
}

void ReadWorkload::Check() {
  RecordDamage(rig_.client().Call(Request("verify", kCopy, scenario_, trial_), CheckLimit()));
  // An early end of the file is damage, unless an error caused it.
  if (failed_ && !trial_.damage.empty() && trial_.damage.back().kind == DamageKind::kMissing) {
    trial_.lost_bytes -= trial_.damage.back().length;
    trial_.damage.pop_back();
  }
}

}  // namespace fraglab
