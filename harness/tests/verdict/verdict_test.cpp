#include <gmock/gmock.h>

#include "result/names.h"
#include "tests/verdict/runs.h"

namespace fraglab {
namespace {

using enum ExitCode;
using enum Outcome;
using testing::HasSubstr;

std::string_view VerdictOf(const Run& run) {
  return Name(run.scenarios.at(0).verdict);
}

TEST(Judge, ComparesStockWithPatched) {
  struct Case {
    const char *stock, *patched, *verdict;
    ExitCode code;
    const char* why;
  };
  for (const Case& c : std::vector<Case>{
           {"hh", "..", "fixed", kOk, "fixes"},
           {".s", "..", "fixed", kOk, "fixes"},
           {"hh", ".h", "not-fixed", kFinding, "does not fix"},
           {"hh", "X.", "not-fixed", kFinding, "1 crashed"},
           {"hE", "s", "not-fixed", kFinding, "1 stalled"},
           {"..", ".s", "regressed", kFinding, "breaks"},
           {"nn", "hh", "inconclusive", kInconclusive, "no baseline"},
           {"..", "..", "inconclusive", kInconclusive, "never failed"},
           {"hn", "..", "inconclusive", kInconclusive, "did not take effect"},
           {"hh", ".n", "inconclusive", kInconclusive, "did not take effect"},
           {"hX", "..", "inconclusive", kInconclusive, "crashed on stock"},
           {"hh", ".?", "inconclusive", kInconclusive, "not shown to be fragmented"},
           {"hh", ".", "inconclusive", kInconclusive, "Only 1 of 2"},
           {"hh", "", "inconclusive", kInconclusive, "Only 0 of 2"},
           {"hh", ".E", "inconclusive", kHarnessError, "harness failed on patched"},
           {"", "", "inconclusive", kInconclusive, "Nothing ran"},
       }) {
    SCOPED_TRACE(std::string(c.stock) + " against " + c.patched);
    const auto run = RunOf({{"stock", c.stock}, {"patched", c.patched}});
    EXPECT_EQ(VerdictOf(run), c.verdict);
    EXPECT_EQ(ExitCodeOf(run), c.code);
    EXPECT_THAT(run.scenarios[0].summary, HasSubstr(c.why));
  }
}

TEST(Judge, AsksForPressureOnlyIfTheBaselineHadIt) {
  const auto without_pressure = [](const char* stock, bool on_both) {
    auto run = RunOf({{"stock", stock}, {"patched", ".."}});
    for (Trial& trial : run.trials) {
      trial.pressure = on_both || trial.variant == "patched" ? Pressure{} : trial.pressure;
    }
    Judge(run);
    return VerdictOf(run);
  };
  EXPECT_EQ(without_pressure("hh", true), "fixed");
  EXPECT_EQ(without_pressure("hh", false), "inconclusive");
  EXPECT_EQ(without_pressure("s.", true), "inconclusive") << "a stall may be the host's";
  EXPECT_EQ(without_pressure("..", true), "inconclusive");
}

TEST(Judge, RanksRefusedSendsWhereTheScenarioAsks) {
  const auto verdict = [](int64_t atomic, int64_t stock) {
    auto run = RunOf({{"atomic", ".."}, {"stock", ".."}}, {{"atomic", kClean}, {"stock", kClean}});
    run.scenarios[0].settings["expect.most_refused"] = "atomic";
    run.trials.front().counters["client.rpc_enobufs"] = atomic;
    run.trials.back().counters["client.rpc_enobufs"] = stock;
    Judge(run);
    return VerdictOf(run);
  };
  EXPECT_EQ(verdict(9, 1), "as-expected");
  EXPECT_EQ(verdict(9, 9), "unexpected");
  EXPECT_EQ(verdict(0, 1), "unexpected");
  EXPECT_EQ(verdict(0, 0), "inconclusive");
}

TEST(Judge, TheSummaryGivesCountsAndBytes) {
  EXPECT_THAT(RunOf({{"stock", "h.h"}, {"patched", ".."}}).scenarios[0].summary,
              HasSubstr("stock had 2 corrupt, 1 clean out of 3 trials (8.0 KiB lost, 9 failed "
                        "allocations); patched had 2 clean out of 2 trials (0 B lost,"));
}

TEST(Judge, AFixNeedsPressureEvenIfNoneWasAskedFor) {
  auto run = RunOf({{"stock", "hh"}, {"patched", ".."}});
  run.trials[0].pressure = {};
  Judge(run);
  EXPECT_EQ(VerdictOf(run), "inconclusive");
}

TEST(Judge, WithoutAComparisonItGoesByExpectation) {
  EXPECT_EQ(VerdictOf(RunOf({{"stock", "h."}})), "as-expected");
  EXPECT_EQ(VerdictOf(RunOf({{"stock", ".."}})), "unexpected");
  EXPECT_EQ(VerdictOf(RunOf({{"stock", "hs"}})), "unexpected");
  EXPECT_EQ(VerdictOf(RunOf({{"stock", "."}})), "inconclusive");
  EXPECT_EQ(VerdictOf(RunOf({{"patched", ".."}})), "as-expected");
  EXPECT_EQ(VerdictOf(RunOf({{"patched", ".X"}})), "unexpected");
  EXPECT_EQ(VerdictOf(RunOf({{"patched", ".?"}})), "inconclusive");
  EXPECT_EQ(VerdictOf(RunOf({{"nofs", ".."}})), "inconclusive");
  EXPECT_EQ(VerdictOf(RunOf({{"stock", "nn"}}, {{"stock", kNotExercised}})), "inconclusive");
  const Expectations stall = {{"stock", kStalled}, {"patched", kStalled}};
  EXPECT_EQ(VerdictOf(RunOf({{"stock", "ss"}, {"patched", "ss"}}, stall)), "as-expected");
  EXPECT_EQ(VerdictOf(RunOf({{"stock", "ss"}, {"patched", ".."}}, stall)), "unexpected");
}

TEST(Judge, AFurtherVariantCountsOnlyIfItHasAnExpectation) {
  Expectations expect = ExpectAFix();
  const auto with_nofs = [&](const char* letters) {
    return RunOf({{"stock", "hh"}, {"patched", ".."}, {"nofs", letters}}, expect);
  };
  EXPECT_EQ(ExitCodeOf(with_nofs("sn")), kOk);
  EXPECT_EQ(ExitCodeOf(with_nofs("XX")), kInconclusive);
  expect["nofs"] = kCorrupt;
  EXPECT_EQ(VerdictOf(with_nofs("hh")), "fixed");
  EXPECT_EQ(VerdictOf(with_nofs("..")), "inconclusive");
}

TEST(Judge, GreenExactlyWhenTheThreeConditionsHold) {
  std::mt19937 random(1);
  int green = 0;
  for (int i = 0; i < 3000; ++i) {
    const std::string stock = RandomLetters(random, 'h');
    const std::string patched = RandomLetters(random, '.');
    const bool baseline_failed = stock.size() >= 2 && stock.find_first_of("hs") != stock.npos &&
                                 stock.find_first_not_of("hs.") == stock.npos;
    const bool clean_under_pressure =
        patched.size() >= 2 && patched.find_first_not_of('.') == patched.npos;
    const auto run = RunOf({{"stock", stock}, {"patched", patched}});
    ASSERT_EQ(ExitCodeOf(run) == kOk, baseline_failed && clean_under_pressure)
        << stock << " against " << patched;
    green += VerdictOf(run) == "fixed" ? 1 : 0;
  }
  EXPECT_GT(green, 300);
}

TEST(ExitCodes, OfSuites) {
  const SuiteCase pass{.status = CaseStatus::kPass};
  const auto with = [&](CaseStatus status, bool expected_to_fail) {
    return ExitCodeOf(Suite{.cases = {pass, {"", status, expected_to_fail}}});
  };
  EXPECT_EQ(with(CaseStatus::kFail, true), kOk);
  EXPECT_EQ(with(CaseStatus::kFail, false), kFinding);
  EXPECT_EQ(with(CaseStatus::kPass, true), kFinding);
  EXPECT_EQ(with(CaseStatus::kSkip, false), kInconclusive);
  EXPECT_EQ(ExitCodeOf(Suite{}), kInconclusive);
  EXPECT_EQ(ExitCodeOf(Suite{.cases = {pass}, .error = "cut short"}), kHarnessError);
  EXPECT_EQ(ExitCodeOf(Suite{.cases = {pass}, .error = "cut short", .oops = "BUG"}), kFinding);
}

TEST(ExitCodes, AFindingOutranksTheRigAndThatAnUnfinishedRun) {
  EXPECT_EQ(ExitCodeOf(fraglab::Run{.complete = true}), kInconclusive);
  auto run = RunOf({{"stock", "hh"}, {"patched", ".."}});
  run.complete = false;
  EXPECT_EQ(ExitCodeOf(run), kInconclusive);
  run.suites.push_back({.error = "no boot"});
  EXPECT_EQ(ExitCodeOf(run), kHarnessError);
  run.suites.push_back({.oops = "BUG"});
  EXPECT_EQ(ExitCodeOf(run), kFinding);
}

}  // namespace
}  // namespace fraglab
