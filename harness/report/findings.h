// A hunt's findings, in words.
#pragma once

#include <utility>

#include "result/run.h"

namespace fraglab {

// What the broken rule promises.
std::string PromiseOf(const HuntFinding& finding);

// Labels and values: what was expected and found, how often, and how to see it again.
std::vector<std::pair<std::string, std::string>> FactsOf(const HuntFinding& finding);

// The new ones in full, and the known ones by name. Empty if there are none.
std::string FindingsText(const Run& run, size_t columns);

}  // namespace fraglab
