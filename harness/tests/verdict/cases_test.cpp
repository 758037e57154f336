#include <gmock/gmock.h>

#include "tests/verdict/runs.h"

namespace fraglab {
namespace {

// Two cases that expect a fix, with the letters of their patched trials.
Run WithCases(const std::string& first, const std::string& second) {
  Run run = RunOf({{"stock", ""}, {"patched", ""}});
  for (const auto& [name, letters] : {std::pair{"a", first}, {"b", second}}) {
    const Run part = RunOf({{"stock", "hh"}, {"patched", letters}});
    run.scenarios[0].cases.push_back(part.scenarios[0]);
    run.scenarios[0].cases.back().name = name;
    for (const Trial& trial : part.trials) {
      run.trials.push_back(trial);
      run.trials.back().case_name = name;
    }
  }
  Judge(run);
  return run;
}

TEST(Cases, TheWorstDecides) {
  EXPECT_EQ(WithCases("..", "..").scenarios[0].verdict, Verdict::kFixed);
  EXPECT_EQ(WithCases("..", "").scenarios[0].verdict, Verdict::kInconclusive);
  EXPECT_EQ(WithCases(".n", ".h").scenarios[0].verdict, Verdict::kNotFixed);
  EXPECT_THAT(
      WithCases(".n", ".h").scenarios[0].summary,
      testing::StartsWith(
          "1 of 2 cases is not-fixed: b. 1 of 2 cases is inconclusive: a. In all, stock lost data "
          "in 2 of 2 cases, and patched lost data in 1 of 2 cases. The worst case is b."));
}

TEST(Expectations, TheFateOfALossIsHeldTo) {
  const auto verdict = [](const char* expected, Fate fate) {
    fraglab::Run run = RunOf({{"stock", "hh"}, {"patched", ".."}});
    run.scenarios[0].settings["expect.fate"] = expected;
    run.trials.back().damage = {{0, 1, DamageKind::kHole, fate}};
    Judge(run);
    return run.scenarios[0].verdict;
  };
  EXPECT_EQ(verdict("silent", Fate::kSilent), Verdict::kFixed);
  EXPECT_EQ(verdict("silent", Fate::kReported), Verdict::kUnexpected);
  EXPECT_EQ(verdict("none", Fate::kReported), Verdict::kUnexpected);
}

TEST(Expectations, AFileThatWasNeverCheckedIsNotWhole) {
  fraglab::Run run = RunOf({{"stock", "ss"}, {"patched", ".."}});
  run.scenarios[0].settings["expect.fate"] = "none";
  Judge(run);
  EXPECT_EQ(run.scenarios[0].verdict, Verdict::kInconclusive);
}

TEST(Expectations, AFailureWithoutItsEvidenceProvesNothing) {
  fraglab::Run run = RunOf({{"stock", "hh"}});
  EXPECT_EQ(run.scenarios[0].verdict, Verdict::kAsExpected);
  run.trials[0].missing_evidence = "nothing was dropped";
  Judge(run);
  EXPECT_EQ(run.scenarios[0].verdict, Verdict::kInconclusive);
}

}  // namespace
}  // namespace fraglab
