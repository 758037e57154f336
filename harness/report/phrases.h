// Short phrases that all reports share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "result/run.h"
#include "util/error.h"
#include "verdict/statistics.h"
#include "verdict/tally.h"

namespace fraglab {

// A report with no more scenarios than this folds none of them.
inline constexpr size_t kFewScenarios = 3;

// "-" for none.
std::string Listed(const auto& items, const char* separator = ", ") {
  return items.empty() ? "-" : fmt::format("{}", fmt::join(items, separator));
}

// "57% to 100%". With no failure it ends where a verdict's rate_not_ruled_out does.
std::string RangeOf(const Rate& rate);
// "ipoib connected, MTU 65520, no scatter-gather".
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
// The words that these trials bring into a report, each with its meaning.
std::vector<std::pair<std::string, std::string>> TermsOf(const std::vector<Tally>& tallies);
// "ENOBUFS", if a KUnit assertion in `log` saw -105; else empty.
std::string ErrorIn(const std::string& log);
// With that name after each such line.
std::string WithErrorNames(const std::string& log);

}  // namespace fraglab
