// The evidence of trials in words, for the page and for mail.
#pragma once

#include <string>
#include <vector>

#include "result/run.h"
#include "verdict/tally.h"

namespace fraglab {

// How sure it is that the baseline fails more often than the candidate; empty if it did not.
std::string Significance(const std::vector<Tally>& tallies);

// The run's kernels, and what sets them apart. Empty if none was built.
std::string WhatWasCompared(const Run& run);

// Kernel, link and mount.
std::vector<std::pair<std::string, std::string>> WhatWasTested(const Run& run,
                                                               const std::vector<Tally>& tallies);

// Steps from cause to effect. One starts with "Unexplained" where the evidence does not reach.
std::vector<std::string> ChainOfCause(const Trial& trial, const Damage& range);
// How the client's reading of the file compares with the server's; empty if it was not read.
std::string Describe(const ClientView& view);

}  // namespace fraglab
