// A series that does nothing must not be called a fix.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/verdict/runs.h"

namespace fraglab {
namespace {

using testing::HasSubstr;

// With a candidate that was clean in every round.
fraglab::Run AfterRounds(uint64_t rounds, uint64_t failures, double significance) {
  fraglab::Run run =
      RunOf({{"stock", std::string(failures, 'h') + std::string(rounds - failures, '.')},
             {"patched", std::string(rounds, '.')}});
  run.scenarios[0].planned_trials = rounds;
  run.scenarios[0].significance = significance;
  Judge(run);
  return run;
}

ScenarioResult Asked(uint64_t rounds, uint64_t failures) {
  return AfterRounds(rounds, failures, SignificanceFor(rounds)).scenarios[0];
}

TEST(Chance, ThreeTrialsOrMoreNeedTheExactTest) {
  EXPECT_EQ(Asked(5, 1).verdict, Verdict::kInconclusive);
  EXPECT_EQ(Asked(5, 3).verdict, Verdict::kInconclusive);
  EXPECT_EQ(Asked(3, 2).verdict, Verdict::kInconclusive);
  EXPECT_EQ(Asked(5, 4).verdict, Verdict::kFixed);
  const ScenarioResult fixed = Asked(3, 3);
  EXPECT_EQ(std::tie(fixed.verdict, fixed.weak, fixed.p_value),
            std::tuple(Verdict::kFixed, false, 0.05));
  EXPECT_THAT(Asked(5, 5).summary, HasSubstr("rate of up to 45%"));
}

TEST(Chance, OneOrTwoAreWeak) {
  const ScenarioResult result = Asked(2, 1);
  EXPECT_EQ(std::tie(result.verdict, result.weak), std::tuple(Verdict::kFixed, true));
  EXPECT_THAT(result.summary, HasSubstr("weak"));
}

TEST(Chance, ABaselineThatNeedNotFailAndDoesGetsFiveRounds) {
  const auto needs_more = [](const std::string& baseline) {
    fraglab::Run run = RunOf({{"stock", baseline}, {"patched", std::string(baseline.size(), '.')}},
                             {{"patched", Outcome::kClean}});
    run.scenarios[0].planned_trials = 1;
    return NeedsMoreTrials(run, run.scenarios[0], run.scenarios[0]);
  };
  EXPECT_FALSE(needs_more("."));
  EXPECT_TRUE(needs_more("s"));
  EXPECT_TRUE(needs_more("s..."));
  EXPECT_FALSE(needs_more("s...."));
}

TEST(Chance, TwoSeriesThatBothHoldAreNoWorse) {
  const auto verdict = [](const char* baseline, const char* candidate) {
    fraglab::Run run = RunOf({{"stock", baseline}, {"patched", candidate}});
    run.variants.back().may_be_fixed = true;
    Judge(run);
    return std::pair(run.scenarios[0].verdict, ExitCodeOf(run));
  };
  EXPECT_EQ(verdict("..", ".."), std::pair(Verdict::kNoWorse, ExitCode::kOk));
  EXPECT_EQ(verdict("hh", "..").first, Verdict::kFixed);
  EXPECT_EQ(verdict("..", ".h").first, Verdict::kRegressed);
  EXPECT_EQ(verdict(".?", "..").first, Verdict::kInconclusive);

  fraglab::Run run = RunOf({{"stock", ".."}, {"patched", "ss"}},
                           {{"stock", Outcome::kStalled}, {"patched", Outcome::kStalled}});
  run.variants.back().may_be_fixed = true;
  Judge(run);
  EXPECT_EQ(ExitCodeOf(run), ExitCode::kFinding) << "the baseline had cured what is expected";
}

// Runs of 5 to 30 rounds, in which both variants fail at one rate. A failure of the candidate ends
// one, and any other is judged by the real rules.
TEST(Chance, APlaceboIsFixedInAtMostOneRunOfAHundred) {
  constexpr uint64_t kLeast = 5;
  constexpr uint64_t kMost = 30;
  constexpr int kRuns = 40'000;
  std::map<std::pair<uint64_t, uint64_t>, std::pair<bool, bool>> judged;
  const auto is_fixed = [&](std::mt19937& random, uint32_t threshold) {
    for (uint64_t rounds = 1, failures = 0; random() >= threshold; ++rounds) {
      failures += random() < threshold ? 1 : 0;
      if (rounds < kLeast) {
        continue;
      }
      const auto [known, fresh] = judged.try_emplace({rounds, failures});
      if (fresh) {
        const fraglab::Run run = AfterRounds(rounds, failures, kSequentialSignificance);
        known->second = {run.scenarios[0].verdict == Verdict::kFixed,
                         NeedsMoreTrials(run, run.scenarios[0], run.scenarios[0])};
      }
      if (!known->second.second || rounds == kMost) {
        return known->second.first;
      }
    }
    return false;
  };
  std::mt19937 random(1);
  int most = 0;
  for (const double rate : {0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 0.95}) {
    int fixed = 0;
    for (int i = 0; i < kRuns; ++i) {
      fixed += is_fixed(random, static_cast<uint32_t>(rate * UINT32_MAX)) ? 1 : 0;
    }
    fmt::print("failure rate {:4}: fixed in {:.2f}% of runs\n", rate, 100.0 * fixed / kRuns);
    most = std::max(most, fixed);
  }
  EXPECT_THAT(most, testing::AllOf(testing::Gt(0), testing::Le(kRuns / 100)));
}

}  // namespace
}  // namespace fraglab
