// Expectations beyond a variant's outcome. Each gives nothing if the scenario has no such key.
#pragma once

#include <span>

#include "verdict/tally.h"

namespace fraglab {

struct Ruling {
  Verdict verdict;
  std::string why;
};

// `sides` are those of one case, and not empty.
std::optional<Ruling> RuleOnRefusals(std::span<const Side> sides);
std::optional<Ruling> RuleOnFate(std::span<const Side> sides);
std::optional<Ruling> RuleOnStableMtu(std::span<const Side> sides);

// What each of the side's searches came to, as MtuSearch::Stable has it. Empty if there are none.
std::vector<std::optional<int>> StableMtus(const Side& side);

}  // namespace fraglab
