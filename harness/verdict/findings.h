// What hunts have found, from their trials.
#pragma once

#include "verdict/further.h"

namespace fraglab {

// In the order in which they were first seen.
std::vector<HuntFinding> FindingsOf(const Run& run);

// `tallies` are those of one hunt, and the run has its findings.
Ruling RuleOnHunt(const Run& run, const ScenarioResult& scenario, std::span<const Tally> tallies);

// "stock: 41000 calls in 900 programs and 30 trials, 410 a second in each trial".
std::string HuntAccount(const Tally& tally);

}  // namespace fraglab
