// The tables that the terminal and the HTML page have in common.
#pragma once

#include <vector>

#include "report/layout.h"
#include "result/run.h"
#include "verdict/tally.h"

namespace fraglab {

// A column for each variant.
Table ComparisonTable(const std::vector<Tally>& tallies);
// Of one of its headings; empty if that needs no explaining.
std::string_view MeaningOfRow(std::string_view heading);
// A row for each variant of each case.
Table CasesTable(const std::vector<Tally>& tallies);
// A row for each signature.
Table CrashTable(const Run& run);
// A row for each suite.
Table SuitesTable(const std::vector<Suite>& suites);

}  // namespace fraglab
