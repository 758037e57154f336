// The rounds of a hunt on one variant. Each draws a trial. The first to find something new has
// a follow-up, which shrinks it, saves it and replays it in trials of the same round. Settings are
// not shrunk, and a bug that needs what earlier programs left in memory may seldom replay.
#pragma once

#include <mutex>

#include "campaign/work.h"

namespace fraglab {

class Hunt {
 public:
  // `command` runs a scenario on this variant.
  Hunt(Scenario scenario, bool debug, std::vector<std::string> command);

  // Any thread may call it. Given the same trials, it asks for the same ones again.
  FollowUp Round(const Trial& identity, const fs::path& run_dir, const Attempt& attempt);

 private:
  // Returns whether it is new, which it then no longer is.
  bool Claim(const Violation& violation);
  std::string Claimed();
  void Pursue(const Trial& identity, const Scenario& drawn, const Violation& violation,
              const fs::path& run_dir, const Attempt& attempt);

  Scenario scenario_;
  bool debug_;
  std::vector<std::string> command_;
  std::mutex mutex_;
  std::string claimed_;  // signatures
};

}  // namespace fraglab
