#include "trial/workload.h"

#include <nlohmann/json.hpp>

#include "trial/command_workload.h"
#include "trial/fio_workload.h"
#include "trial/pattern_workloads.h"

namespace fraglab {

using nlohmann::json;

void Workload::RecordDamage(const json& reply) {
  if (reply.contains("unreadable")) {
    throw HarnessError(reply["unreadable"]);
  }
  trial_.damage = DamageIn(reply);
  trial_.lost_bytes = BytesOnlyIn(trial_.damage, {});
}

std::unique_ptr<Workload> MakeWorkload(Rig& rig, const Scenario& scenario, Trial& trial) {
  const std::string& kind = scenario.workload.kind;
  if (kind == "command") {
    return std::make_unique<CommandWorkload>(rig, scenario, trial);
  }
  trial.file_size = scenario.workload.size;
  if (kind == "fio") {
    return std::make_unique<FioWorkload>(rig, scenario, trial);
  }
  if (kind == "read") {
    return std::make_unique<ReadWorkload>(rig, scenario, trial);
  }
  return std::make_unique<WriteWorkload>(rig, scenario, trial);
}

std::vector<Damage> DamageIn(const json& reply) {
  std::vector<Damage> damage;
  for (const json& range : reply.at("damage")) {
    damage.push_back({range.at("offset"), range.at("length"), range.at("kind"), range.at("fate")});
  }
  return damage;
}

uint64_t BytesOnlyIn(const std::vector<Damage>& ranges, const std::vector<Damage>& others) {
  uint64_t bytes = 0;
  for (const Damage& range : ranges) {
    bytes += range.length;
    for (auto other = std::ranges::upper_bound(others, range.offset, {}, &Damage::end);
         other != others.end() && other->offset < range.end(); ++other) {
      bytes -= std::min(other->end(), range.end()) - std::max(other->offset, range.offset);
    }
  }
  return bytes;
}

}  // namespace fraglab
