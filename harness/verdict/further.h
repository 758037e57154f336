// Expectations beyond a variant's outcome. Each gives nothing if the scenario has no such key.
#pragma once

#include <span>

#include "verdict/tally.h"

namespace fraglab {

struct Ruling {
  Verdict verdict;
  std::string why;
  bool wants_trials = false;  // more of them could decide it
};

// `tallies` are those of one case, and not empty.
std::optional<Ruling> RuleOnRefusals(std::span<const Tally> tallies);
std::optional<Ruling> RuleOnFate(std::span<const Tally> tallies);
std::optional<Ruling> RuleOnStableMtu(std::span<const Tally> tallies);

// What each of the tally's searches came to, as MtuSearch::Stable has it. Empty if there are none.
std::vector<std::optional<int>> StableMtus(const Tally& tally);

}  // namespace fraglab
