// Short phrases that all reports share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "result/run.h"
#include "util/error.h"
#include "verdict/statistics.h"
#include "verdict/tally.h"

namespace fraglab {

// "-" for none.
std::string Listed(const auto& items, const char* separator = ", ") {
  return items.empty() ? "-" : fmt::format("{}", fmt::join(items, separator));
}

// "57% to 100%".
std::string Describe(const Interval& interval);
// "ipoib connected, MTU 65520, no SG".
std::string Describe(const Link& link);
// "EIO x2, ok x1534".
std::string Describe(const std::map<std::string, uint64_t>& results);
// "12 passed, 3 failed as expected".
std::string Describe(const CaseCounts& counts);
// With its kernel, in a run that may have several.
std::string SuiteName(const Suite& suite);
// "fixed", or "fixed (weak)".
std::string VerdictOf(const ScenarioResult& scenario);
// "as expected", "finding", "harness error" or "inconclusive".
std::string_view Standing(ExitCode code);

}  // namespace fraglab
