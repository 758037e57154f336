// Works through an agenda, several tasks at a time.
#pragma once

#include "campaign/ledger.h"
#include "campaign/work.h"

namespace fraglab {

// What a task comes to: guests, or in tests a formula.
struct Runner {
  std::function<Trial(const CaseOnVariant&, const Trial& identity, const Scenario&)> trial;
  std::function<Suite(const SuiteOnVariant&)> suite;
};

struct Limits {
  unsigned jobs = 1;
  std::optional<Seconds> budget;  // from now. What has begun by then is finished.
  std::function<bool(const Run&)> decided;
  // Is called once all trials are over, if suites are not.
  std::function<void(const Run&)> after_trials;
};

// Runs what the ledger lacks. Returns whether the budget left any out.
bool RunWork(const Work& work, const Limits& limits, const Runner& runner, Ledger& ledger);

}  // namespace fraglab
