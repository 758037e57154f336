#include "report/suite_view.h"

#include <fmt/format.h>

#include "report/checks.h"
#include "report/phrases.h"
#include "util/regex.h"
#include "util/text.h"
#include "verdict/verdict.h"

namespace fraglab {
namespace {

using namespace page;

Data CheckView(const TestCheck& check, bool with_log) {
  // In the order of CheckStatus.
  constexpr std::array kWords = {"pass", "xfail", "skip", "fail", "error"};
  return Object{{"name", Text(check.name)},
                {"anchor", check.anchor},
                {"status", kWords.at(static_cast<size_t>(check.status))},
                {"message", Text(check.message)},
                {"log", Text(with_log ? WithErrorNames(check.log) : "")}};
}

// The same for tests that fail in the same way: the errno, or else the last line less its numbers.
std::string WayOf(const std::string& log) {
  if (const std::string error = ErrorIn(log); !error.empty()) {
    return error;
  }
  static const RE2 number(R"(0x[\da-f]+|\d+)");
  const std::vector<std::string_view> lines = Lines(Trim(log));
  std::string last(lines.empty() ? "" : lines.back());
  RE2::GlobalReplace(&last, number, "0");
  return last;
}

Data WayView(const std::vector<TestCheck>& checks) {
  const std::string error = ErrorIn(checks[0].log);
  return Object{{"title", fmt::format("{} failed as expected{}", Counted(checks.size(), "test"),
                                      error.empty() ? "" : ", with " + error)},
                {"tests", Each(checks, [&](const TestCheck& check) {
                   return CheckView(check, &check == checks.data());
                 })}};
}

}  // namespace

Data SuiteView(const Suite& suite) {
  std::vector<TestCheck> troubles;
  std::vector<TestCheck> passes;
  std::map<std::string, std::vector<TestCheck>> ways;
  for (TestCheck& check : ChecksOf(suite).checks) {
    auto& group = check.status == CheckStatus::kPass              ? passes
                  : check.status == CheckStatus::kExpectedFailure ? ways[WayOf(check.log)]
                                                                  : troubles;
    group.push_back(std::move(check));
  }
  const ExitCode code = ExitCodeOf(suite);
  const auto whole = [](const TestCheck& check) { return CheckView(check, true); };
  Data groups = Each(ways, [](const auto& way) { return WayView(way.second); });
  if (!passes.empty()) {
    groups.push_back(Object{{"title", Counted(passes.size(), "test") + " passed"},
                            {"tests", Each(passes, whole)}});
  }
  return Object{{"name", Text(SuiteName(suite))},
                {"anchor", AnchorOf(suite)},
                {"kind", Text(suite.kind)},
                {"variant", Text(suite.variant)},
                {"tone", Tone(code)},
                {"standing", Text(Standing(code))},
                {"open", code != ExitCode::kOk},
                {"counts", Describe(CountCases(suite))},
                {"troubles", Each(troubles, whole)},
                {"groups", groups},
                {"reproduce", CommandView(suite.reproduce)},
                {"console", suite.console.empty() ? Data(false) : LinkView(suite.console)}};
}

}  // namespace fraglab
