// What keeps a night from being plainly green, for the top of the index.
#pragma once

#include "result/anchors.h"

namespace fraglab {

struct Trouble {
  std::string text;
  std::vector<Mention> about;  // a scenario and its cases, a suite and its tests, or a trial
};

std::vector<Trouble> TroublesOf(const Run& run);

}  // namespace fraglab
