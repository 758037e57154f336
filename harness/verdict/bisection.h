// Is one commit good or bad?
#pragma once

#include <set>

#include "result/run.h"
#include "util/error.h"

namespace fraglab {

struct Judgement {
  ExitCode code;
  std::string word;  // good, bad, skip or abort
  std::string why;
};

struct Bisection {
  std::set<Outcome> bad;
  uint64_t clean_needed = 1;

  // Some trials may prove nothing, and are made up for.
  uint64_t MostTrials() const { return 2 * clean_needed; }
  bool IsBad(const Trial& trial) const;
  bool Decided(const std::vector<Trial>& trials) const;
  Judgement Judge(const std::vector<Trial>& trials) const;
};

}  // namespace fraglab
