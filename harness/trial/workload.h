#pragma once

#include <memory>

#include "trial/rig.h"

namespace fraglab {

// Within the export and the mount.
inline const std::string kFile = "/data";

// What the client does in a trial, and how the result is checked. It fills in that trial.
class Workload {
 public:
  Workload(Rig& rig, const Scenario& scenario, Trial& trial)
      : rig_(rig), scenario_(scenario), trial_(trial) {}
  virtual ~Workload() = default;

  // Starts it. It pauses at pressure.from, until the client's agent is told to resume.
  virtual Pending Begin() = 0;
  // Notes what the application was told, from the agent's reply.
  virtual void Record(const nlohmann::json& reply) = 0;
  // After Record: finds the damage.
  virtual void Check() = 0;

 protected:
  Seconds CheckLimit() const {
    return std::max(Seconds(scenario_.workload.timeout), Guest::kUsualLimit);
  }
  // From the agent's list of ranges.
  void RecordDamage(const nlohmann::json& reply);

  Rig& rig_;
  const Scenario& scenario_;
  Trial& trial_;
};

std::unique_ptr<Workload> MakeWorkload(Rig& rig, const Scenario& scenario, Trial& trial);

// The ranges in an agent's reply.
std::vector<Damage> DamageIn(const nlohmann::json& reply);
// The bytes of `ranges` that are in none of `others`. Both are in order.
uint64_t BytesOnlyIn(const std::vector<Damage>& ranges, const std::vector<Damage>& others);

}  // namespace fraglab
