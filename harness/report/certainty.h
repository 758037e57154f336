// How sure a run's answer is, in words.
#pragma once

#include "result/run.h"

namespace fraglab {

std::string Certainty(const Run& run);

}  // namespace fraglab
