// Workloads of self-describing blocks.
#pragma once

#include "trial/workload.h"

namespace fraglab {

// The truth is the server's own file system, but the client's view is read too.
class WriteWorkload : public Workload {
 public:
  using Workload::Workload;
  Pending Begin() override;
  void Record(const nlohmann::json& reply) override;
  void Check() override;

 private:
  void CompareClientView();
};

// The server writes the file, and what the client is given is checked.
class ReadWorkload : public Workload {
 public:
  using Workload::Workload;
  Pending Begin() override;
  void Record(const nlohmann::json& reply) override;
  void Check() override;

 private:
  bool failed_ = false;
};

}  // namespace fraglab
