#pragma once

#include "trial/workload.h"

namespace fraglab {

// fio writes the file. On the server, fio and the search of `fraglab scan` both look for damage,
// and it is the rig's failure if they differ.
class FioWorkload : public Workload {
 public:
  using Workload::Workload;
  Pending Begin() override;
  void Record(const nlohmann::json& reply) override;
  void Check() override;
};

}  // namespace fraglab
