// The tables and phrases that the terminal and the HTML page have in common.
#pragma once

#include <string>
#include <vector>

#include "result/run.h"
#include "util/error.h"
#include "verdict/tally.h"

namespace fraglab {

// Rows of equal length. The first row and the first column are headings.
using Table = std::vector<std::vector<std::string>>;

// A column for each variant or, where there are cases, a row for each side.
Table ComparisonTable(const std::vector<Side>& sides);
// A row for each signature.
Table CrashTable(const Run& run);
// A row for each suite.
Table SuitesTable(const std::vector<Suite>& suites);

// "ipoib connected, MTU 65520, no SG".
std::string Describe(const Link& link);
// "EIO x2, ok x1534".
std::string Describe(const std::map<std::string, uint64_t>& results);
// "12 passed, 3 failed as expected".
std::string Describe(const CaseCounts& counts);
// "as expected", "finding", "rig failure" or "inconclusive".
std::string_view Standing(ExitCode code);

}  // namespace fraglab
