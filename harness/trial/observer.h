// Evidence from inside a guest, as it comes: tracepoints, samples and counters.
#pragma once

#include "spec/kinds.h"

namespace fraglab {

class Observer {
 public:
  // Starts tracing and, in the guest that is to be under pressure, sampling.
  Observer(const TrialContext& trial, const Topology::Member& member);
  // Returns when the log has all.
  void Finish();

 private:
  std::map<std::string, int64_t> ReadCounters();
  void StartTracing(double offset);
  void StartSampling(double offset);

  TrialContext trial_;
  Role role_;
  Guest& guest_;
  std::map<std::string, int64_t> before_;
  std::vector<Pending> jobs_;
};

}  // namespace fraglab
