// How sure a run's answer is, in words.
#pragma once

#include "result/run.h"

namespace fraglab {

std::string Certainty(const Run& run);
// Whether any green comparison has too few trials to rule out chance.
bool IsWeak(const Run& run);

}  // namespace fraglab
