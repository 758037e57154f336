#include "report/phrases.h"

#include "doctor/rules.h"
#include "result/names.h"
#include "util/regex.h"
#include "util/text.h"

namespace fraglab {

std::string RangeOf(const Rate& rate) {
  const Interval interval = rate.failures == 0 && rate.trials > 0
                                ? Interval{0, RateNotRuledOut(rate.trials)}
                                : Confidence(rate);
  return fmt::format("{:.0f}% to {:.0f}%", 100 * interval.low, 100 * interval.high);
}

std::string Describe(const Link& link) {
  if (link.type.empty()) {
    return "-";
  }
  return fmt::format("{}{}{}, MTU {}, {}", link.type, link.mode.empty() ? "" : " ", link.mode,
                     link.mtu, link.sg ? "scatter-gather" : "no scatter-gather");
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

std::vector<std::pair<std::string, std::string>> TermsOf(const std::vector<Tally>& tallies) {
  // In the order of Outcome.
  constexpr std::array kMeanings = {
      "the trial met the pressure or fault, lost nothing and never stalled",
      "data was lost, or read back wrong",
      "I/O stopped making progress, or got an error, but no data was lost",
      "a guest's kernel panicked, oopsed or warned",
      "the pressure or fault did not take effect, so the trial proves nothing",
      "the harness failed, so the trial proves nothing",
      "a command failed, or packets were dropped where the scenario allows none"};
  std::map<Outcome, const char*> seen;
  bool coped = false;
  bool lost = false;
  for (const Tally& tally : tallies) {
    for (const Trial* trial : tally.trials) {
      seen[trial->outcome] = kMeanings.at(static_cast<size_t>(trial->outcome));
      lost |= !trial->damage.empty();
      coped |= trial->outcome == Outcome::kClean && trial->allocation_failures > 0;
    }
  }
  std::vector<std::pair<std::string, std::string>> terms;
  terms.reserve(seen.size() + 1);
  for (const auto& [outcome, meaning] : seen) {
    terms.emplace_back(Name(outcome), meaning);
  }
  if (lost) {
    terms.emplace_back("reported, silent",
                       "the application got an error for the lost data, or got none");
  }
  if (coped) {
    terms.emplace_back("failed allocations",
                       "no harm in a clean trial: a kernel that falls back to smaller blocks keeps "
                       "sending, and so can have more of them than one that gives up");
  }
  return terms;
}

std::string ErrorIn(const std::string& log) {
  static const RE2 error(R"( == -(\d{1,3}) \(0x)");
  std::string number;
  return PartialMatch(log, error, &number) ? doctor::ErrorName(number) : "";
}

std::string WithErrorNames(const std::string& log) {
  std::string named;
  for (const std::string_view line : Lines(log)) {
    const std::string error = ErrorIn(std::string(line));
    named +=
        fmt::format("{}{}{}", named.empty() ? "" : "\n", line, error.empty() ? "" : ": " + error);
  }
  return named;
}

}  // namespace fraglab
