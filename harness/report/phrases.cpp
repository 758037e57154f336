#include "report/phrases.h"

#include "result/names.h"

namespace fraglab {

std::string Describe(const Interval& interval) {
  return fmt::format("{:.0f}% to {:.0f}%", 100 * interval.low, 100 * interval.high);
}

std::string Describe(const Link& link) {
  if (link.type.empty()) {
    return "-";
  }
  return fmt::format("{}{}{}, MTU {}, {}", link.type, link.mode.empty() ? "" : " ", link.mode,
                     link.mtu, link.sg ? "SG" : "no SG");
}

std::string Describe(const std::map<std::string, uint64_t>& results) {
  std::vector<std::string> parts;
  parts.reserve(results.size());
  for (const auto& [result, count] : results) {
    parts.push_back(fmt::format("{} x{}", result, count));
  }
  return Listed(parts);
}

std::string Describe(const CaseCounts& counts) {
  std::string text = fmt::format("{} passed", counts.passed);
  for (const auto& [count, what] : {std::pair{counts.expected_failures, "failed as expected"},
                                    {counts.unexpected_failures, "FAILED"},
                                    {counts.unexpected_passes, "PASSED UNEXPECTEDLY"},
                                    {counts.skipped, "skipped"}}) {
    if (count > 0) {
      text += fmt::format(", {} {}", count, what);
    }
  }
  return text;
}

std::string SuiteName(const Suite& suite) {
  return suite.kernel.empty() ? suite.name : suite.name + "@" + suite.kernel;
}

std::string VerdictOf(const ScenarioResult& scenario) {
  return fmt::format("{}{}", Name(scenario.verdict), scenario.weak ? " (weak)" : "");
}

std::string_view Standing(ExitCode code) {
  switch (code) {
    case ExitCode::kOk:
      return "as expected";
    case ExitCode::kFinding:
      return "finding";
    case ExitCode::kHarnessError:
      return "harness error";
    default:
      return "inconclusive";
  }
}

}  // namespace fraglab
