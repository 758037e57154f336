#pragma once

#include "trial/workload.h"

namespace fraglab {

// A shell command in the client, and perhaps one in the server. Their exit status is the result.
class CommandWorkload : public Workload {
 public:
  using Workload::Workload;
  Pending Begin() override;
  void Record(const nlohmann::json& reply) override;
  void Check() override;

 private:
  void Note(const std::string& guest, const nlohmann::json& reply);

  std::optional<Pending> server_;
};

}  // namespace fraglab
